"""Writing and removing a tissue's network, all or nothing.

A tissue does not fit one transaction. So `begin_load` marks the Tissue node as loading and
points it at a table saved in the home, and `finish` makes the edges equal to that table. `finish`
can be cut off anywhere and called again. Nothing in cisgraph reads a tissue so marked.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np

from cisgraph.errors import GraphError
from cisgraph.graph import Graph, Transaction, change, column, row
from cisgraph.loader.graph.genes import ensure_nodes
from cisgraph.loader.graph.ownership import refuse_foreign_links
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.staging import Staged, Staging
from cisgraph.network import Indices, Network
from cisgraph.queries.catalogue import Properties, tissue_nodes
from cisgraph.queries.networks import count_edges, types_in_use
from cisgraph.schema.model import (
    CONNECTED_IN,
    LOADING,
    NETWORK_RELATIONSHIPS,
    OWNER,
    READY,
    REMOVING,
    network_type,
)
from cisgraph.threads import available_cores, ordered_map

EDGES_PER_TRANSACTION = 25_000
MOST_WRITERS = 4
LONGEST_SUFFIX = 100


def begin_load(tx: Transaction, staged: Staged, run: Run) -> Properties:
    run.record(tx)
    tissues = tissue_nodes(tx)
    suffix = tissues.get(staged.name, {}).get("suffix") or _free_suffix(tx, staged.name, tissues)
    (tissue,) = row(
        tx,
        """
        MERGE (t:Tissue {name: $name}) SET t += $values
        FOREACH (result IN [(:Trait)-[r:CONNECTED_IN]->(t) | r] | SET result.stale = true)
        RETURN properties(t)
        """,
        name=staged.name,
        values={
            "suffix": suffix,
            "relationship_type": network_type(suffix, directed=staged.directed),
            "directed": staged.directed,
            "edges": staged.edges,
            "state": LOADING,
            "pending": staged.token,
            "checksum": staged.checksum,
            "run": run.id,
            "made_by": OWNER,
        },
    )
    return dict(tissue)


def begin_removal(tx: Transaction, name: str) -> Properties:
    refuse_foreign_links(tx, "Tissue", name, [CONNECTED_IN.type])
    (tissue,) = row(
        tx,
        """
        MATCH (t:Tissue {name: $name}) SET t.state = $state REMOVE t.pending
        FOREACH (result IN [(:Trait)-[r:CONNECTED_IN]->(t) | r] | DELETE result)
        RETURN properties(t)
        """,
        name=name,
        state=REMOVING,
    )
    return dict(tissue)


def finish(
    graph: Graph, staging: Staging, tissue: Properties, advance: Callable[[int], None]
) -> None:
    """Complete the load or the removal that a tissue is marked with."""
    if tissue["state"] == REMOVING:
        _delete_edges(graph, tissue)
        graph.write(_guarded(tissue, "MATCH (t:Tissue {name: $name}) DELETE t"))
        return

    resolved = staging.load(tissue["pending"])  # before the old edges go
    network = resolved.network
    _delete_edges(graph, tissue)
    tfs = network.labels[network.is_regulator].tolist()
    id_of = graph.write(ensure_nodes, resolved.genes, tfs, resolved.given)
    ids = np.array([id_of[label] for label in network.labels.tolist()])
    relationship = network_type(tissue["suffix"], directed=network.directed)
    statement = f"""
        UNWIND $fans AS fan
        MATCH (source) WHERE id(source) = fan[0]
        WITH source, fan[1] AS targets, fan[2] AS weights
        UNWIND range(0, size(targets) - 1) AS i
        MATCH (target) WHERE id(target) = targets[i]
        CREATE (source)-[:{relationship} {{weight: weights[i]}}]->(target)
    """
    # In an undirected network any node can be in any batch, and writers would only deadlock.
    writers = min(available_cores(), MOST_WRITERS) if network.directed else 1
    for created in ordered_map(
        lambda fans: graph.write(_guarded(tissue, statement, fans=fans)).relationships_created,
        _batches(network, ids),
        writers,
    ):
        advance(created)

    if (written := graph.read(count_edges, relationship)) != network.edge_count:
        raise GraphError(
            f"tissue {tissue['name']!r} has {written:,} edges in place of {network.edge_count:,}; "
            "the next command will load it afresh"
        )
    ready = "MATCH (t:Tissue {name: $name}) SET t.state = $ready REMOVE t.pending"
    graph.write(_guarded(tissue, ready, ready=READY))
    staging.path(tissue["pending"]).unlink()


def _guarded(tissue: Properties, statement: str, **parameters: Any) -> Callable[[Transaction], Any]:
    """A write that stops if a command from another home has taken the tissue over."""

    def work(tx: Transaction) -> Any:
        name = tissue["name"]
        now = column(tx, "MATCH (t:Tissue {name: $name}) RETURN [t.state, t.pending]", name=name)
        if now != [[tissue["state"], tissue.get("pending")]]:
            raise GraphError(f"another command has taken over tissue {name!r}")
        return change(tx, statement, name=name, **parameters)

    return work


def _delete_edges(graph: Graph, tissue: Properties) -> None:
    own = {kind.of(tissue["suffix"]) for kind in NETWORK_RELATIONSHIPS}
    for relationship in own & graph.read(types_in_use):
        statement = f"MATCH ()-[edge:{relationship}]->(:Gene) WITH edge LIMIT $limit DELETE edge"
        while graph.read(count_edges, relationship):
            graph.write(_guarded(tissue, statement, limit=2 * EDGES_PER_TRANSACTION))


def _batches(network: Network, ids: Indices) -> Iterator[list[list[Any]]]:
    """Edges as `[source, targets, weights]` fans, with each target's edges in one batch.

    Neo4j then rewrites a target's records once, not once a batch, and writers seldom meet.
    """
    sources, targets, weights = network.edge_arrays()
    sources, targets = ids[sources], ids[targets]
    by_target = np.argsort(targets, kind="stable")
    for batch in np.array_split(by_target, -(-len(targets) // EDGES_PER_TRANSACTION)):
        edges = batch[np.argsort(sources[batch], kind="stable")]
        fan_sources, starts = np.unique(sources[edges], return_index=True)
        yield [
            [source, targets[fan].tolist(), weights[fan].tolist()]
            for source, fan in zip(fan_sources.tolist(), np.split(edges, starts[1:]), strict=True)
        ]


def _free_suffix(tx: Transaction, name: str, tissues: dict[str, Properties]) -> str:
    """A suffix that no tissue has, and whose types no other program's relationships have."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().upper()
    base = "_".join(re.findall("[A-Z0-9]+", plain))[:LONGEST_SUFFIX] or "TISSUE"
    taken = {tissue["suffix"] for tissue in tissues.values()}
    in_use = types_in_use(tx)
    candidates = (base if number == 1 else f"{base}_{number}" for number in count(1))
    return next(
        suffix
        for suffix in candidates
        if suffix not in taken
        and not any(kind.of(suffix) in in_use for kind in NETWORK_RELATIONSHIPS)
    )
