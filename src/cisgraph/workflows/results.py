"""Traits' current results of enrichment, loci and fine-mapping, and the inputs behind them."""

import pandas as pd

from cisgraph.analysis.tables import stacked
from cisgraph.errors import InputError
from cisgraph.graph import Graph
from cisgraph.home import Home
from cisgraph.loader.graph.runs import Run
from cisgraph.queries import enrichment
from cisgraph.queries.catalogue import Properties
from cisgraph.workflows.contents import Names, chosen_traits
from cisgraph.workflows.saved import saved_table

_COMMANDS = {"enrichment": "enrich", "loci": "loci", "finemap": "finemap"}


def record_inputs(graph: Graph, run: Run, inputs: list[str]) -> None:
    now = graph.read(enrichment.current_inputs)
    run.inputs |= {name: now[name] for name in inputs if name in now}


def with_current(
    graph: Graph, names: Names | None, *kinds: str
) -> dict[str, dict[str, Properties]]:
    """For each kind of result, the traits that have it. A stale one is an error."""
    traits, stale = chosen_traits(graph, names), graph.read(enrichment.stale_results)
    for name in traits:
        for kind in kinds:
            if stale.get(name, {}).get(kind):
                raise InputError(
                    f"an input of the {kind} results of {name!r} has changed; "
                    f"run `cisgraph {_COMMANDS[kind]}` again"
                )
    return {
        kind: {name: it for name, it in traits.items() if f"{kind}_run" in it} for kind in kinds
    }


def current_rows(home: Home, kind: str, traits: dict[str, Properties], name: str) -> pd.DataFrame:
    """A table's rows for these traits, each from its current run of that kind."""
    runs, tables = pd.Series({trait: node[f"{kind}_run"] for trait, node in traits.items()}), []
    for run, own in runs.groupby(runs):
        table = saved_table(home, str(run), name)
        tables.append(table[table["trait"].isin(own.index)] if "trait" in table else table)
    return stacked(tables)
