"""`cisgraph gwas`: summary statistics in, GWAS-SSF out."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import cisgraph
from cisgraph.analysis.gwas.options import MIN_N, MIN_R2, PRUNING_DISTANCE, PRUNING_R2
from cisgraph.cli.options import (
    PATH,
    READING,
    Command,
    combine,
    example,
    given,
    gwas_options,
    knowledge_base,
    panel_options,
    place_options,
    threads_option,
)
from cisgraph.cli.output import OutputFile, picture

if TYPE_CHECKING:
    from cisgraph import Gwas, Panel

PANEL = ("panel", "samples", "population")
source_options = combine(
    click.argument("path", metavar="[FILE]", type=PATH, required=False),
    click.option("--trait", metavar="NAME", help="A stored GWAS, in place of a file."),
    gwas_options,
)


def open_files(path: Path, arguments: dict[str, Any]) -> tuple[Gwas, Panel | None]:
    """Take the options about files out of `arguments`, and read what they name."""
    from cisgraph.workflows.gwas.reading import gwas_and_panel

    reading: Any = {name: arguments.pop(name) for name in READING}
    paths, samples, population = (arguments.pop(name, ()) for name in PANEL)
    if paths:
        return gwas_and_panel(path, reading, paths, samples, population)
    if samples or population:
        raise click.UsageError("--samples and --population go with --panel")
    return cisgraph.gwas.harmonise(path, **reading), None


def stored_panel_name(arguments: dict[str, Any]) -> str | None:
    """Take the options about files out of `arguments`, where the inputs are stored ones."""
    names: list[str | None] = arguments.get("panel") or [None]
    if given(*READING, "samples", "population") or len(names) > 1:
        raise click.UsageError("stored statistics take one --panel, and no option about files")
    for name in (*READING, *PANEL):
        arguments.pop(name, None)
    return names[0]


def _open(arguments: dict[str, Any], stored_panel: bool) -> tuple[Gwas, Panel | None]:
    path, trait = arguments.pop("path"), arguments.pop("trait")
    if (path is None) == (trait is None):
        raise click.UsageError("give a FILE or a --trait")
    if path is not None:
        return open_files(path, arguments)
    name, knowledge = stored_panel_name(arguments), knowledge_base()
    wanted = name or (stored_panel and len(knowledge.list_panels()))
    return knowledge.gwas(trait), knowledge.panel(name) if wanted else None


def step(*, stored_panel: bool = False) -> Callable[[Command], Command]:
    """Give a command its statistics and any panel, and write the statistics that it returns.

    With `stored_panel`, a stored trait gets the graph's panel unasked.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(output: Path | None, **arguments: Any) -> None:
            statistics, panel = _open(arguments, stored_panel)
            if statistics.doubt:
                statistics.require_signs()
            result = command(statistics, panel, **arguments)
            cisgraph.gwas.write(result, None if str(output) == "-" else output)

        text = "Write to this file, with its metadata beside it; .gz compresses."
        output_option = click.option("--output", "-o", type=OutputFile(), help=text)
        return combine(source_options, output_option, place_options)(run)

    return decorate


@click.group(context_settings={"show_default": True})
@place_options
def gwas() -> None:
    """Harmonise and prepare summary statistics.

    Each step reads a file in any known format, or a stored trait, and writes GWAS-SSF.
    """


@gwas.command(epilog=example("gwas harmonise gwas.tsv.gz --build hg19"))
@step()
def harmonise(statistics: Gwas, _panel: None) -> Gwas:
    """Write what `load gwas` would keep, with no database."""
    return statistics


@gwas.command(epilog=example("gwas qc gwas.tsv.gz --build hg19 --panel panel"))
@step()
@panel_options
@click.option("--min-n", metavar="N", default=MIN_N, help="Drop variants with fewer samples.")
@click.option("--keep-palindromic", is_flag=True, help="Keep A/T and C/G SNPs.")
def qc(statistics: Gwas, panel: Panel | None, **settings: Any) -> Gwas:
    """Drop A/T and C/G SNPs, and variants with a small sample.

    With --panel, keep what it has, and take its positions and its order of alleles.
    """
    return cisgraph.gwas.qc(statistics, panel, **settings)


@gwas.command(epilog=example("gwas impute gwas.tsv.gz --build hg19 --panel panel"))
@step(stored_panel=True)
@panel_options
@click.option("--min-r2", default=MIN_R2, help="Both qualities must be above this.")
@threads_option
def impute(statistics: Gwas, panel: Panel | None, **settings: Any) -> Gwas:
    """Impute z for the panel's other variants, as ImpG does.

    Each gets ImpG's quality r2pred, and r2_held_out, which a small panel does not inflate.
    """
    if panel is None:
        raise click.UsageError("imputation needs a panel; give --panel, or load one")
    return cisgraph.gwas.impute(statistics, panel, **settings)


@gwas.command("drop-mhc", epilog=example("gwas drop-mhc --trait gout"))
@step()
def drop_mhc(statistics: Gwas, _panel: None) -> Gwas:
    """Leave out the MHC, by its bounds in the right build."""
    return cisgraph.gwas.drop_mhc(statistics)


@gwas.command(epilog=example("gwas prune gwas.tsv.gz --build hg19 --panel panel"))
@step(stored_panel=True)
@panel_options
@click.option("--r2", default=PRUNING_R2, help="A clump takes variants above this LD.")
@click.option("--distance", metavar="BASES", default=PRUNING_DISTANCE, help="And this near.")
@threads_option
def prune(statistics: Gwas, panel: Panel | None, **settings: Any) -> Gwas:
    """Keep the strongest variant of each clump, as PLINK's --clump does.

    Without a panel, distance alone makes a clump.
    """
    return cisgraph.gwas.prune(statistics, panel, **settings)


@gwas.command(epilog=example("gwas plot gwas.tsv.gz --build hg19 -o manhattan.png"))
@source_options
@click.option(
    "--output",
    "-o",
    type=OutputFile(),
    required=True,
    callback=picture,
    help="A PNG, PDF or SVG file.",
)
@place_options
def plot(output: Path, **arguments: Any) -> None:
    """Draw a Manhattan plot and a QQ plot."""
    trait = arguments["trait"]
    cisgraph.plot_associations(_open(arguments, False)[0], trait).savefig(output, dpi=130)
    click.echo(output)
