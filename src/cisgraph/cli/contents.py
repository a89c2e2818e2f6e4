"""`cisgraph list`, `remove` and `cypher`: what the graph holds."""

from pathlib import Path
from typing import Any

import click

from cisgraph.analysis.enrichment.options import MODELS
from cisgraph.cli.finemap import plots_option, show_option, shown
from cisgraph.cli.options import (
    example,
    knowledge_base,
    light_store,
    parameters_option,
    place_options,
)
from cisgraph.cli.output import prints_table


def _listed(name: str, traits: tuple[str, ...] = ()) -> Any:
    store = light_store()
    from cisgraph.workflows.contents import listed

    return listed(store, name, traits or None)


@click.group("list")
@place_options
def list_() -> None:
    """Show what the graph holds."""


@list_.command(epilog=example("list tissues"))
@prints_table
def tissues() -> Any:
    """The networks, with their edges and relationship type."""
    return _listed("tissues")


@list_.command(epilog=example("list clusters"))
@prints_table
def clusters() -> Any:
    """The members of each cluster and merged network."""
    return _listed("clusters")


@list_.command(epilog=example("list traits"))
@prints_table
def traits() -> Any:
    """The traits, with their scored genes, tested tissues and GWAS."""
    return _listed("traits")


@list_.command(epilog=example("list panels"))
@prints_table
def panels() -> Any:
    """The reference panels."""
    return _listed("panels")


trait_filter = click.option(
    "--trait", metavar="NAME", multiple=True, help="Only this trait. Repeatable."
)


@list_.command(epilog=example("list scores --trait gout"))
@trait_filter
@prints_table
def scores(trait: tuple[str, ...]) -> Any:
    """The gene scores, the strongest first."""
    return _listed("scores", trait)


@list_.command(epilog=example("list pathways --trait gout"))
@trait_filter
@prints_table
def pathways(trait: tuple[str, ...]) -> Any:
    """The pathway scores, the strongest first."""
    return _listed("pathways", trait)


@list_.command(epilog=example("list annotations"))
@prints_table
def annotations() -> Any:
    """The annotations that were loaded, with their group and tissue."""
    return _listed("annotations")


@list_.command(epilog=example("list enrichments --trait gout"))
@trait_filter
@click.option("--model", type=click.Choice(MODELS), default=MODELS[0], show_default=True)
@prints_table
def enrichments(trait: tuple[str, ...], model: str) -> Any:
    """The current weights of annotations."""
    return knowledge_base().enrichment(trait or None).weights(model)


@list_.command(epilog=example("list loci --trait gout"))
@trait_filter
@prints_table
def loci(trait: tuple[str, ...]) -> Any:
    """The current loci."""
    return _listed("loci", trait)


@list_.command(epilog=example("list finemapping --trait gout --show loci"))
@trait_filter
@show_option
@plots_option
@prints_table
def finemapping(trait: tuple[str, ...], show: str, plots: Path | None) -> Any:
    """The current results of fine-mapping."""
    return shown(knowledge_base().finemapping(trait or None), show, plots)


@list_.command(epilog=example("list tables"))
@click.option("--run", metavar="ID", help="Only those of this run.")
@click.option("--name", metavar="NAME", help="Print this table of that run.")
@prints_table
def tables(run: str | None, name: str | None) -> Any:
    """The tables that analyses have left in the home, also those since replaced."""
    if name and not run:
        raise click.UsageError("--name needs a --run")
    return knowledge_base().table(run, name) if run and name else knowledge_base().list_tables(run)


@list_.command(epilog=example("list runs"))
@prints_table
def runs() -> Any:
    """Every load and analysis, with its parameters and its inputs' checksums."""
    return _listed("runs")


@list_.command(epilog=example("list results --trait asthma"))
@trait_filter
@click.option("--run", metavar="ID", help="This run's table, even if it has been replaced.")
@prints_table
def results(trait: tuple[str, ...], run: str | None) -> Any:
    """The current connectivity results."""
    if trait and run:
        raise click.UsageError("give --trait or --run, not both")
    return knowledge_base().result(run).table if run else _listed("results", trait)


@click.command(epilog=example("remove --tissue retina"))
@click.option("--tissue", metavar="NAME", multiple=True, help="Repeatable.")
@click.option("--trait", metavar="NAME", multiple=True, help="Repeatable.")
@click.option("--panel", metavar="NAME", multiple=True, help="Repeatable.")
@click.option("--annotation", metavar="NAME", multiple=True, help="Repeatable.")
@prints_table
def remove(**arguments: Any) -> Any:
    """Remove tissues, traits or annotations, and their results; or panels, whose own files stay."""
    return knowledge_base().remove(**arguments)


@click.command(
    epilog=example("cypher 'MATCH (g:Gene {symbol: $gene}) RETURN g.start' --param gene=TF1")
)
@click.argument("statement")
@parameters_option
@click.option("--write", is_flag=True, help="Allow the statement to change the graph.")
@prints_table
def cypher(**arguments: Any) -> Any:
    """Run a Cypher statement, read-only unless --write is given."""
    store = light_store()
    from cisgraph.workflows import contents

    return contents.cypher(store, **arguments)
