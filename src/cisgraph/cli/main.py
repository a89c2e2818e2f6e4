"""The `cisgraph` command."""

import gc
import io
import os
import sys
from typing import Any

import click

from cisgraph.cli import (
    circuits,
    connectivity,
    contents,
    db,
    demo,
    enrich,
    finemap,
    gwas,
    load,
    query,
    score_genes,
    study,
    traits,
)
from cisgraph.cli.options import example, place_options
from cisgraph.errors import CisgraphError
from cisgraph.version import __version__


class PlainErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this, as `| head` expects
        except (CisgraphError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("out of memory; try fewer --threads") from error


@click.group(
    "cisgraph",
    cls=PlainErrors,
    epilog=example("demo"),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="cisgraph")
@place_options
def main() -> None:
    """From GWAS results to the tissues behind a trait, on Neo4j."""
    import logging  # here, since it would add a fifth to the time of --help

    logging.getLogger("neo4j").handlers = [logging.NullHandler()]  # its errors arrive as exceptions


for command in (
    demo.demo,
    study.run,
    study.fetch,
    study.completion,
    db.db,
    load.load,
    contents.list_,
    contents.remove,
    query.query,
    query.export,
    query.report,
    contents.cypher,
    circuits.circuits,
    gwas.gwas,
    score_genes.score_genes,
    connectivity.connectivity,
    enrich.enrich,
    enrich.loci,
    finemap.finemap,
    finemap.check_finemap,
    traits.compare_traits,
    traits.gene_sets,
):
    main.add_command(command)


def _list_whole_summaries(group: click.Group) -> None:
    """Otherwise click cuts each off at the end of its line."""
    for command in group.commands.values():
        command.short_help = command.get_short_help_str(limit=200)
        if isinstance(command, click.Group):
            _list_whole_summaries(command)


_list_whole_summaries(main)


def run() -> None:
    """The entry point. It tunes the process in ways that a library must not."""
    # cisgraph spreads its own work over the cores, and idle BLAS threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing pandas and numba makes many lasting objects, which the collector keeps scanning.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # tables are UTF-8, whatever the locale
    try:
        main()
    finally:
        gc.freeze()
