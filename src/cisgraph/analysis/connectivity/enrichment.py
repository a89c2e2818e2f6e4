"""The test of one trait in one network."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from cisgraph.analysis.connectivity.curve import Grid, mean_pair_products
from cisgraph.analysis.connectivity.kernels import Orders
from cisgraph.analysis.connectivity.nulls import MatchedNull, Null, PublishedNull
from cisgraph.analysis.connectivity.options import ConnectivityOptions
from cisgraph.analysis.connectivity.wiring import Wiring
from cisgraph.arrays import Doubles
from cisgraph.errors import InputError
from cisgraph.threads import ordered_map

FEWEST_GENES = 50
WIDENING_DRAWS = 256
MANY_TISSUES = 100
GROWTH = 0.25
LARGEST_BATCH = 1024
BAND_DRAWS = 4096  # the draws whose curves give the null's median and band
# Sparse networks give top sets with no path between any two genes. A floor, as a share of the
# mean over all pairs, keeps their logarithm finite and clear of rounding error.
FLOOR = 1e-3


class Untestable(InputError):
    """This trait and network leave nothing to test."""


@dataclass(frozen=True)
class Measurement:
    """`auc`, `z` and `p` each hold the whole curve's value, then the top part's."""

    genes: int
    draws: int
    auc: Doubles
    z: Doubles
    p: Doubles
    curve: dict[str, Doubles]


Outcome = Measurement | Untestable


@dataclass(frozen=True)
class Effort:
    """Draws go on from `fewest` until `exceedances` of them reach the observed value, or to `most`.

    p is then known to about 1 / sqrt(exceedances) of itself.
    """

    fewest: int
    exceedances: int
    most: int


def effort_for(tissues: int) -> Effort:
    """`most` lets one tissue alone reach a q of 0.01 or, among many, of 0.025."""
    if tissues <= MANY_TISSUES:
        return Effort(256, 50, 10_000)
    return Effort(64, 16, max(10_000, 40 * tissues))


def looks(fewest: int, most: int, growth: float) -> Iterator[range]:
    """The draws between one look at p and the next. Their number doubles, then grows by a share."""
    start, stop = 0, fewest
    while start < most:
        yield range(start, min(stop, most))
        start, stop = stop, stop + min(stop, max(WIDENING_DRAWS, int(growth * stop)))


class Ranking:
    """A trait's ranked genes in one network: the observed curve, and null curves on demand."""

    def __init__(self, wiring: Wiring, scores: Doubles, options: ConnectivityOptions) -> None:
        scored = ~np.isnan(scores)
        scores = scores[scored]
        self.genes = len(scores)
        if self.genes < FEWEST_GENES:
            raise Untestable(
                f"{self.genes} genes have a score, coordinates and a node, "
                f"and the test needs {FEWEST_GENES}"
            )
        if scores.min() == scores.max():
            raise Untestable("all genes have the same score")
        centrality = wiring.centrality(scored)
        self._floor = FLOOR * float(centrality.mean())
        if self._floor < 1e-12:
            raise Untestable("no short path joins any two of the ranked genes that lie apart")

        # Genome order must not break ties: the null would read it as a streak.
        shuffled = np.random.default_rng([options.seed, 0]).permutation(self.genes)
        ranking = shuffled[np.argsort(-scores[shuffled], kind="stable")]
        self.grid = Grid(scores[ranking], options.top_fraction)
        depth = int(self.grid.points[-1])
        self._wiring = wiring
        self._rows = np.flatnonzero(scored).astype(np.uint16)
        self._top = ranking[None, :depth].astype(np.uint16)
        self._centrality = np.maximum(centrality, self._floor)
        self._rescaled = options.null == "matched"
        self.observed: Doubles = self._curves(self._top)[0]

        self._null: Null
        if options.null == "published":
            self._null = PublishedNull(centrality, ranking, depth, options.seed)
        else:
            genes = wiring.genes[scored]
            lengths = (genes["end"] - genes["start"]).to_numpy()
            chromosomes = pd.factorize(genes["chromosome"])[0]
            self._null = MatchedNull(centrality, lengths, chromosomes, ranking, depth, options.seed)

    def _curves(self, positions: Orders) -> Doubles:
        curves = self._wiring.curves(self._rows.take(positions), self.grid.points)
        if self._rescaled:
            # To first order K is the product of two centralities. The draws match that product
            # only roughly, so each curve is scaled to the observed one.
            both = np.concatenate([self._top, positions])
            products = mean_pair_products(self._centrality, both, self.grid.points)
            curves *= products[0] / products[1:]
        return np.maximum(curves, self._floor, out=curves)

    def null_curves(self, draws: range, threads: int) -> Iterator[Doubles]:
        return self._in_batches(self._null.draw, draws, threads)

    def _in_batches(
        self, draw: Callable[[int, int], Orders], draws: range, threads: int
    ) -> Iterator[Doubles]:
        size = min(LARGEST_BATCH, -(-len(draws) // threads))
        return ordered_map(
            lambda first: self._curves(draw(first, min(size, draws.stop - first))),
            draws[::size],
            threads,
        )

    def undealt_areas(self, draws: range, median: Doubles, threads: int) -> Doubles | None:
        """The areas of these draws before they are dealt, if the null deals."""
        if not isinstance(self._null, MatchedNull):
            return None
        moved = self._in_batches(partial(self._null.draw, dealt=False), draws, threads)
        return self.grid.areas(np.concatenate([*moved]), median)


def _widening(areas: Doubles, undealt: list[Doubles]) -> Doubles:
    """How much wider the areas spread before they are dealt, if at all.

    Dealing fixes the null's centre, but it breaks up streaks and so narrows the null.
    """
    spread = areas.std(axis=0)
    whole = np.concatenate(undealt).std(axis=0) if undealt else spread
    return np.asarray(np.divide(whole, spread, out=np.ones(2), where=spread > 1e-6).clip(1))


def _quantiles(curves: Doubles, shares: list[float]) -> Doubles:
    """Quantiles at each point, among the curves that have a pair there."""
    ordered = np.sort(curves.T, axis=1)
    last = np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0)
    places = np.round(np.outer(shares, last)).astype(np.intp)
    quantiles: Doubles = ordered[np.arange(len(ordered)), places]
    return quantiles


def measure_enrichment(
    wiring: Wiring, scores: Doubles, options: ConnectivityOptions, effort: Effort, threads: int = 1
) -> Measurement:
    """Test scores (higher is stronger; one for each of the wiring's genes, or NaN).

    Unless the options fix their number, draws stop once enough of them reach the observed
    statistic (Besag and Clifford 1991), or at the most that `effort` allows.
    """
    ranking = Ranking(wiring, scores, options)
    band_curves: list[Doubles] = []
    null_areas: list[Doubles] = []
    undealt: list[Doubles] = []
    fixed = options.permutations
    plan = (WIDENING_DRAWS, fixed, 1) if fixed else (effort.fewest, effort.most, GROWTH)
    for draws in looks(*plan):
        batches = ranking.null_curves(draws, threads)
        if draws.stop <= BAND_DRAWS:
            band_curves.append(np.concatenate(list(batches)))
            batches = iter(band_curves[-1:])
        if draws.start == 0:
            # The median shifts every area alike, so a rough one serves for z and p.
            (rough_median,) = _quantiles(band_curves[0], [0.5])
            (observed,) = ranking.grid.areas(ranking.observed[None], rough_median)
        null_areas += [ranking.grid.areas(batch, rough_median) for batch in batches]
        null = np.concatenate(null_areas)
        if draws.stop <= WIDENING_DRAWS:
            if (moved := ranking.undealt_areas(draws, rough_median, threads)) is not None:
                undealt.append(moved)
            centre, widening = null.mean(axis=0), _widening(null, undealt)
        null += (null - centre) * (widening - 1)
        exceedances = (null >= observed - 1e-6).sum(axis=0)  # rounding must not split a tie
        if not fixed and exceedances.min() >= effort.exceedances:
            break

    spread = null.std(axis=0, ddof=1)
    low, median, high = _quantiles(np.concatenate(band_curves), [0.025, 0.5, 0.975])
    by_point = {
        "genes": ranking.grid.points.astype(np.float64),
        "observed": ranking.observed,
        "median": median,
        "low": low,
        "high": high,
    }
    return Measurement(
        genes=ranking.genes,
        draws=len(null),
        auc=ranking.grid.areas(ranking.observed[None], median)[0],
        z=np.divide(observed - null.mean(axis=0), spread, out=np.zeros(2), where=spread > 1e-6),
        p=(1 + exceedances) / (1 + len(null)),
        curve={"k": ranking.grid.sizes.astype(np.float64)}
        | {name: values[ranking.grid.point_of_size] for name, values in by_point.items()},
    )
