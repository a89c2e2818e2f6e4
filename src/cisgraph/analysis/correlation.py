"""Ranks and Spearman's correlation, along the rows of a matrix."""

import numpy as np
from numpy.typing import NDArray

from cisgraph.analysis.compiled import compiled
from cisgraph.arrays import Singles


@compiled
def _rank_bounds(
    values: NDArray[np.floating], orders: NDArray[np.intp], low_share: float
) -> Singles:
    """Ranks from 1. Ties get their highest rank, moved by `low_share` toward their lowest."""
    ranks = np.empty(values.shape, np.float32)
    for row in range(len(values)):
        order, first = orders[row], 0
        for last in range(len(order)):
            if last + 1 == len(order) or values[row, order[last + 1]] != values[row, order[last]]:
                for tied in range(first, last + 1):
                    ranks[row, order[tied]] = last + 1 - low_share * (last - first)
                first = last + 1
    return ranks


def ranks(values: NDArray[np.floating], *, ties: str = "mean") -> Singles:
    """`ties` is `mean` or `highest`."""
    values = np.ascontiguousarray(values)
    return _rank_bounds(values, np.argsort(values, axis=1), 0.5 if ties == "mean" else 0.0)


def unit_ranks(values: NDArray[np.floating]) -> Singles:
    """Rows whose dot products are Spearman correlations. A constant row becomes 0."""
    scaled = np.empty(values.shape, np.float32)
    for start in range(0, len(values), 8192):  # bounds the memory that sorting takes
        centred = ranks(values[start : start + 8192]) - np.float32((values.shape[1] + 1) / 2)
        lengths = np.linalg.norm(centred, axis=1, keepdims=True)
        scaled[start : start + 8192] = centred / np.where(lengths > 0, lengths, 1)
    return scaled
