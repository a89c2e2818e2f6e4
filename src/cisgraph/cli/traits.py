"""`cisgraph compare-traits` and `gene-sets`."""

from pathlib import Path
from typing import Any

import click

import cisgraph
from cisgraph.analysis.enrichment.options import SET_SIZES, SIMILARITIES
from cisgraph.cli.options import (
    PATH,
    example,
    given,
    knowledge_base,
    names_option,
    seed_option,
    trait_option,
)
from cisgraph.cli.output import plot_option, prints_table, save_plot

loci_option = click.option(
    "--loci", type=PATH, multiple=True, help="From files: a table that `loci` wrote. Repeatable."
)


@click.command(
    "compare-traits",
    epilog=example("compare-traits --plot traits.png", "compare-traits --show genes"),
    context_settings={"show_default": True},
)
@trait_option
@click.option(
    "--show",
    type=click.Choice(["pairs", "clusters", "loci", "genes"]),
    default="pairs",
    help="Similarities, clusters, or the loci or genes of two or more traits.",
)
@click.option(
    "--by", type=click.Choice(SIMILARITIES), help="What to cluster by: enrichment, if there is any."
)
@click.option(
    "--clusters", metavar="N", type=int, help="By default the root of the traits' number."
)
@plot_option
@click.option(
    "--weights",
    type=PATH,
    multiple=True,
    help="From files: a table that `enrich` wrote. Repeatable.",
)
@loci_option
@click.option("--blocks", type=PATH, help="From files: LD blocks.")
@prints_table
def compare_traits(
    trait: tuple[str, ...],
    show: str,
    plot: Path | None,
    by: str | None,
    clusters: int | None,
    **files: Any,
) -> Any:
    """Compare and cluster traits by their enrichments and their loci, and find what they share."""
    if not given(*files):
        result = knowledge_base().compare_traits(trait or None, by=by, clusters=clusters)
    elif trait:
        raise click.UsageError("give stored traits or files, not both")
    else:
        result = cisgraph.enrichment.compare_traits(**files, by=by, clusters=clusters)
    save_plot("plot_comparison", result, plot)
    return getattr(result, show)


@click.command(
    "gene-sets",
    epilog=example(
        "gene-sets --trait gout --sets pathways.gmt", "gene-sets --pleiotropic --constraint pli.tsv"
    ),
    context_settings={"show_default": True},
)
@trait_option
@click.option("--pleiotropic", is_flag=True, help="Test the genes of several traits, and the rest.")
@click.option("--gene-list", type=PATH, help="Test these genes, with no server.")
@click.option("--sets", type=PATH, multiple=True, help="A GMT file. Repeatable.")
@click.option("--constraint", type=PATH, help="In place of sets: a table of gene and pLI.")
@click.option("--background", type=PATH, help="The genes that could have been picked.")
@click.option("--min-size", metavar="N", default=SET_SIZES[0], help="Of a set in the background.")
@click.option("--max-size", metavar="N", default=SET_SIZES[1], help="Likewise.")
@seed_option
@loci_option
@click.option("--genes", type=PATH, help="From files: gene coordinates.")
@names_option
@prints_table
def gene_sets(trait: tuple[str, ...], **arguments: Any) -> Any:
    """Test the genes nearest to leads, or any list, for gene sets or for constraint.

    The background is the genes that have coordinates and are in some set, or have a pLI.
    """
    files = {name: arguments.pop(name) for name in ("gene_list", "loci", "genes", "names")}
    if not given(*files):
        return knowledge_base().gene_sets(trait or None, **arguments)
    if trait:
        raise click.UsageError("give stored traits or files, not both")
    return cisgraph.enrichment.gene_sets(**files, **arguments)
