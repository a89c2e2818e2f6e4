"""Where a connectivity curve is measured, and how it is summed up."""

import numpy as np

from cisgraph.analysis.compiled import compiled
from cisgraph.analysis.connectivity.kernels import Orders
from cisgraph.arrays import Doubles, Indices

STEP = 10
TOP_PART = 4  # the top part is the first quarter of the curve


@compiled
def mean_pair_products(values: Doubles, orders: Orders, points: Indices) -> Doubles:
    """For each order and point, the mean of values[i] * values[j] over the pairs of top genes."""
    means = np.empty((len(orders), len(points)))
    for draw, order in enumerate(orders):
        total = products = 0.0
        start = 0
        for point, stop in enumerate(points):
            for gene in order[start:stop]:
                products += total * values[gene]
                total += values[gene]
            means[draw, point] = 2 * products / (stop * (stop - 1))
            start = stop
    return means


class Grid:
    """The sizes 10, 20, ... of the top set, each moved so that it splits no tied scores.

    Which of two tied genes comes first then has no effect on the observed curve.
    """

    def __init__(self, sorted_scores: Doubles, top_fraction: float) -> None:
        last = max(STEP, int(top_fraction * len(sorted_scores) + 0.5))
        self.sizes = np.r_[np.arange(STEP, last, STEP), last]
        breaks = np.r_[np.flatnonzero(np.diff(sorted_scores)) + 1, len(sorted_scores)]
        breaks = breaks[breaks >= STEP // 2]
        above = np.searchsorted(breaks, self.sizes)
        below = np.maximum(above - 1, 0)
        nearer_below = self.sizes - breaks[below] < breaks[above] - self.sizes
        moved = breaks[np.where(nearer_below, below, above)]
        self.points: Indices
        self.points, self.point_of_size = np.unique(moved, return_inverse=True)
        parts = (len(self.sizes), max(1, len(self.sizes) // TOP_PART))
        self._weights = np.column_stack([self._trapezoid_weights(part) for part in parts])

    def _trapezoid_weights(self, count: int) -> Doubles:
        widths = np.diff(self.sizes[:count])
        weights = np.r_[widths, 0] + np.r_[0, widths] if count > 1 else np.ones(1)
        return np.bincount(self.point_of_size[:count], weights, len(self.points)).astype(np.float64)

    def areas(self, curves: Doubles, median: Doubles) -> Doubles:
        """Mean log2 enrichment of each curve: over its whole length, and over its top part.

        Points without a pair are passed over, and a curve with no other point has area 0.
        """
        enrichment = np.log2(curves / median)
        measured = ~np.isnan(enrichment)
        # einsum adds in one fixed order, so equal curves get equal areas wherever they stand.
        sums = np.einsum("dp,ap->da", np.where(measured, enrichment, 0), self._weights.T.copy())
        widths = measured @ self._weights
        areas: Doubles = np.divide(sums, widths, out=np.zeros_like(sums), where=widths > 0)
        return areas
