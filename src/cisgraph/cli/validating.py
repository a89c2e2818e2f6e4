"""`cisgraph circuits validate`."""

from typing import Any

import click

from cisgraph.analysis.circuits.options import Windows
from cisgraph.cli.comparing import networks_of, source_options
from cisgraph.cli.options import (
    PATH,
    build_option,
    eqtl_options,
    example,
    gene_options,
    seed_option,
)
from cisgraph.cli.output import prints_findings


@click.group()
def validate() -> None:
    """Check edges against ChIP-seq, eQTLs or RNA-seq, beside the paper's baselines."""


@validate.command(
    epilog=example("circuits validate chip chip/experiments.tsv --circuit circuit --build hg19")
)
@click.argument("experiments", type=PATH)
@click.option("--circuit", type=PATH, required=True, help="A circuit's folder.")
@build_option("The peaks' genome")
@seed_option
@prints_findings("plot_validation", "each TF and tissue")
def chip(**arguments: Any) -> Any:
    """TF-element edges against ChIP-seq peaks.

    EXPERIMENTS is a table of tf, tissue and file. A second file of a pair is its replicate.
    """
    from cisgraph.circuits import validate_chip

    return validate_chip(**arguments)


@validate.command(
    epilog=example("circuits validate eqtl eqtls.tsv --eqtl-build hg19 --circuit circuit")
)
@eqtl_options
@click.option("--circuit", type=PATH, help="A circuit's folder.")
@click.option(
    "--links", type=PATH, multiple=True, help="In its place: ready-made links. Repeatable."
)
@gene_options
@build_option("With --links: their genome", required=False)
@click.option(
    "--pair",
    nargs=2,
    multiple=True,
    metavar="EQTL_TISSUE TISSUE",
    help="Check this tissue against these eQTLs. By default names are matched. Repeatable.",
)
@click.option(
    "--reach",
    metavar="BASES",
    default=Windows.enhancer_distance,
    help="How far a candidate gene may start.",
)
@seed_option
@prints_findings("plot_validation", "each tissue")
def eqtl(**arguments: Any) -> Any:
    """Enhancer-gene edges against eQTLs."""
    from cisgraph.circuits import validate_eqtl

    return validate_eqtl(**arguments)


@validate.command(epilog=example("circuits validate rnaseq rnaseq.tsv --network circuit"))
@click.argument("expression", type=PATH)
@source_options("all")
@seed_option
@prints_findings("plot_validation", "each gene")
def rnaseq(**arguments: Any) -> Any:
    """Each gene's weighted in-degree against its expression, across tissues.

    EXPRESSION is a matrix of genes by tissues.
    """
    return networks_of(arguments).validate_rnaseq(**arguments)
