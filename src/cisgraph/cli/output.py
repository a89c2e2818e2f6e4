"""Where a command's tables and plots go."""

import sys
from collections.abc import Callable
from dataclasses import asdict, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

import cisgraph
from cisgraph.cli.options import Command, combine, place_options
from cisgraph.report.tables import FORMATS, columns_of, write_table


class OutputFile(click.Path):
    """Checked before the work starts, so that a long run is not lost to a mistyped folder."""

    def __init__(self) -> None:
        super().__init__(dir_okay=False, writable=True, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not Path(value).parent.is_dir():
            self.fail(f"the folder {Path(value).parent} does not exist", param, ctx)
        return super().convert(value, param, ctx)


def show(table: Any, output: Path | None, table_format: str | None = None) -> None:
    """Print or save a DataFrame, a dict of columns, or a dataclass as one row."""
    if is_dataclass(table) and not isinstance(table, type):
        columns: Any = {name: [value] for name, value in asdict(table).items()}
    else:
        columns = table if isinstance(table, dict) else columns_of(table)
    if output is None or str(output) == "-":
        write_table(
            columns, sys.stdout, table_format or ("table" if sys.stdout.isatty() else "tsv")
        )
        return
    from xopen import xopen

    by_suffix = [suffix[1:].lower() for suffix in output.suffixes if suffix[1:].lower() in FORMATS]
    with xopen(output, "wt", encoding="utf-8", newline="", threads=0) as file:
        write_table(columns, file, table_format or (by_suffix or ["tsv"])[-1])


output_options = combine(
    click.option(
        "--format",
        "table_format",
        type=click.Choice(FORMATS),
        help="By default a table on a terminal, else TSV.",
    ),
    click.option("--output", "-o", type=OutputFile(), help="Write the table to this file."),
    place_options,
)


def prints_table(command: Command) -> Command:
    """Add the options of place and output, and show the table that the command returns."""

    @wraps(command)
    def run(output: Path | None, table_format: str | None, **arguments: Any) -> None:
        if (table := command(**arguments)) is not None:
            show(table, output, table_format)

    return output_options(run)


def picture(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise click.BadParameter("name a .png, .pdf or .svg file")
    return path


plot_option = click.option(
    "--plot", type=OutputFile(), callback=picture, help="Draw it in this PNG, PDF or SVG file."
)


def save_plot(plot: str, result: Any, path: Path | None) -> None:
    """`plot` names one of the package's functions, which is imported only if it is needed."""
    if path:
        getattr(cisgraph, plot)(result).savefig(path, dpi=130)


def prints_findings(plot: str, detail: str) -> Callable[[Command], Command]:
    """Print the table of the findings that a command returns, and offer their details and plot."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> Any:
            details, picture = arguments.pop("details"), arguments.pop("plot")
            findings = command(**arguments)
            if details:
                show(findings.details, details)
            save_plot(plot, findings, picture)
            return findings.table

        details_option = click.option(
            "--details", type=OutputFile(), help=f"Write a row for {detail} to this file."
        )
        return combine(details_option, plot_option, prints_table)(run)

    return decorate
