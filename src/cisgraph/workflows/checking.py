"""`db check`: Neo4j's consistency check, the schema's own, and the home's tables."""

from collections.abc import Callable, Iterator

import pandas as pd

from cisgraph.errors import ServerError
from cisgraph.graph import Graph, Transaction
from cisgraph.home import turn
from cisgraph.queries import catalogue, conformance
from cisgraph.server import offline
from cisgraph.workflows.store import Store

PASSED = "ok"


def check_home(store: Store) -> pd.DataFrame:
    """A row for each fault, and one for each check that found none."""
    faults: dict[str, list[str]] = {}
    try:
        store.for_reading(tolerate_foreign=True)  # a killed server must first replay its log
    except ServerError as error:
        if store.connection.uri:
            raise
        faults["server"] = [str(error)]
    shelf = None if faults else store.shelf(tolerate_foreign=True)
    with turn(store.home.write_lock, "writing"):
        if shelf:
            graph = store.connection.graph()
            written = graph.read(catalogue.marker)
            for name, find in [
                ("nodes", conformance.node_faults),
                ("relationships", conformance.relationship_faults),
                ("counts", conformance.count_faults),
                *([("indexes", conformance.index_faults)] if written else []),
            ]:
                faults[name] = _found(graph, find)
            folders = [shelf.path(name) for name in graph.read(catalogue.shelved)]
            folders += [store.home.runs / run for run in graph.read(conformance.runs_with_tables)]
            faults["tables"] = [f"{it} is missing" for it in folders if not any(it.glob("*"))]
        if not store.connection.uri:
            with (server := store.connection.server).paused():
                faults["store"] = [it] if (it := offline.inconsistency(server.admin)) else []
    rows = [(name, it) for name, found in faults.items() for it in found or [PASSED]]
    return pd.DataFrame(rows, columns=["check", "outcome"])


def _found(graph: Graph, find: Callable[[Transaction], Iterator[str]]) -> list[str]:
    return graph.read(lambda tx: list(find(tx)))
