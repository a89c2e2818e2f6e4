"""`cisgraph circuits`: inferring circuits, and the studies behind their parameters."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cisgraph.analysis.circuits.options import ACTIVITY_SCALES, MOTIF_SCALES, Windows
from cisgraph.cli import comparing, validating
from cisgraph.cli.options import (
    FOLDER,
    PATH,
    Command,
    build_option,
    combine,
    eqtl_options,
    example,
    gene_options,
    knowledge_base,
    names_option,
    place_options,
)
from cisgraph.cli.output import plot_option, prints_findings, prints_table, save_plot

DEMO_INPUTS = (
    "--transcripts transcripts.bed --promoters promoters.bed --enhancers enhancers.bed "
    "--motifs motifs.bed"
)


@click.group(context_settings={"show_default": True})
@place_options
def circuits() -> None:
    """Infer regulatory circuits, check them, and compare networks."""


input_options = combine(
    click.option("--transcripts", type=PATH, required=True, help="GTF, GFF3 or BED."),
    click.option("--promoters", type=PATH, help="BED, such as CAGE peaks."),
    click.option("--enhancers", type=PATH, help="BED."),
    click.option(
        "--motifs",
        type=PATH,
        multiple=True,
        help="Motif instances: BED, FIMO's output or the authors' layout. Repeatable.",
    ),
    click.option(
        "--motif-tfs",
        type=PATH,
        help="A table of motif and TF. By default a motif's name is its TF.",
    ),
    click.option(
        "--motif-scale",
        type=click.Choice(MOTIF_SCALES),
        help="How scores become confidences. By default told from the file.",
    ),
    click.option(
        "--one-based", is_flag=True, help="The transcripts' starts are 1-based, though in BED."
    ),
    gene_options,
)


def _window_option(name: str, text: str) -> Callable[[Command], Command]:
    default = getattr(Windows, name.replace("-", "_"))
    return click.option(f"--{name}", metavar="BASES", default=default, help=text)


@circuits.command(
    epilog=example(
        f"circuits infer circuit {DEMO_INPUTS} --expression expression.tsv.gz "
        "--samples samples.tsv --build hg19"
    )
)
@click.argument("folder", type=FOLDER)
@input_options
@click.option("--peaks", type=PATH, help="ATAC or H3K27ac peaks, to be split into the two kinds.")
@click.option(
    "--expression",
    type=PATH,
    multiple=True,
    required=True,
    help="A matrix of elements by samples. Repeatable.",
)
@click.option(
    "--samples", type=PATH, help="A table of sample and tissue. By default each sample is a tissue."
)
@build_option()
@click.option(
    "--activity",
    type=click.Choice(ACTIVITY_SCALES),
    default=ACTIVITY_SCALES[0],
    help="How an element's expression is scaled to 0-1 across samples.",
)
@click.option("--distance-curve", type=PATH, help="From `circuits distance`. By default GTEx's.")
@_window_option("motif-upstream", "How far before a promoter a motif counts.")
@_window_option("motif-downstream", "How far after it.")
@_window_option("promoter-upstream", "How far before an isoform's start a promoter may lie.")
@_window_option("promoter-downstream", "How far after it.")
@_window_option("enhancer-distance", "How far from the start an enhancer may lie.")
@click.option(
    "--ignore-strand", is_flag=True, help="Link promoters to isoforms of the other strand too."
)
@click.option("--networks/--no-networks", default=True, help="Write each tissue's edge list.")
@prints_table
def infer(**arguments: Any) -> Any:
    """Infer each tissue's circuit and TF-gene network into FOLDER."""
    from cisgraph.workflows.circuits.infer import infer as run

    return run(**arguments)


@circuits.command(epilog=example(f"circuits windows {DEMO_INPUTS} --plot windows.png"))
@input_options
@click.option("--window", metavar="BASES", default=10_000, help="The stretch around each anchor.")
@click.option("--bin-size", metavar="BASES", default=50)
@prints_findings("plot_windows", "every bin")
def windows(**arguments: Any) -> Any:
    """Find where peaks and motifs are over tenfold enriched, to choose the windows."""
    from cisgraph.workflows.circuits.studies import windows as run

    return run(**arguments)


@circuits.command(
    epilog=example("circuits distance eqtls.tsv --eqtl-build hg19 --genes genes.bed --build hg19")
)
@eqtl_options
@click.option("--genes", type=PATH, required=True, help="Gene coordinates, with strands.")
@build_option()
@names_option
@click.option(
    "--farthest", metavar="BASES", default=Windows.enhancer_distance, help="Where the curve ends."
)
@plot_option
@prints_table
def distance(plot: Path | None, **arguments: Any) -> Any:
    """Fit the weight of an enhancer's distance to eQTLs, for `infer --distance-curve`."""
    from cisgraph.workflows.circuits.studies import distance as run

    curve = run(**arguments)
    save_plot("plot_distance", curve, plot)
    return curve


@circuits.command(epilog=example("circuits coexpression circuit --edges 5000"))
@click.argument("circuit", type=PATH, required=False)
@click.option(
    "--expression", type=PATH, help="In place of a circuit: a matrix of genes by samples."
)
@click.option("--tfs", type=PATH, help="A list of TFs. By default the circuit's.")
@gene_options
@click.option(
    "--edges", metavar="N", default=100_000, help="How many of the highest correlations to keep."
)
@prints_table
def coexpression(**arguments: Any) -> Any:
    """Write a co-expression network, as an edge list."""
    from cisgraph.workflows.circuits.studies import coexpression as run

    return run(**arguments)


@circuits.command(epilog=example("circuits trace --tissue liver --tf TF35 --gene GENE121"))
@click.option("--tissue", metavar="NAME", required=True)
@click.option("--tf", metavar="NAME", required=True)
@click.option("--gene", metavar="NAME", required=True)
@prints_table
def trace(**arguments: Any) -> Any:
    """Show the promoters and enhancers behind a stored edge.

    The edge's weight is the sum of the rows that count.
    """
    return knowledge_base().trace(**arguments)


for command in (validating.validate, comparing.cluster, comparing.merge, comparing.stats):
    circuits.add_command(command)
