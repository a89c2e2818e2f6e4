"""The layers of a circuit that its tissues share: elements, isoforms, and the TFs that bind.

They are written before any tissue names them, and deleted once none does. So a circuit that a
kill has left half written is never read, and the next command clears it away.
"""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from neo4j import SummaryCounters

from cisgraph.arrays import Indices
from cisgraph.circuit import PLACE, Circuit
from cisgraph.graph import Graph, Transaction, change, column, row
from cisgraph.loader.graph.edges import Edges, Write, delete_edges, write_edges
from cisgraph.loader.graph.genes import ensure_nodes
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.staging import Staging
from cisgraph.progress import bar
from cisgraph.queries.catalogue import unfinished_tissues
from cisgraph.queries.circuits import unused_circuits
from cisgraph.schema.model import OWNER
from cisgraph.schema.nodes import ENHANCER, ISOFORM, PROMOTER
from cisgraph.schema.relationships import BINDS, ENHANCES, INITIATES, ISOFORM_OF, LIES_IN

NODES_PER_TRANSACTION = 20_000


def _change(graph: Graph, statement: str, **parameters: Any) -> SummaryCounters:
    return graph.write(partial(change, **parameters), statement, unread=True)


def stored_circuit(tx: Transaction, checksum: str) -> str | None:
    found = column(tx, "MATCH (c:Circuit {checksum: $checksum}) RETURN c.id", checksum=checksum)
    return found[0] if found else None


def new_circuit_id() -> str:
    return secrets.token_hex(6)


@contextmanager
def adding_circuit(
    graph: Graph, staging: Staging, circuit_id: str, checksum: str, build: str | None, run: Run
) -> Iterator[None]:
    """Mark a new circuit as this home's work. It gets its checksum once it is whole."""

    def begin(tx: Transaction) -> None:
        run.record(tx)
        values = {"id": circuit_id, "build": build, "pending": staging.key, "run": run.id}
        change(tx, "CREATE (c:Circuit) SET c = $values", values=values | {"made_by": OWNER})

    graph.write(begin)
    yield
    _change(graph, "MATCH (c:Circuit {id: $id}) SET c.checksum = $sum", id=circuit_id, sum=checksum)


def write_nodes(graph: Graph, label: str, circuit_id: str, table: pd.DataFrame) -> Indices:
    """A node for each row, with its `id` and any place. Returns the nodes' ids."""
    names = [name for name in ("id", *PLACE) if name in table]
    values = ", ".join(f"{name}: ${name}[i]" for name in names)
    statement = f"""
        UNWIND range(0, size($id) - 1) AS i
        CREATE (n:{label}{":Element" * (label != ISOFORM.label)}
            {{{values}, circuit: $circuit, made_by: $owner}})
        RETURN collect(id(n))
    """
    ids: list[int] = []
    for start in range(0, len(table), NODES_PER_TRANSACTION):
        piece = table[start : start + NODES_PER_TRANSACTION]
        values_of: dict[str, Any] = {"circuit": circuit_id, "owner": OWNER}
        for name in names:
            values_of[name] = [None if it == "" else it for it in piece[name].tolist()]
        ids += graph.write(partial(row, **values_of), statement)[0]
    return np.array(ids, np.int64)


def write_shared_layers(
    graph: Graph,
    circuit_id: str,
    circuit: Circuit,
    genes: list[str],
    given: Mapping[str, list[str]],
) -> None:
    write: Write = partial(_change, graph)
    id_of = graph.write(ensure_nodes, genes, circuit.tfs, given)
    tfs = np.array([id_of[tf] for tf in circuit.tfs], np.int64)
    isoforms = write_nodes(graph, ISOFORM.label, circuit_id, circuit.isoforms)
    their_genes = circuit.isoforms["gene"].map(id_of).to_numpy()
    write_edges(write, Edges(ISOFORM_OF.type, (their_genes, isoforms), backward=True))
    with bar("Writing motifs", sum(len(it.motifs) for it in circuit.kinds.values())) as advance:
        for node, elements in [(PROMOTER, circuit.promoters), (ENHANCER, circuit.enhancers)]:
            ids = write_nodes(graph, node.label, circuit_id, elements.table)
            motifs, links = elements.motifs, elements.links
            ends: tuple[Indices, Indices] = tfs[motifs["tf"]], ids[motifs["element"]]
            confidence = "confidence", motifs["confidence"].to_numpy()
            write_edges(write, Edges(BINDS.type, ends, confidence, parallel=True), advance)
            if node is PROMOTER:
                ends = isoforms[links["isoform"]], ids[links["element"]]
                write_edges(write, Edges(INITIATES.type, ends, backward=True))


