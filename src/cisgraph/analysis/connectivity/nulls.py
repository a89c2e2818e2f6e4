"""Null rankings: the observed ranks, dealt out again to genes of the same stratum.

Genes are numbered by their position in genome order. A *ranking* lists positions, best first.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cisgraph.analysis.compiled import compiled
from cisgraph.analysis.connectivity.kernels import Doubles, Orders
from cisgraph.network import Indices

PUBLISHED_BINS = 100
SMALLEST_PUBLISHED_BIN = 3
LENGTH_STRATA = 20
CENTRALITY_STRATA = 20
SMALLEST_MATCHED_STRATUM = 20


class Null(Protocol):
    def draw(self, first: int, count: int) -> Orders:
        """The top positions of these draws. A draw depends only on its number and the seed."""


def _uniforms(seed: int, first: int, count: int, per_draw: int) -> Doubles:
    stream = np.random.PCG64([seed, 1]).advance(first * per_draw)
    return np.random.Generator(stream).random((count, per_draw))


def equal_bins(values: NDArray[np.number], bins: int, within: Indices | None = None) -> Indices:
    """Cut by value into bins of equal size; or cut each bin of `within` so."""
    groups = np.zeros(len(values), np.intp) if within is None else within
    order = np.lexsort((values, groups))
    sizes = np.bincount(groups)
    place = np.empty(len(values), np.intp)
    place[order] = np.arange(len(values)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    cut: Indices = groups * bins + place * bins // sizes[groups]
    return cut


class _Strata:
    def __init__(self, stratum_of: Indices, ranking: Indices, depth: int, seed: int) -> None:
        self.stratum_of = stratum_of.astype(np.uint16)
        self.ranking = ranking.astype(np.uint16)
        self.starts = np.r_[0, np.cumsum(np.bincount(stratum_of))].astype(np.uint16)
        self._depth = depth
        self._seed = seed


class PublishedNull(_Strata):
    """The paper's null: gene labels are shuffled within bins of centrality."""

    def __init__(self, centrality: Doubles, ranking: Indices, depth: int, seed: int) -> None:
        bins = min(PUBLISHED_BINS, len(ranking) // SMALLEST_PUBLISHED_BIN)
        super().__init__(equal_bins(-centrality, bins), ranking, depth, seed)
        self._members = np.argsort(self.stratum_of, kind="stable").astype(np.uint16)

    def draw(self, first: int, count: int) -> Orders:
        uniforms = _uniforms(self._seed, first, count, self._depth)
        return _shuffle(self._members, self.starts, self.stratum_of[self.ranking], uniforms)


class MatchedNull(_Strata):
    """Keeps what gene length, centrality and streaks along the genome do to the scores.

    A draw moves the scores along the genome in whole runs. Within each stratum of length and
    centrality, the observed ranks then go to the genes in the order of the moved scores.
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
        room = len(ranking) / SMALLEST_MATCHED_STRATUM / (LENGTH_STRATA * CENTRALITY_STRATA)
        shrink = min(1.0, room**0.5)
        by_length = equal_bins(lengths, max(1, round(LENGTH_STRATA * shrink)))
        strata = equal_bins(centrality, max(1, round(CENTRALITY_STRATA * shrink)), by_length)
        super().__init__(strata, ranking, depth, seed)
        self._ranks = np.argsort(self.stratum_of[self.ranking], kind="stable").astype(np.uint16)
        self._bounds = np.r_[0, np.flatnonzero(np.diff(chromosomes)) + 1, len(chromosomes)]

    def draw(self, first: int, count: int) -> Orders:
        chromosomes = len(self._bounds) - 1
        uniforms = _uniforms(self._seed, first, count, 3 * chromosomes)
        place, turn, flip = np.hsplit(uniforms, 3)
        return _deal(
            self.ranking,
            self.stratum_of,
            self.starts,
            self._ranks,
            self._depth,
            self._bounds,
            np.argsort(place, axis=1),
            (turn * np.diff(self._bounds)).astype(np.intp),
            flip < 0.5,
        )


@compiled
def _shuffle(members: Orders, starts: Orders, stratum_at: Orders, uniforms: Doubles) -> Orders:
    """Fisher and Yates's shuffle in each stratum, taken only as far as the top ranks need."""
    orders = np.empty(uniforms.shape, np.uint16)
    for draw in range(len(uniforms)):
        pool = members.copy()
        unused = starts.copy()
        for rank, uniform in enumerate(uniforms[draw]):
            stratum = stratum_at[rank]
            first = unused[stratum]
            pick = first + int(uniform * (starts[stratum + 1] - first))
            orders[draw, rank] = pool[pick]
            pool[pick] = pool[first]
            unused[stratum] += 1
    return orders


@compiled
def _deal(
    ranking: Orders,
    stratum_of: Orders,
    starts: Orders,
    ranks: Orders,
    depth: int,
    bounds: Indices,
    sequences: Indices,
    turns: Indices,
    flips: NDArray[np.bool_],
) -> Orders:
    orders = np.empty((len(sequences), depth), np.uint16)
    lands_on = np.empty(len(ranking), np.uint16)
    dealt = np.empty(len(ranking), np.uint16)
    for draw, sequence in enumerate(sequences):
        # Each chromosome's scores are rotated, perhaps reversed, and laid after the one before.
        laid = 0
        for chromosome in sequence:
            scores = lands_on[bounds[chromosome] : bounds[chromosome + 1]]
            size, turn = len(scores), turns[draw, chromosome]
            direction = -1 if flips[draw, chromosome] else 1
            for score in range(size):
                offset = turn + direction * score
                scores[score] = laid + offset + size * ((offset < 0) - (offset >= size))
            laid += size
        unused = starts.copy()
        missing = depth
        for source in ranking:
            gene = lands_on[source]
            stratum = stratum_of[gene]
            rank = ranks[unused[stratum]]
            unused[stratum] += 1
            dealt[rank] = gene
            missing -= rank < depth
            if missing == 0:
                break
        for rank in range(depth):
            orders[draw, rank] = dealt[rank]
    return orders
