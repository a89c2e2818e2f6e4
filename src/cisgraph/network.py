"""A network as a labelled sparse matrix."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

Indices = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class Network:
    """`matrix[i, j]` is the weight from `labels[i]` to `labels[j]`. Labels are sorted.

    The matrix of an undirected network is symmetric.
    """

    matrix: sparse.csr_array[np.float64, tuple[int, int]]
    labels: NDArray[np.object_]
    directed: bool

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

    def checksum(self) -> str:
        """Equal for equal networks, whatever file or order they came from."""
        digest = hashlib.sha256(repr((self.directed, self.labels.tolist())).encode())
        digest.update(self.matrix.indptr.astype("<i8").tobytes())
        digest.update(self.matrix.indices.astype("<i4").tobytes())
        digest.update(self.matrix.data.astype("<f8").tobytes())
        return digest.hexdigest()
