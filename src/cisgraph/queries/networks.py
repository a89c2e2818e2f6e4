"""A tissue's network, exported by Cypher as a sparse matrix."""

from collections.abc import Collection
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from cisgraph.arrays import Indices
from cisgraph.errors import GraphError
from cisgraph.graph import Graph, Transaction, column, row
from cisgraph.network import Network
from cisgraph.queries.catalogue import Properties
from cisgraph.schema.model import READY
from cisgraph.schema.relationships import network_type
from cisgraph.threads import ordered_map, readers

EDGES_PER_READER = 100_000


def export_network(
    graph: Graph,
    tissue: Properties,
    genes: Collection[str] | None = None,
    min_weight: float | None = None,
) -> Network:
    """The edges among `genes` that weigh at least `min_weight`; by default all of them."""
    directed = tissue["directed"]
    relationship = network_type(tissue["suffix"], directed=directed)
    scope = "" if genes is None else "WHERE n.symbol IN $genes"
    nodes = f"MATCH (n:Gene|TF) {scope} RETURN collect(id(n)), collect(n.symbol)"
    ids, symbols = graph.read(partial(row, genes=genes and list(genes)), nodes)
    conditions = ["true"]
    if genes is not None:
        conditions.append("id(target) IN $ids")
    if min_weight is not None:
        conditions.append("edge.weight >= $min_weight")
    label = "TF" if directed else "Gene"
    # One row a source with two lists: a row an edge is over ten times slower.
    statement = f"""
        MATCH (source:{label})
        WHERE id(source) % $parts = $part {"" if genes is None else "AND id(source) IN $ids"}
        CALL {{
            WITH source
            MATCH (source)-[edge:{relationship}]->(target) WHERE {" AND ".join(conditions)}
            RETURN collect(id(target)) AS targets, collect(edge.weight) AS weights
        }}
        RETURN id(source), targets, weights
    """
    # Neo4j runs a statement on one core, so a large tissue is asked for in parts.
    parts = min(readers(), 1 + tissue["edges"] // EDGES_PER_READER)
    cut = {"ids": None if genes is None else ids, "min_weight": min_weight, "parts": parts}

    def read_part(tx: Transaction, part: int) -> tuple[Indices, Indices, NDArray[np.float64]]:
        fans = list(tx.run(statement, cut, part=part))
        sizes = [len(fan[1]) for fan in fans]
        return (
            np.repeat(np.array([fan[0] for fan in fans], np.int64), sizes),
            np.fromiter(chain.from_iterable(fan[1] for fan in fans), np.int64, sum(sizes)),
            np.fromiter(chain.from_iterable(fan[2] for fan in fans), np.float64, sum(sizes)),
        )

    found = ordered_map(partial(graph.read, read_part), range(parts), parts)
    sources, targets, weights = map(np.concatenate, zip(*found, strict=True))
    total = len(weights)

    # Neo4j reads what is committed, so a replacement under way would show as a mixed network.
    state = "MATCH (t:Tissue {name: $name}) RETURN [t.state, t.run]"
    now = graph.read(partial(column, name=tissue["name"]), state)
    if now != [[READY, tissue["run"]]]:
        raise GraphError(f"tissue {tissue['name']!r} changed while it was read; run again")
    if genes is None and min_weight is None and total != tissue["edges"]:
        raise GraphError(
            f"tissue {tissue['name']!r} has {total:,} edges where {tissue['edges']:,} were loaded, "
            "so something else has changed it; load it again"
        )

    place = np.zeros(max(ids, default=0) + 1, np.int32)
    place[ids] = np.arange(len(ids))
    return Network.from_edges(symbols, place[sources], place[targets], weights, directed=directed)


def count_edges(tx: Transaction, relationship: str) -> int:
    """Neo4j answers this from its counters, without a scan."""
    (count,) = row(tx, f"MATCH ()-[edge:{relationship}]->(:Gene) RETURN count(edge)")
    return int(count)


def types_in_use(tx: Transaction) -> set[str]:
    return set(column(tx, "CALL db.relationshipTypes()"))


def types_around(tx: Transaction, node_ids: list[int]) -> set[str]:
    statement = "MATCH (n)-[r]-() WHERE id(n) IN $ids RETURN DISTINCT type(r)"
    return set(column(tx, statement, ids=node_ids))