def drop_unused_circuits(graph: Graph, staging: Staging) -> None:
    """Delete the circuits that no tissue names. A node that a user has tied something to stays."""
    if graph.read(unfinished_tissues):
        return  # their old relationships may still be there
    write: Write = partial(_change, graph)
    for circuit_id in graph.read(unused_circuits, staging.key):
        write("MATCH (c:Circuit {id: $id}) REMOVE c.checksum", id=circuit_id)
        for label, own in [("Element", [BINDS, INITIATES, LIES_IN]), ("Isoform", [ISOFORM_OF])]:
            nodes = f"MATCH (n:{label} {{circuit: $id}}) RETURN collect(id(n))"
            (ids,) = graph.read(partial(row, id=circuit_id), nodes)
            types = "|".join(kind.type for kind in own)
            for start in range(0, len(ids), NODES_PER_TRANSACTION // 10):
                piece = ids[start : start + NODES_PER_TRANSACTION // 10]
                delete_edges(write, f"(n)-[edge:{types}]-() WHERE id(n) IN $ids", ids=piece)
                write(
                    "MATCH (n) WHERE id(n) IN $ids AND NOT EXISTS { (n)--() } DELETE n", ids=piece
                )
        write("MATCH (c:Circuit {id: $id}) WHERE NOT EXISTS { (c)--() } DELETE c", id=circuit_id)
    write("MATCH (c:Circuit {pending: $key}) REMOVE c.pending", key=staging.key)


def follow_new_names(tx: Transaction, moved: Mapping[str, str]) -> None:
    """Move circuits' relationships from each old symbol's node to the new symbol's."""
    linked = column(tx, "MATCH (t:Tissue) WHERE t.links IS NOT NULL RETURN t.suffix")
    inward = [ISOFORM_OF.type, *map(ENHANCES.of, linked)]
    for kind, arrow, label in [
        (BINDS.type, "-[{}]->", "TF"),
        *((it, "<-[{}]-", "Gene") for it in inward),
    ]:
        old = f"MATCH (old:{label}){arrow.format('edge:' + kind)}(other)"
        symbols = column(
            tx, f"{old} WHERE old.symbol IN $all RETURN DISTINCT old.symbol", all=list(moved)
        )
        if not symbols:
            continue
        new = sorted({moved[symbol] for symbol in symbols})
        given = {name: [it for it in symbols if moved[it] == name] for name in new}
        id_of = ensure_nodes(tx, *(([], new) if label == "TF" else (new, [])), given)
        value = "confidence" if label == "TF" else "weight"
        change(
            tx,
            f"""
            UNWIND $pairs AS pair
            {old} WHERE id(old) = pair[0]
            WITH pair[1] AS new_id, other, edge, edge.{value} AS value
            DELETE edge
            WITH new_id, other, max(value) AS value
            MATCH (new) WHERE id(new) = new_id
            MERGE (new){arrow.format("kept:" + kind)}(other)
            SET kept.{value} = CASE WHEN kept.{value} > value THEN kept.{value} ELSE value END
            """,
            pairs=[[id_of[symbol], id_of[moved[symbol]]] for symbol in symbols],
        )
        # They no longer equal what was loaded, so loading that again must write them anew.
        change(tx, "MATCH (c:Circuit) REMOVE c.checksum")
