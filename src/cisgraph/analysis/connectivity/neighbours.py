"""Pairs of genes that lie close on a chromosome. LD ties their scores, so they are ignored."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.compiled import compiled
from cisgraph.analysis.connectivity.kernels import Kernel, Orders
from cisgraph.analysis.intervals import CHROMOSOME_SPACING, runs
from cisgraph.arrays import Doubles, Indices, Singles


class Neighbours:
    """With genes in genome order, a gene's later neighbours are the run that follows it."""

    def __init__(self, genes: pd.DataFrame, distance: int, kernel: Kernel) -> None:
        shift = pd.factorize(genes["chromosome"])[0] * CHROMOSOME_SPACING
        index = np.arange(len(genes))
        starts, ends = genes["start"].to_numpy() + shift, genes["end"].to_numpy() + shift
        self._run_ends = np.maximum(np.searchsorted(starts, ends + distance), index + 1)
        lengths = self._run_ends - index - 1
        # The pair (i, j) is stored at offsets[i] + j.
        self._offsets = np.cumsum(lengths) - lengths - index - 1
        self._first, self._second = runs(index + 1, self._run_ends)
        self._values = kernel.entries(self._first.astype(np.uint16), self._second.astype(np.uint16))

    def apart(self, first: Indices, second: Indices) -> NDArray[np.bool_]:
        return np.maximum(first, second) >= self._run_ends[np.minimum(first, second)]

    def sums_to(self, chosen: NDArray[np.bool_]) -> tuple[Doubles, Doubles]:
        """Each gene's sum of K to its chosen neighbours, and their number."""
        return _sums_to(self._first, self._second, self._values, chosen)

    def pair_sums(self, orders: Orders, points: Indices) -> tuple[Doubles, Doubles]:
        """For each order and point, the sum of K over neighbouring pairs, and their number."""
        joins_at = np.searchsorted(points, np.arange(orders.shape[1]), side="right")
        sums, counts = _sums_by_point(
            self._run_ends, self._offsets, self._values, orders, joins_at.astype(np.uint16)
        )
        return np.cumsum(sums, axis=1), np.cumsum(counts, axis=1)


@compiled
def _sums_to(
    first: Indices, second: Indices, values: Singles, chosen: NDArray[np.bool_]
) -> tuple[Doubles, Doubles]:
    sums, counts = np.zeros(len(chosen)), np.zeros(len(chosen))
    for pair in range(len(values)):
        for gene, other in ((first[pair], second[pair]), (second[pair], first[pair])):
            sums[gene] += values[pair] * chosen[other]
            counts[gene] += chosen[other]
    return sums, counts


@compiled
def _sums_by_point(
    run_ends: Indices, offsets: Indices, values: Singles, orders: Orders, joins_at: Orders
) -> tuple[Doubles, Doubles]:
    absent = np.iinfo(np.uint16).max
    sums = np.zeros((len(orders), joins_at[-1] + 1))
    counts = np.zeros_like(sums)
    point_of = np.empty(len(run_ends), np.uint16)
    top = np.empty(orders.shape[1] + 1, np.uint16)
    for draw, order in enumerate(orders):
        point_of[:] = absent
        for rank, gene in enumerate(order):
            point_of[gene] = joins_at[rank]
        found = 0
        for gene in range(len(point_of)):  # the top genes in genome order, without a branch
            top[found] = gene
            found += point_of[gene] != absent
        top[found] = absent  # lies beyond every run, and so ends the scan below
        for position in range(found):
            gene = top[position]
            following = np.uint64(position + 1)
            while top[following] < run_ends[gene]:
                other = top[following]
                point = max(point_of[gene], point_of[other])
                sums[draw, point] += values[np.uint64(offsets[gene] + other)]
                counts[draw, point] += 1
                following += np.uint64(1)
    return sums, counts
