"""`cisgraph db`: the server."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from cisgraph.cli.options import PATH, connection, example, knowledge_base, place_options
from cisgraph.cli.output import output_options, prints_table, show

if TYPE_CHECKING:
    from cisgraph.server.managed import Status


@click.group()
@place_options
def db() -> None:
    """Start, stop, back up and look at the Neo4j server."""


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
    click.echo("Stopped Neo4j" if connection().stop() else "Neo4j was not running", err=True)


@db.command(epilog=example("db status"))
@prints_table
def status() -> Status:
    """Say whether the server runs, and where."""
    return connection().status()


@db.command(epilog=example("db browser --no-open"))
@click.option(
    "--open/--no-open", "launch", default=True, help="Open a window, or only print the address."
)
@place_options
def browser(launch: bool) -> None:
    """Open Neo4j Browser on the graph, with a style and saved queries, and print its address."""
    address = knowledge_base().browser()
    click.echo(address)
    if launch:
        import webbrowser

        webbrowser.open(address)


@db.command(epilog=example("db backup home.zip"))
@click.argument("path", metavar="FILE", type=PATH)
@click.option("--replace", is_flag=True, help="Overwrite the file.")
@place_options
def backup(path: Path, replace: bool) -> None:
    """Write the graph and the home's tables to one file. The server pauses meanwhile."""
    knowledge_base().backup(path, replace=replace)


@db.command(epilog=example("db restore home.zip --home restored"))
@click.argument("path", metavar="FILE", type=PATH)
@click.option("--replace", is_flag=True, help="Delete the graph and tables that the home has.")
@place_options
def restore(path: Path, replace: bool) -> None:
    """Check a backup, and then make it the home's content."""
    knowledge_base().restore(path, replace=replace)


@db.command(epilog=example("db check"))
@output_options
def check(output: Path | None, table_format: str | None) -> None:
    """Check the graph against the schema, the home's tables, and Neo4j's own consistency."""
    table = knowledge_base().check()
    show(table, output, table_format)
    if (faults := int((table["outcome"] != "ok").sum())) > 0:
        raise click.ClickException(f"the check found {faults:,} fault(s)")
