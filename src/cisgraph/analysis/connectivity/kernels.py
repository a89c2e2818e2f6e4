"""The random-walk kernel K = (I + D^-1/2 W D^-1/2)^4, in two forms that answer the same questions.

Both hold K only among the genes that can be ranked. An *order* lists the top genes of one
ranking, and a *point* is a number of top genes.
"""

from math import isqrt
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cisgraph.analysis.compiled import compiled
from cisgraph.analysis.lanes import (
    CACHE_LINE,
    LANES,
    add_row,
    new_sum,
    prefetch,
    squared_length,
    zero_blocks,
)
from cisgraph.analysis.sparse_rows import SparseRows
from cisgraph.arrays import Doubles, Indices, Singles
from cisgraph.network import Network
from cisgraph.threads import ordered_map

type Matrix = "sparse.csr_array[np.float64, tuple[int, int]]"
Orders = NDArray[np.uint16]

STEPS = 4
GENES_PER_SLAB = 4096
GENES_PER_LINE = CACHE_LINE // 2
AHEAD = 3  # draws whose genes are on their way into the cache


class Kernel(Protocol):
    def entries(self, rows: Indices, columns: Indices) -> Singles:
        """K[rows[i], columns[i]], for different genes."""

    def sums_to(self, chosen: NDArray[np.bool_]) -> Doubles:
        """Each gene's sum of K to the chosen genes other than itself."""

    def pair_sums(self, orders: Orders, points: Indices) -> Doubles:
        """For each order and point, the sum of K over the pairs among that many top genes."""


def normalised_adjacency(network: Network) -> Matrix:
    """D^-1/2 W D^-1/2, where W has each pair's higher weight and no self-loops."""
    weights = sparse.csr_array(network.matrix.maximum(network.matrix.T))
    rows = np.repeat(np.arange(weights.shape[0], dtype=np.int32), np.diff(weights.indptr))
    weights.data[rows == weights.indices] = 0
    degrees: Doubles = weights.sum(axis=1)
    scale = 1 / np.sqrt(np.where(degrees > 0, degrees, 1))
    weights.data *= scale[rows] * scale[weights.indices]
    return weights


