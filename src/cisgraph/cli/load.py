"""`cisgraph load`: files into the graph."""

from pathlib import Path
from typing import Any

import click

from cisgraph.cli.options import (
    PATH,
    build_option,
    example,
    knowledge_base,
    names_option,
    network_options,
    place_options,
    prints_table,
    score_options,
    type_option,
)


@click.group()
@place_options
def load() -> None:
    """Put genes, networks, circuits and gene scores into the graph."""


@load.command(epilog=example("load genes genes.bed --build hg19"))
@click.argument("path", metavar="FILE", type=PATH)
@build_option()
@names_option
@prints_table
def genes(**arguments: Any) -> Any:
    """Load gene coordinates: BED, GTF, MAGMA's gene.loc, or a table with a header."""
    return knowledge_base().load_genes(**arguments)


@load.command(epilog=example("load network circuit/networks/"))
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option("--tissue", metavar="NAME", help="The name for a single file, in place of its stem.")
@network_options
@type_option
@prints_table
def network(paths: tuple[Path, ...], **arguments: Any) -> Any:
    """Load edge lists from files, folders, or zip and tar archives.

    Each file becomes a tissue named by its stem, and replaces a tissue of that name.
    """
    return knowledge_base().load_network(paths, **arguments)


@load.command(epilog=example("load circuit circuit"))
@click.argument("path", metavar="FOLDER", type=PATH)
@click.option("--tissue", metavar="NAME", multiple=True, help="Only this tissue. Repeatable.")
@click.option("--samples", type=PATH, help="A table of sample and tissue, to group them anew.")
@build_option("For the authors' files, their genome", required=False)
@type_option
@prints_table
def circuit(tissue: tuple[str, ...], **arguments: Any) -> Any:
    """Load a circuit's layers and each tissue's TF-gene network.

    FOLDER is from `circuits infer`, or holds the intermediate files of the paper's authors.
    """
    return knowledge_base().load_circuit(tissue=tissue or None, **arguments)


@load.command(epilog=example("load links links.tsv --tissue liver --build hg19"))
@click.argument("path", metavar="FILE", type=PATH)
@click.option(
    "--tissue", metavar="NAME", help="A stored or a new tissue; by default the file's stem."
)
@build_option()
@click.option("--cell-type", metavar="NAME", help="Which one, in a file of several.")
@prints_table
def links(**arguments: Any) -> Any:
    """Load a tissue's ready-made enhancer-gene links: ABC, JEME, BEDPE or a table."""
    return knowledge_base().load_links(**arguments)


@load.command(epilog=example("load clusters clusters.tsv"))
@click.argument("path", metavar="FILE", type=PATH)
@prints_table
def clusters(**arguments: Any) -> Any:
    """Load a table of tissue and cluster, in place of the earlier clusters.

    A cluster whose network has been loaded keeps it. Any other is merged from its members.
    """
    return knowledge_base().load_clusters(**arguments)


@load.command(epilog=example("load scores scores.tsv --trait asthma"))
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option("--trait", metavar="NAME", help="The name for a single file, in place of its stem.")
@score_options
@prints_table
def scores(paths: tuple[Path, ...], **arguments: Any) -> Any:
    """Load gene p-values: from Pascal, from MAGMA, or any table of genes and p."""
    return knowledge_base().load_scores(paths, **arguments)
