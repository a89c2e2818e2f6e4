"""A network as a labelled sparse matrix."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from cisgraph.arrays import Indices
from cisgraph.errors import InputError

if TYPE_CHECKING:
    import networkx

_TYPES = {
    ("variant", "element"): "LIES_IN",
    ("tf", "element"): "BINDS",
    ("element", "tissue"): "ACTIVE_IN",
    ("trait", "tissue"): "CONNECTED_IN",
    ("trait", "annotation"): "ENRICHED_IN",
    ("annotation", "tissue"): "MEASURED_IN",
}


@dataclass(frozen=True, eq=False)
class Network:
    """`matrix[i, j]` is the weight from `labels[i]` to `labels[j]`. Labels are sorted.

    The matrix of an undirected network is symmetric. `kinds` says what each label is, where not
    all are genes, and `about` has an exported tissue's name, relationship type and cut.
    """

    matrix: sparse.csr_array[np.float64, tuple[int, int]]
    labels: NDArray[np.object_]
    directed: bool
    kinds: Mapping[str, str] = field(default_factory=dict)
    about: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_edges(
        cls,
        names: Sequence[str] | NDArray[np.object_],
        sources: Indices,
        targets: Indices,
        weights: NDArray[np.float64],
        *,
        directed: bool,
    ) -> Self:
        """Build from edges that index into `names`.

        Equal names become one node, a name with no edge is left out, and a repeated edge keeps
        its strongest weight. The result does not depend on the order of names or edges.
        """
        used = np.zeros(len(names), bool)
        used[sources] = used[targets] = True
        node_of = np.zeros(len(names), np.int32)
        node_of[used], labels = pd.factorize(np.asarray(names, object)[used], sort=True)
        rows, columns = node_of[sources], node_of[targets]
        if not directed:
            apart = rows != columns
            rows, columns = np.r_[rows, columns[apart]], np.r_[columns, rows[apart]]
            weights = np.r_[weights, weights[apart]]
        shape = (len(labels), len(labels))
        matrix = sparse.csr_array((weights, (rows, columns)), shape=shape)
        if matrix.nnz < len(weights):  # scipy has added the repeats up
            pairs = rows.astype(np.int64) * len(labels) + columns
            order = np.lexsort((weights, np.abs(weights), pairs))
            kept = order[np.diff(pairs[order], append=-1) != 0]
            matrix = sparse.csr_array((weights[kept], (rows[kept], columns[kept])), shape=shape)
        return cls(matrix, np.asarray(labels, object), directed)

    @property
    def edge_count(self) -> int:
        if self.directed:
            return self.matrix.nnz
        return (self.matrix.nnz + int(np.count_nonzero(self.matrix.diagonal()))) // 2

    @property
    def is_regulator(self) -> NDArray[np.bool_]:
        """Which nodes have targets. An undirected network has no regulators."""
        return (np.diff(self.matrix.indptr) > 0) & self.directed

    @property
    def is_target(self) -> NDArray[np.bool_]:
        return np.bincount(self.matrix.indices, minlength=len(self.labels)) > 0

    def edge_arrays(self) -> tuple[Indices, Indices, NDArray[np.float64]]:
        """Source index, target index and weight of each edge; undirected pairs come once."""
        edges = self.matrix.tocoo()
        kept = slice(None) if self.directed else edges.row <= edges.col
        return edges.row[kept], edges.col[kept], edges.data[kept]

    def edges(self) -> pd.DataFrame:
        """The table of `source`, `target` and `weight`."""
        sources, targets, weights = self.edge_arrays()
        return pd.DataFrame(
            {"source": self.labels[sources], "target": self.labels[targets], "weight": weights}
        )

    def node_kinds(self) -> list[str]:
        """For each label: `tf`, `gene`, `element`, `variant`, `tissue` or the like."""
        usual = np.where(self.is_regulator, "tf", "gene").tolist()
        return [self.kinds.get(label, kind) for label, kind in zip(self.labels, usual, strict=True)]

    def typed_edges(self) -> Iterator[tuple[int, int, float, str]]:
        """As `edge_arrays`, one by one and with a relationship type."""
        own = self.about.get("relationship_type", "REGULATES" if self.directed else "INTERACTS")
        kinds, genes = self.node_kinds(), ("gene", "tf")
        types = {(a, b): own for a in genes for b in genes} | _TYPES
        for source, target, weight in zip(*(it.tolist() for it in self.edge_arrays()), strict=True):
            yield source, target, weight, types.get((kinds[source], kinds[target]), "REACHES")

    def to_networkx(self) -> networkx.Graph[str]:
        """Nodes have a `kind`, and edges a `weight` and an `interaction`."""
        import networkx

        graph: networkx.Graph[str] = networkx.DiGraph() if self.directed else networkx.Graph()
        graph.graph.update(self.about)
        labels = self.labels.tolist()
        graph.add_nodes_from(zip(labels, ({"kind": it} for it in self.node_kinds()), strict=True))
        graph.add_edges_from(
            (labels[source], labels[target], {"weight": weight, "interaction": kind})
            for source, target, weight, kind in self.typed_edges()
        )
        return graph

    def to_py2neo(self) -> Any:
        """A `py2neo.Subgraph` that is bound to no server."""
        try:
            from py2neo import Node, Relationship, Subgraph
        except ImportError as error:
            raise InputError(
                "this needs py2neo: install cisgraph with its extra `py2neo`"
            ) from error
        if not len(self.labels):
            raise InputError("the network is empty, and py2neo has no empty Subgraph")
        nodes = [
            Node("TF" if kind == "tf" else kind.capitalize(), name=label)
            for label, kind in zip(self.labels, self.node_kinds(), strict=True)
        ]
        edges = [
            Relationship(nodes[source], kind, nodes[target], weight=weight)
            for source, target, weight, kind in self.typed_edges()
        ]
        return Subgraph(nodes, edges)

    def strongest(self, count: int) -> Self:
        """The `count` edges furthest from 0, and any that tie with the last of them."""
        sources, targets, weights = self.edge_arrays()
        strengths = np.abs(weights)
        kept = strengths >= np.partition(strengths, -count)[-count]
        return self.from_edges(
            self.labels, sources[kept], targets[kept], weights[kept], directed=self.directed
        )

    def checksum(self) -> str:
        """Equal for equal networks, whatever file or order they came from."""
        digest = hashlib.sha256(repr((self.directed, self.labels.tolist())).encode())
        digest.update(self.matrix.indptr.astype("<i8").tobytes())
        digest.update(self.matrix.indices.astype("<i4").tobytes())
        digest.update(self.matrix.data.astype("<f8").tobytes())
        return digest.hexdigest()
