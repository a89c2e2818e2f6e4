"""`cisgraph score-genes`."""

from pathlib import Path
from typing import Any

import click

import cisgraph
from cisgraph.analysis.gene_scores.options import STATISTICS, ScoreOptions
from cisgraph.cli.gwas import open_files, stored_panel_name
from cisgraph.cli.options import (
    PATH,
    cluster_option,
    example,
    given,
    gwas_options,
    knowledge_base,
    names_option,
    panel_options,
    seed_option,
    threads_option,
    trait_option,
)
from cisgraph.cli.output import OutputFile, plot_option, prints_table, save_plot, show


@click.command(
    "score-genes",
    epilog=example(
        "score-genes --trait gout --pathways pathways.gmt --plot genes.png",
        "score-genes --gwas gwas.tsv.gz --panel panel --genes genes.bed --build hg19",
    ),
    context_settings={"show_default": True},
)
@trait_option
@click.option(
    "--statistic",
    type=click.Choice(STATISTICS),
    default=ScoreOptions.statistic,
    help="The sum of a gene's chi-squares, or the largest, as in Marbach et al.",
)
@click.option(
    "--window", metavar="BASES", default=ScoreOptions.window, help="On each side of a gene."
)
@click.option(
    "--maf", default=ScoreOptions.maf, help="Use SNPs more common than this in the panel."
)
@click.option("--draws", metavar="N", default=ScoreOptions.draws, help="For the max statistic.")
@seed_option
@click.option(
    "--pathways", type=PATH, multiple=True, help="Score and print a GMT file's sets. Repeatable."
)
@click.option(
    "--fusion-distance",
    metavar="BASES",
    default=ScoreOptions.fusion_distance,
    help="A pathway's genes this near are scored as one.",
)
@click.option("--keep-mhc", is_flag=True, help="Count the genes of the MHC in pathways too.")
@click.option("--details", type=OutputFile(), help="With --pathways: write the genes to this file.")
@plot_option
@threads_option
@cluster_option
@panel_options
@click.option("--gwas", "path", type=PATH, help="From files: summary statistics.")
@click.option("--genes", type=PATH, help="From files: gene coordinates, on the panel's build.")
@names_option
@gwas_options
@prints_table
def score_genes(
    trait: tuple[str, ...],
    path: Path | None,
    genes: Path | None,
    names: tuple[Path, ...],
    details: Path | None,
    plot: Path | None,
    **settings: Any,
) -> Any:
    """Give each gene a p-value from the SNPs in and around it, allowing for their LD.

    From the graph, scores are stored and replace the trait's earlier ones. With --gwas, --panel
    and --genes it works on files, needs no server and stores nothing.
    """
    ScoreOptions(**{name: settings[name] for name in ScoreOptions.__annotations__})  # checks them
    if given("path", "genes", "names"):
        if trait or not (path and genes and settings["panel"]):
            raise click.UsageError("on files, give --gwas, --panel and --genes, and no --trait")
        statistics, panel = open_files(path, settings)
        assert panel is not None
        result = cisgraph.gwas.score_genes(statistics, panel, genes, names=names, **settings)
    else:
        if plot and len(trait) != 1:
            raise click.UsageError("--plot needs one --trait")
        name = stored_panel_name(settings)
        result = knowledge_base().score_genes(trait or None, panel=name, **settings)
    save_plot("plot_associations", result, plot)
    if details:
        show(result.table, details)
    return result.table if result.pathways is None else result.pathways