class FactoredKernel:
    """K as dot products of one short row per gene, for genes that regulate nothing.

    With A the regulator-regulator block and B the regulator-other block of the normalised
    weights, K between different non-regulators is B'MB, where M = 6I + 4A + A² + BB'.
    """

    def __init__(self, adjacency: Matrix, is_regulator: NDArray[np.bool_], nodes: Indices) -> None:
        to_regulators = adjacency[np.flatnonzero(is_regulator)].T.tocsr().astype(np.float32)
        among = to_regulators[np.flatnonzero(is_regulator)].toarray().astype(np.float64)
        middle = 6 * np.eye(len(among)) + 4 * among + among @ among.T
        others = np.flatnonzero(~is_regulator)
        for start in range(0, len(others), GENES_PER_SLAB):
            slab = to_regulators[others[start : start + GENES_PER_SLAB]].toarray()
            middle += slab.T @ slab

        count = -(-len(among) // LANES)
        root = np.zeros((len(among), count * LANES), np.float32)
        root[:, : len(among)] = np.linalg.cholesky(middle)
        ranked = SparseRows(to_regulators[nodes])
        self._blocks = zero_blocks(count, len(nodes))
        for block, columns in zip(self._blocks, np.hsplit(root, count), strict=True):
            ranked.multiply(np.ascontiguousarray(columns), block)
        self._to_self = np.einsum("bgl,bgl->bg", self._blocks, self._blocks).sum(0, np.float64)

    def entries(self, rows: Indices, columns: Indices) -> Singles:
        return _dot_products(self._blocks, rows, columns)

    def sums_to(self, chosen: NDArray[np.bool_]) -> Doubles:
        totals = chosen.astype(np.float32) @ self._blocks
        sums: Doubles = (self._blocks @ totals[:, :, None]).sum(0, np.float64)[:, 0]
        sums -= self._to_self * chosen
        return sums

    def pair_sums(self, orders: Orders, points: Indices) -> Doubles:
        return _factored_pair_sums(self._blocks, self._to_self, orders, points)


class DenseKernel:
    """K itself, in single precision, for any network."""

    def __init__(self, adjacency: Matrix, nodes: Indices, threads: int) -> None:
        self._size = adjacency.shape[0]
        self._step = SparseRows(adjacency + sparse.eye_array(self._size, format="csr"))
        self._nodes = nodes
        self._matrix = np.empty((len(nodes), len(nodes)), np.float32)
        list(ordered_map(self._fill_rows, range(0, len(nodes), LANES), threads))

    def _walk(self, blocks: Singles) -> Singles:
        """K times the first of two blocks; the second is scratch space."""
        for step in range(STEPS):
            self._step.multiply(blocks[step % 2], blocks[1 - step % 2])
        walked: Singles = blocks[STEPS % 2]
        return walked

    def _fill_rows(self, start: int) -> None:
        nodes = self._nodes[start : start + LANES]
        blocks = zero_blocks(2, self._size)
        blocks[0, nodes, np.arange(len(nodes))] = 1
        self._matrix[start : start + LANES] = self._walk(blocks)[self._nodes, : len(nodes)].T

    def entries(self, rows: Indices, columns: Indices) -> Singles:
        return self._matrix[rows, columns]

    def sums_to(self, chosen: NDArray[np.bool_]) -> Doubles:
        blocks = zero_blocks(2, self._size)
        blocks[0, self._nodes, 0] = chosen
        sums: Doubles = self._walk(blocks)[self._nodes, 0].astype(np.float64)
        sums -= self._matrix.diagonal() * chosen
        return sums

    def pair_sums(self, orders: Orders, points: Indices) -> Doubles:
        # Looking up all pairs costs length² / 2. One walk gives every gene's sum of K to the genes
        # before a cut, and leaves to look up only those between a gene and its nearest cut.
        length = orders.shape[1]
        walk_in_lookups = 1 + (self._step.size + 16 * self._size) // 2  # measured
        cuts = isqrt(length**2 // walk_in_lookups) // 2
        reach = -(-length // (2 * cuts + 1))
        to_earlier = _sums_from_nearest_cut(self._matrix, orders, reach)
        blocks = zero_blocks(2, self._size)
        for first in range(0, len(orders), LANES):
            nodes = self._nodes[orders[first : first + LANES]]
            lanes = np.arange(len(nodes))[:, None]
            for cut in range(2 * reach, length + reach, 2 * reach):
                blocks[0] = 0
                blocks[0, nodes[:, :cut], lanes] = 1
                near = slice(cut - reach, cut + reach)
                to_earlier[first : first + LANES, near] += self._walk(blocks)[nodes[:, near], lanes]
        between_points = np.add.reduceat(to_earlier, np.r_[0, points[:-1]], 1, np.float64)
        return np.cumsum(between_points, axis=1)


@compiled
def _dot_products(blocks: Singles, rows: Indices, columns: Indices) -> Singles:
    products = np.zeros(len(rows), np.float32)
    for block in blocks:
        for pair in range(len(rows)):
            product = np.float32(0)
            for lane in range(LANES):
                product += block[rows[pair], lane] * block[columns[pair], lane]
            products[pair] += product
    return products


@compiled
def _factored_pair_sums(
    blocks: Singles, to_self: Doubles, orders: Orders, points: Indices
) -> Doubles:
    """The sum over pairs of u_i · u_j is (|Σ u_i|² - Σ |u_i|²) / 2."""
    sums = np.zeros((len(orders), len(points)))
    for block in blocks:
        for draw, order in enumerate(orders):
            total = new_sum()
            start = np.uint64(0)  # unsigned, which spares numba's check for a negative index
            for point in range(len(points)):
                stop = np.uint64(points[point])
                for rank in range(start, stop):
                    add_row(total, block, order[rank], 1.0)
                sums[draw, point] += squared_length(total)
                start = stop
    for draw, order in enumerate(orders):
        own = 0.0
        for point in range(len(points)):
            for rank in range(points[point - 1] if point else 0, points[point]):
                own += to_self[order[rank]]
            sums[draw, point] = (sums[draw, point] - own) / 2
    return sums


@compiled
def _sums_from_nearest_cut(matrix: Singles, orders: Orders, reach: int) -> Singles:
    """What each ranked gene's sum of K to earlier genes adds to its sum to those before a cut.

    Cuts lie at rank 0 and then every 2 * reach ranks.
    """
    length = orders.shape[1]
    cut_near = (np.arange(length) + reach) // (2 * reach) * (2 * reach)
    ranks = np.zeros((len(matrix), len(orders)), np.uint16)
    for draw, order in enumerate(orders):
        for rank, gene in enumerate(order):
            ranks[gene, draw] = rank
    sums = np.zeros(orders.shape, np.float32)
    draws = np.zeros(len(orders) + AHEAD + 1, np.uint32)
    # Gene by gene, so that one row of K stays in cache while it serves every draw.
    for gene, row in enumerate(matrix):
        found = 0
        for draw in range(len(orders)):  # those that rank the gene, without a branch
            draws[found] = draw
            found += ranks[gene, draw] > 0
        for place in range(found):
            draw = draws[place + AHEAD]
            rank = ranks[gene, draw]
            cut = cut_near[rank]
            for start in range(min(rank, cut), max(rank, cut) + GENES_PER_LINE, GENES_PER_LINE):
                prefetch(orders, draw * length + start)
            prefetch(sums, draw * length + rank)

            draw = draws[place]
            rank = ranks[gene, draw]
            cut = cut_near[rank]
            between = orders[draw, min(rank, cut) : max(rank, cut)]
            # Four sums, so that no addition waits for the one before.
            a = b = c = d = np.float32(0)
            for four in range(len(between) // 4):
                a += row[between[4 * four]]
                b += row[between[4 * four + 1]]
                c += row[between[4 * four + 2]]
                d += row[between[4 * four + 3]]
            for other in between[len(between) // 4 * 4 :]:
                a += row[other]
            sums[draw, rank] = a + b + c + d if cut <= rank else -(a + b + c + d)
    return sums
