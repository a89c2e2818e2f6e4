"""Many relationships of one type, written in batches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from neo4j import SummaryCounters
from numpy.typing import NDArray

from cisgraph.arrays import Indices
from cisgraph.threads import available_cores, ordered_map

EDGES_PER_TRANSACTION = 25_000
MOST_WRITERS = 4

# Runs a statement, with parameters, in a transaction of its own.
Write = Callable[..., SummaryCounters]


@dataclass(frozen=True, eq=False)
class Edges:
    """`ends` are node ids, the side with fewer nodes first; `backward` points edges at that side.

    `values` names a property and gives it for each edge.
    """

    relationship: str
    ends: tuple[Indices, Indices]
    values: tuple[str, NDArray[np.float64]] | None = None
    backward: bool = False
    parallel: bool = False


def write_edges(
    write: Write, edges: Edges, advance: Callable[[int], None] = lambda _edges: None
) -> None:
    relationship, values = edges.relationship, edges.values
    edge = f"[:{relationship} {{{values[0]}: values[i]}}]" if values else f"[:{relationship}]"
    statement = f"""
        UNWIND $fans AS fan
        MATCH (hub) WHERE id(hub) = fan[0]
        WITH hub, fan[1] AS others, fan[2] AS values
        UNWIND range(0, size(others) - 1) AS i
        MATCH (other) WHERE id(other) = others[i]
        CREATE (hub){f"<-{edge}-" if edges.backward else f"-{edge}->"}(other)
    """
    for counters in ordered_map(
        lambda fans: write(statement, fans=fans),
        _batches(*edges.ends, values[1] if values else None),
        min(available_cores(), MOST_WRITERS) if edges.parallel else 1,
    ):
        advance(counters.relationships_created)


def delete_edges(write: Write, pattern: str, **parameters: Any) -> None:
    """Delete each `edge` that the pattern matches."""
    statement = f"MATCH {pattern} WITH edge LIMIT $limit DELETE edge"
    limit = 2 * EDGES_PER_TRANSACTION
    while write(statement, limit=limit, **parameters).relationships_deleted == limit:
        pass


def _batches(
    hubs: Indices, others: Indices, values: NDArray[np.float64] | None
) -> Iterator[list[list[Any]]]:
    """Edges as `[hub, others, values]` fans, with all edges of each other node in one batch.

    Neo4j then rewrites such a node's records once, not once a batch, and writers seldom meet.
    """
    if not len(hubs):
        return
    by_other = np.argsort(others, kind="stable")
    for batch in np.array_split(by_other, -(-len(others) // EDGES_PER_TRANSACTION)):
        edges = batch[np.argsort(hubs[batch], kind="stable")]
        fan_hubs, starts = np.unique(hubs[edges], return_index=True)
        yield [
            [hub, others[fan].tolist(), None if values is None else values[fan].tolist()]
            for hub, fan in zip(fan_hubs.tolist(), np.split(edges, starts[1:]), strict=True)
        ]
