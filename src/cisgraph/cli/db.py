"""`cisgraph db`: the server."""

import webbrowser
from contextlib import closing
from typing import TYPE_CHECKING

import click

from cisgraph.cli.options import example, knowledge_base, place, place_options, prints_table
from cisgraph.progress import log

if TYPE_CHECKING:
    from cisgraph.server.managed import Status
    from cisgraph.workflows.connection import Connection


def _connection() -> Connection:
    """Answers in a fifth of the time that a KnowledgeBase takes to import."""
    from cisgraph.workflows.connection import Connection

    return click.get_current_context().with_resource(closing(Connection(**place())))


@click.group()
@place_options
def db() -> None:
    """Start, stop and look at the Neo4j server."""


@db.command(epilog=example("db start"))
@prints_table
def start() -> Status:
    """Start the home's server, downloading it the first time.

    Any command that needs the server does this too. With --uri, check that the server answers.
    """
    return knowledge_base().start()


@db.command(epilog=example("db stop"))
@place_options
def stop() -> None:
    """Stop the home's server, once no command is writing."""
    log.info("Stopped Neo4j" if _connection().stop() else "Neo4j was not running")


@db.command(epilog=example("db status"))
@prints_table
def status() -> Status:
    """Say whether the server runs, and where."""
    return _connection().status()


@db.command(epilog=example("db browser --no-open"))
@click.option(
    "--open/--no-open", "launch", default=True, help="Open a window, or only print the address."
)
@place_options
def browser(launch: bool) -> None:
    """Open Neo4j Browser on the graph, and print its address."""
    address = knowledge_base().browser()
    click.echo(address)
    if launch:
        webbrowser.open(address)
