"""Null rankings: the observed ranks, dealt out again to genes of the same bin.

Genes are numbered by their position in genome order. A *ranking* lists positions, best first.
"""

from math import prod
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cisgraph.analysis.compiled import compiled
from cisgraph.analysis.connectivity.kernels import Orders
from cisgraph.arrays import Doubles, Indices

CENTRALITY_BINS = 100
LENGTH_STRATA, CENTRALITY_BINS_IN_STRATUM = 20, 10
SMALLEST_PUBLISHED_BIN = 3
SMALLEST_MATCHED_BIN = 20  # smaller bins would break up the streaks


class Null(Protocol):
    def draw(self, first: int, count: int) -> Orders:
        """The top positions of these draws. A draw depends only on its number and the seed."""


def _uniforms(seed: int, first: int, count: int, per_draw: int) -> Doubles:
    stream = np.random.PCG64([seed, 1]).advance(first * per_draw)
    return np.random.Generator(stream).random((count, per_draw))


class Bins:
    """Genes cut by one value into bins of equal size, and each bin cut again by the next value.

    Each cut is `(values, number of bins)`. All get fewer bins if one would hold under `smallest`.
    """

    def __init__(self, *cuts: tuple[NDArray[np.number], int], smallest: int) -> None:
        genes = len(cuts[0][0])
        shrink = min(1, genes / smallest / prod(most for _, most in cuts)) ** (1 / len(cuts))
        of_gene = np.zeros(genes, np.intp)
        for values, most in cuts:
            count = max(1, int(most * shrink + 1e-9))
            members = np.lexsort((values, of_gene))
            sizes, bins = np.bincount(of_gene), of_gene[members]
            places = np.arange(genes) - (np.cumsum(sizes) - sizes)[bins]
            of_gene[members] = bins * count + places * count // sizes[bins]
        self.members = members.astype(np.uint16)
        self.of_gene = of_gene.astype(np.uint16)
        self.starts = np.r_[0, np.cumsum(np.bincount(of_gene))].astype(np.uint16)

    def ranks(self, ranking: Indices) -> Orders:
        """The ranks that each bin holds, bin after bin, best first."""
        return np.argsort(self.of_gene[ranking], kind="stable").astype(np.uint16)


class PublishedNull:
    """The paper's null: gene labels are shuffled within bins of centrality."""

    def __init__(self, centrality: Doubles, ranking: Indices, depth: int, seed: int) -> None:
        self._bins = Bins((-centrality, CENTRALITY_BINS), smallest=SMALLEST_PUBLISHED_BIN)
        self._bin_at_rank = self._bins.of_gene[ranking[:depth]]
        self._seed = seed

    def draw(self, first: int, count: int) -> Orders:
        uniforms = _uniforms(self._seed, first, count, len(self._bin_at_rank))
        return _shuffle(self._bins.members, self._bins.starts, self._bin_at_rank, uniforms)


class MatchedNull:
    """Keeps what centrality, gene length and streaks along the genome do to the scores.

    A draw moves the scores along the genome in whole runs. Then each bin's observed ranks are
    dealt to its genes in the order of the moved scores: first in fine bins of centrality, then in
    strata of length crossed with coarse ones. Crossed bins alone leave a trend with centrality
    inside each, and the kernel is so sensitive to it that most such data sets are rejected.
    """

    def __init__(
        self,
        centrality: Doubles,
        lengths: Indices,
        chromosomes: Indices,
        ranking: Indices,
        depth: int,
        seed: int,
    ) -> None:
        fine = [(-centrality, CENTRALITY_BINS)]
        crossed = [(lengths, LENGTH_STRATA), (-centrality, CENTRALITY_BINS_IN_STRATUM)]
        turns = [Bins(*cuts, smallest=SMALLEST_MATCHED_BIN) for cuts in (fine, crossed)]
        self._deals = [(bins.of_gene, bins.starts, bins.ranks(ranking)) for bins in turns]
        self._ranking = ranking.astype(np.uint16)
        self._bounds = np.r_[0, np.flatnonzero(np.diff(chromosomes)) + 1, len(chromosomes)]
        self._depth = depth
        self._seed = seed

    def draw(self, first: int, count: int, *, dealt: bool = True) -> Orders:
        uniforms = _uniforms(self._seed, first, count, 3 * (len(self._bounds) - 1))
        place, turn, flip = np.hsplit(uniforms, 3)
        turns = (turn * np.diff(self._bounds)).astype(np.intp)
        rankings = _move(self._ranking, self._bounds, np.argsort(place, axis=1), turns, flip < 0.5)
        for deal in self._deals if dealt else ():
            _deal(rankings, *deal)
        return np.ascontiguousarray(rankings[:, : self._depth])


@compiled
def _shuffle(members: Orders, starts: Orders, bin_at_rank: Orders, uniforms: Doubles) -> Orders:
    """Fisher and Yates's shuffle in each bin, taken only as far as the top ranks need."""
    orders = np.empty(uniforms.shape, np.uint16)
    for draw in range(len(uniforms)):
        pool = members.copy()
        unused = starts.copy()
        for rank, uniform in enumerate(uniforms[draw]):
            chosen = bin_at_rank[rank]
            first = unused[chosen]
            pick = first + int(uniform * (starts[chosen + 1] - first))
            orders[draw, rank] = pool[pick]
            pool[pick] = pool[first]
            unused[chosen] += 1
    return orders


@compiled
def _move(
    ranking: Orders, bounds: Indices, sequences: Indices, turns: Indices, flips: NDArray[np.bool_]
) -> Orders:
    """Rotate each chromosome's scores, perhaps reverse them, and lay them end to end."""
    rankings = np.empty((len(sequences), len(ranking)), np.uint16)
    lands_on = np.empty(len(ranking), np.uint16)
    for draw, sequence in enumerate(sequences):
        laid = 0
        for chromosome in sequence:
            scores = lands_on[bounds[chromosome] : bounds[chromosome + 1]]
            size, turn = len(scores), turns[draw, chromosome]
            direction = -1 if flips[draw, chromosome] else 1
            for score in range(size):
                offset = turn + direction * score
                scores[score] = laid + offset + size * ((offset < 0) - (offset >= size))
            laid += size
        for rank in range(len(ranking)):
            rankings[draw, rank] = lands_on[ranking[rank]]
    return rankings


@compiled
def _deal(rankings: Orders, bin_of: Orders, starts: Orders, ranks: Orders) -> None:
    """Give each bin's genes, in their present order, the ranks that the bin should hold."""
    for dealt in rankings:
        unused = starts.copy()
        before = dealt.copy()
        for place in range(len(before)):
            gene = before[place]
            own = bin_of[gene]
            slot = unused[own]
            unused[own] = slot + 1
            dealt[ranks[slot]] = gene
