"""A sparse matrix times a block of LANES columns."""

from typing import Any

import numpy as np
from scipy import sparse

from cisgraph.analysis.compiled import compiled
from cisgraph.analysis.lanes import add_row, new_sum, store_row
from cisgraph.arrays import Indices, Singles


class SparseRows:
    """A sparse matrix in the types that the compiled product takes."""

    def __init__(self, matrix: sparse.csr_array[Any, tuple[int, int]]) -> None:
        self.size = matrix.nnz
        self._starts = matrix.indptr.astype(np.uint64)
        self._columns = matrix.indices.astype(np.uint32)
        self._weights = matrix.data.astype(np.float32)

    def multiply(self, block: Singles, product: Singles) -> None:
        _multiply(self._starts, self._columns, self._weights, block, product)


@compiled
def _multiply(
    starts: Indices, columns: Indices, weights: Singles, block: Singles, product: Singles
) -> None:
    for row in range(len(starts) - 1):
        total = new_sum()
        for entry in range(starts[row], starts[row + 1]):
            add_row(total, block, columns[entry], weights[entry])
        store_row(total, product, row)
