"""`cisgraph connectivity`."""

from pathlib import Path
from typing import Any

import click

from cisgraph.analysis.connectivity.options import MEMORY_GB, NULLS, ConnectivityOptions
from cisgraph.cli.options import (
    FOLDER,
    PATH,
    cluster_option,
    example,
    given,
    knowledge_base,
    names_option,
    network_options,
    score_options,
    seed_option,
    threads_option,
    trait_option,
)
from cisgraph.cli.output import OutputFile, picture, prints_table, save_plot, show

FILES = ("scores", "network", "genes")
FILE_OPTIONS = (
    *FILES,
    "clusters",
    "names",
    "match",
    "directed",
    "target_first",
    "weighted",
    "gene_column",
    "p_column",
    "p_scale",
)


@click.command(
    epilog=example(
        "connectivity --trait asthma --plots plots/",
        "connectivity --two-stage",
        "connectivity --by-type --heat-map atlas.png",
        "connectivity --scores scores.tsv --network circuit/networks/ --genes genes.bed",
    ),
    context_settings={"show_default": True},
)
@trait_option
@click.option(
    "--tissue", metavar="NAME", multiple=True, help="A stored tissue; by default all. Repeatable."
)
@click.option(
    "--null",
    type=click.Choice(NULLS),
    default=ConnectivityOptions.null,
    help="The published null ignores gene length and streaks.",
)
@click.option(
    "--permutations",
    metavar="N",
    type=int,
    help="Fix the number of draws, which is otherwise adaptive.",
)
@click.option(
    "--exclude", type=PATH, multiple=True, help="A list of further genes to leave out. Repeatable."
)
@click.option("--keep-mhc", is_flag=True, help="Rank the genes of the MHC too.")
@click.option("--keep-tfs", is_flag=True, help="Rank the network's TFs too.")
@click.option("--keep-xy", is_flag=True, help="Rank the genes of X and Y too.")
@click.option(
    "--top-fraction",
    default=ConnectivityOptions.top_fraction,
    help="The share of genes at which the curve ends.",
)
@click.option(
    "--neighbour-distance",
    metavar="BASES",
    default=ConnectivityOptions.neighbour_distance,
    help="Ignore pairs of genes closer than this.",
)
@click.option(
    "--two-stage", is_flag=True, help="Test the clusters, then the members of those with q < 0.1."
)
@click.option(
    "--by-type",
    is_flag=True,
    help="Take q within each type of network, and print each trait's best of each type.",
)
@click.option("--details", type=OutputFile(), help="With --by-type: write every row to this file.")
@seed_option
@threads_option
@click.option(
    "--memory-gb", default=MEMORY_GB, help="Bounds the networks that are in work at once."
)
@cluster_option
@click.option(
    "--heat-map", type=OutputFile(), callback=picture, help="Draw all traits by all tissues."
)
@click.option("--curves", type=OutputFile(), help="Write the curves to this file.")
@click.option(
    "--plots",
    type=FOLDER,
    help="Write each trait's plots of ranking and curves to this folder.",
)
@click.option("--scores", type=PATH, multiple=True, help="From files: gene scores. Repeatable.")
@click.option(
    "--network", type=PATH, multiple=True, help="From files: edge lists or a circuit. Repeatable."
)
@click.option("--clusters", type=PATH, help="From files: a table of tissue and cluster.")
@click.option("--genes", type=PATH, help="From files: gene coordinates.")
@names_option
@network_options
@score_options
@prints_table
def connectivity(
    trait: tuple[str, ...],
    tissue: tuple[str, ...],
    details: Path | None,
    curves: Path | None,
    plots: Path | None,
    heat_map: Path | None,
    **settings: Any,
) -> Any:
    """Rank tissues by how closely a trait's top genes are wired together.

    From the graph, results are stored and replace the trait's earlier ones. With --scores,
    --network and --genes it works on files, needs no server and stores nothing. A run that is
    killed goes on from its finished pairs when it is given again.
    """
    files = {name: settings.pop(name) for name in FILE_OPTIONS}
    if given(*files):
        if trait or tissue or not all(files[name] for name in FILES):
            raise click.UsageError(
                "to work on files, give all of --scores, --network and --genes, and neither "
                "--trait nor --tissue; to work on the graph, give no option about files"
            )
        from cisgraph.workflows.connectivity.files import connectivity as from_files

        result = from_files(**files, **settings)
    else:
        result = knowledge_base().connectivity(trait or None, tissue or None, **settings)
    if curves:
        show(result.curves, curves)
    if plots:
        from cisgraph.report.connectivity import save_plots

        click.echo(f"Wrote {len(save_plots(result, plots))} plots to {plots}", err=True)
    save_plot("plot_atlas", result, heat_map)
    if details:
        show(result.table, details)
    return result.best_of_types() if settings["by_type"] else result.table
