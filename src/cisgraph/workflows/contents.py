"""Looking up what is stored, by the names that users type."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from cisgraph.errors import GraphError, InputError, known_name
from cisgraph.graph import Graph
from cisgraph.progress import log
from cisgraph.queries import catalogue, genes, listings
from cisgraph.queries.catalogue import Properties
from cisgraph.queries.cypher import run_cypher
from cisgraph.queries.statement import Columns
from cisgraph.schema.model import READY
from cisgraph.workflows.store import Store

Names = str | Iterable[str]


def as_names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def choose(kind: str, names: Names, stored: Collection[str]) -> list[str]:
    return list(dict.fromkeys(known_name(kind, name, stored) for name in as_names(names)))


def chosen_traits(graph: Graph, names: Names | None) -> dict[str, Properties]:
    stored = graph.read(catalogue.trait_nodes)
    return (
        stored if names is None else {name: stored[name] for name in choose("trait", names, stored)}
    )


def scored_traits(graph: Graph, names: Names | None) -> dict[str, Properties]:
    """Those with current gene scores. Any other is an error if named, else passed over."""
    chosen = {}
    for name, trait in chosen_traits(graph, names).items():
        if "checksum" in trait and not trait.get("stale"):
            chosen[name] = trait
            continue
        state = "are stale" if "checksum" in trait else "have not been computed"
        problem = f"the gene scores of {name!r} {state}; run `cisgraph score-genes`"
        if names is not None:
            raise InputError(problem)
        log.info(f"Passing over a trait: {problem}")
    return chosen


def stored_gene_table(graph: Graph) -> Properties:
    if (table := graph.read(genes.gene_table)) is None:
        raise InputError("there are no gene coordinates; add them with `cisgraph load genes`")
    return table


def chosen_tissues(graph: Graph, names: Names | None) -> dict[str, Properties]:
    """Those with a whole network. Any other is an error if named, else passed over."""
    stored = graph.read(catalogue.tissue_nodes)
    chosen = {}
    for name in stored if names is None else choose("tissue", names, stored):
        if stored[name]["state"] == READY:
            if "checksum" in stored[name]:
                chosen[name] = stored[name]
            elif names is not None:
                raise InputError(f"tissue {name!r} has links, but no network")
        elif names is None:
            log.info(f"Passing over {name!r}, which is still {stored[name]['state']}")
        else:
            raise GraphError(f"tissue {name!r} is still {stored[name]['state']}; try again later")
    for note in catalogue.cut_notes(chosen.values()):
        log.info(note)
    return chosen


def listed(store: Store, name: str, traits: Names | None = None) -> Columns:
    graph = store.for_reading()
    return graph.read(listings.BY_NAME[name].columns, list(chosen_traits(graph, traits)))


def cypher(store: Store, statement: str, parameters: Mapping[str, Any], write: bool) -> Columns:
    graph = store.for_reading(tolerate_foreign=True)
    if not write:
        return run_cypher(graph, statement, parameters, write=False)
    with store.turn_to_write() as graph:
        return run_cypher(graph, statement, parameters, write=True)
