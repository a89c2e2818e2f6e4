"""`cisgraph demo`."""

from pathlib import Path
from typing import Any

import click

from cisgraph.cli.options import FOLDER, example
from cisgraph.cli.output import prints_table


@click.command(epilog=example("demo"))
@click.option(
    "--folder",
    type=FOLDER,
    default="cisgraph-demo",
    show_default=True,
    help="Where the inputs, graph and results go.",
)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, help="Simulates another world.")
@prints_table
def demo(folder: Path, seed: int) -> Any:
    """Run a whole study on simulated data, and find the planted tissue, variant and gene.

    The demo has a graph of its own in its folder: it ignores --home and --uri, and leaves no
    server running.
    """
    from cisgraph.demo.run import run_demo

    return run_demo(folder, seed)
