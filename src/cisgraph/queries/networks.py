"""A tissue's network, exported by Cypher as a sparse matrix."""

from collections.abc import Collection
from itertools import chain

import numpy as np

from cisgraph.errors import GraphError
from cisgraph.graph import Transaction, column, row
from cisgraph.network import Network
from cisgraph.queries.catalogue import Properties
from cisgraph.schema.model import READY, network_type


def export_network(
    tx: Transaction,
    tissue: Properties,
    genes: Collection[str] | None = None,
    min_weight: float | None = None,
) -> Network:
    """The edges among `genes` that weigh at least `min_weight`; by default all of them."""
    directed = tissue["directed"]
    relationship = network_type(tissue["suffix"], directed=directed)
    scope = "" if genes is None else "WHERE n.symbol IN $genes"
    ids, symbols = row(
        tx,
        f"MATCH (n:Gene|TF) {scope} RETURN collect(id(n)), collect(n.symbol)",
        genes=genes and list(genes),
    )
    conditions = ["true"]
    if genes is not None:
        conditions.append("id(target) IN $ids")
    if min_weight is not None:
        conditions.append("edge.weight >= $min_weight")
    label = "TF" if directed else "Gene"
    # One row a source with two lists: a row an edge is over ten times slower.
    statement = f"""
        MATCH (source:{label}) {"" if genes is None else "WHERE id(source) IN $ids"}
        CALL {{
            WITH source
            MATCH (source)-[edge:{relationship}]->(target) WHERE {" AND ".join(conditions)}
            RETURN collect(id(target)) AS targets, collect(edge.weight) AS weights
        }}
        RETURN id(source), targets, weights
    """
    fans = list(tx.run(statement, ids=None if genes is None else ids, min_weight=min_weight))
    sizes = [len(fan[1]) for fan in fans]
    total = sum(sizes)

    # Neo4j reads what is committed, so a replacement under way would show as a mixed network.
    now = column(tx, "MATCH (t:Tissue {name: $name}) RETURN [t.state, t.run]", name=tissue["name"])
    if now != [[READY, tissue["run"]]]:
        raise GraphError(f"tissue {tissue['name']!r} changed while it was read; run again")
    if genes is None and min_weight is None and total != tissue["edges"]:
        raise GraphError(
            f"tissue {tissue['name']!r} has {total:,} edges where {tissue['edges']:,} were loaded, "
            "so something else has changed it; load it again"
        )

    place = np.zeros(max(ids, default=0) + 1, np.int32)
    place[ids] = np.arange(len(ids))
    sources = np.repeat(place[[fan[0] for fan in fans]], sizes)
    targets = place[np.fromiter(chain.from_iterable(fan[1] for fan in fans), np.int64, total)]
    weights = np.fromiter(chain.from_iterable(fan[2] for fan in fans), np.float64, total)
    return Network.from_edges(symbols, sources, targets, weights, directed=directed)


def count_edges(tx: Transaction, relationship: str) -> int:
    """Neo4j answers this from its counters, without a scan."""
    (count,) = row(tx, f"MATCH ()-[edge:{relationship}]->(:Gene) RETURN count(edge)")
    return int(count)


def types_in_use(tx: Transaction) -> set[str]:
    return set(column(tx, "CALL db.relationshipTypes()"))


def types_around(tx: Transaction, node_ids: list[int]) -> set[str]:
    statement = "MATCH (n)-[r]-() WHERE id(n) IN $ids RETURN DISTINCT type(r)"
    return set(column(tx, statement, ids=node_ids))
