"""`cisgraph run`, `fetch` and `completion`."""

from pathlib import Path
from typing import Any

import click
from click.shell_completion import get_completion_class

import cisgraph
from cisgraph.cli.options import (
    FOLDER,
    PATH,
    cluster_option,
    example,
    knowledge_base,
    threads_option,
)
from cisgraph.cli.output import prints_table


@click.command(epilog=example("run study.toml"))
@click.argument("path", metavar="STUDY", type=PATH)
@threads_option
@cluster_option
@prints_table
def run(path: Path, threads: int | None) -> Any:
    """Take a study from the files that a TOML file names to its report.

    All inputs are checked first. Steps whose inputs are unchanged are skipped, so a run that was
    killed goes on where it stopped.
    """
    return cisgraph.run(path, knowledge_base(), threads=threads)


@click.command(epilog=example("fetch"))
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option(
    "--folder",
    type=FOLDER,
    default="data",
    show_default=True,
    help="Where the files go.",
)
@prints_table
def fetch(names: tuple[str, ...], folder: Path) -> Any:
    """Download public files that a study needs. Without a NAME, list them."""
    return cisgraph.fetch(names, folder)


@click.command(epilog=example("completion bash"))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and options, for your shell's start-up file."""
    completer = get_completion_class(shell)
    assert completer
    click.echo(
        completer(context.find_root().command, {}, "cisgraph", "_CISGRAPH_COMPLETE").source()
    )
