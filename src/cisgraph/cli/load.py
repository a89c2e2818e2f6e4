"""`cisgraph load`: files into the graph."""

from pathlib import Path
from typing import Any

import click

from cisgraph.cli.options import (
    PATH,
    example,
    knowledge_base,
    names_option,
    network_options,
    place_options,
    prints_table,
    score_options,
)


@click.group()
@place_options
def load() -> None:
    """Put genes, networks and gene scores into the graph."""


@load.command(epilog=example("load genes genes.bed --build hg19"))
@click.argument("path", metavar="FILE", type=PATH)
@click.option(
    "--build", required=True, metavar="BUILD", help="hg18, hg19 (GRCh37) or hg38 (GRCh38)."
)
@names_option
@prints_table
def genes(**arguments: Any) -> Any:
    """Load gene coordinates: BED, GTF, MAGMA's gene.loc, or a table with a header."""
    return knowledge_base().load_genes(**arguments)


@load.command(epilog=example("load network networks/"))
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option("--tissue", metavar="NAME", help="The name for a single file, in place of its stem.")
@network_options
@prints_table
def network(paths: tuple[Path, ...], **arguments: Any) -> Any:
    """Load edge lists from files, folders, or zip and tar archives.

    Each file becomes a tissue named by its stem, and replaces a tissue of that name.
    """
    return knowledge_base().load_network(paths, **arguments)


@load.command(epilog=example("load scores scores.tsv --trait asthma"))
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option("--trait", metavar="NAME", help="The name for a single file, in place of its stem.")
@score_options
@prints_table
def scores(paths: tuple[Path, ...], **arguments: Any) -> Any:
    """Load gene p-values: from Pascal, from MAGMA, or any table of genes and p."""
    return knowledge_base().load_scores(paths, **arguments)
