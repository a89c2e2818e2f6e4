"""A graph as the Parquet files that Neo4j's offline importer reads. Nodes keep their ids."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from cisgraph.arrays import Indices
from cisgraph.graph import Transaction, column, row
from cisgraph.loader.graph.edges import Edges
from cisgraph.queries.catalogue import Properties
from cisgraph.queries.networks import types_in_use
from cisgraph.schema.model import OWNER, VALUE_TYPES, Property
from cisgraph.schema.nodes import declared_properties
from cisgraph.schema.relationships import declared_kinds

ROWS_AT_ONCE = 250_000
# The importer links an edge by walking a list at each end. With few targets at a time those lists
# stay in the cache, which makes it three times as fast, and a TF's edges still lie in runs.
TARGETS_IN_A_BLOCK = 256


class NotCopyable(Exception):
    """The graph holds something that the schema does not declare, which a copy could lose."""


class ImportFiles:
    def __init__(self, folder: Path) -> None:
        self._folder, self._numbers = folder, count()
        self._counting = Lock()
        self.degrees = np.zeros(0, np.int64)  # by node id
        self.nodes: list[Path] = []
        self.relationships: list[tuple[str, Path]] = []

    def _save(self, columns: dict[str, object]) -> Path:
        path = self._folder / f"{next(self._numbers)}.parquet"
        ends = [name for name in columns if name.startswith(":")]
        for name in {":START_ID", ":END_ID"} & columns.keys():
            self._count(np.asarray(columns[name]))
        parquet.write_table(pa.table(columns), path, use_dictionary=ends, write_statistics=False)
        return path

    def _count(self, ids: Indices) -> None:
        with self._counting:
            counts = np.bincount(ids, minlength=len(self.degrees))
            counts[: len(self.degrees)] += self.degrees
            self.degrees = counts

    def add(self, edges: Edges) -> None:
        hubs, others = edges.ends
        if not len(hubs):
            return
        order = np.argsort((others // TARGETS_IN_A_BLOCK).astype(np.uint16), kind="stable")
        names = (":END_ID", ":START_ID") if edges.backward else (":START_ID", ":END_ID")
        columns: dict[str, object] = dict(zip(names, (hubs[order], others[order]), strict=True))
        if edges.values:
            columns[edges.values[0]] = edges.values[1][order]
        self.relationships.append((edges.relationship, self._save(columns)))

    def copy(self, tx: Transaction) -> None:
        """Add all that the transaction sees."""
        by_labels = defaultdict(list)
        for node_id, labels, values in _paged(tx, "(n)", "id(n), labels(n), properties(n)"):
            by_labels[";".join(sorted(labels))].append((node_id, values))
        for labels, nodes in by_labels.items():
            ids, values = zip(*nodes, strict=True)
            if any(it.get("made_by") != OWNER for it in values):
                raise NotCopyable(f"nodes of yours, labelled {labels!r}")
            typed = _columns(values, declared_properties(labels.split(";")), labels)
            self.nodes.append(self._save({":ID": ids, ":LABEL": [labels] * len(ids), **typed}))
        for name in types_in_use(tx):
            if not (kinds := declared_kinds(name)) or not name.isidentifier():
                raise NotCopyable(f"{name} relationships")
            declared = [it for kind in kinds for it in kind.properties]
            if found := _paged(tx, f"(a)-[r:{name}]->(b)", "id(a), id(b), properties(r)"):
                starts, ends, values = zip(*found, strict=True)
                columns = {":START_ID": starts, ":END_ID": ends, **_columns(values, declared, name)}
                self.relationships.append((name, self._save(columns)))


def has_foreign_indexes(tx: Transaction) -> bool:
    names = column(tx, "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name")
    return any(not name.startswith(f"{OWNER}_") for name in names)


def _paged(tx: Transaction, pattern: str, cells: str) -> list[list[Any]]:
    statement = f"MATCH {pattern} WITH * SKIP $skip LIMIT $limit RETURN collect([{cells}])"
    found: list[list[Any]] = []
    while True:
        (page,) = row(tx, statement, skip=len(found), limit=ROWS_AT_ONCE)
        found += page
        if len(page) < ROWS_AT_ONCE:
            return found


def _columns(
    rows: Sequence[Properties], declared: Iterable[Property], holder: str
) -> dict[str, object]:
    types = {it.name: VALUE_TYPES[it.type] for it in declared}
    columns: dict[str, object] = {}
    for name in sorted(set().union(*rows)):
        values = [it.get(name) for it in rows]
        # The importer would drop an empty text or list.
        if {*map(type, values)} - {type(None)} != {types.get(name)} or "" in values or [] in values:
            raise NotCopyable(f"values of yours in the property {name!r} of {holder}")
        if types[name] is bytes:
            signed = [it and np.frombuffer(it, np.int8) for it in values]
            columns[f"{name}:byte[]"] = pa.array(signed, pa.list_(pa.int8()))
        else:
            columns[name] = pa.array(values)
    return columns
