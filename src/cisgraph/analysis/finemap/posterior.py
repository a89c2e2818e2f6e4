"""A locus's posterior under fixed priors: enumeration, shotgun search or importance sampling."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cisgraph.analysis.finemap.factors import Evidence, Sets, given, log_posteriors
from cisgraph.analysis.finemap.locus import Model
from cisgraph.analysis.finemap.options import FinemapOptions
from cisgraph.analysis.finemap.shotgun import Chain
from cisgraph.analysis.intervals import runs
from cisgraph.arrays import Doubles
from cisgraph.errors import InputError

QUICK_SETS, MOST_SETS = 200_000, 30_000_000
CHAINS, WARM_UP, FIRST_SWEEPS, DOUBLINGS = 4, 25, 100, 6
PIP_ERROR = 0.01
IMPORTANCE_DRAWS, IMPORTANCE_ROUNDS = 100_000, 4


@dataclass(frozen=True, eq=False)
class Posterior:
    """`sets` have these `weights`. `error` is the largest standard error of a PIP."""

    pip: Doubles
    sets: Sets
    weights: Doubles
    method: str
    error: float


def posterior(model: Model, log_odds: Doubles, options: FinemapOptions) -> Posterior:
    evidence, order, grid = model.evidence, model.order, model.grid
    rng = np.random.default_rng(options.seed)
    usable = order[log_odds[order] > -np.inf]
    count = sum(math.comb(len(usable), size) for size in range(options.max_causal + 1))
    if options.method == "enumerate" or (options.method == "auto" and count <= QUICK_SETS):
        if count > MOST_SETS:
            raise InputError(
                f"{len(usable):,} variants give over {MOST_SETS:,} sets, too many to enumerate; "
                "lower --max-causal, or use the shotgun search"
            )
        sets = _all_sets(usable, options.max_causal)
        return _weighted(
            sets, log_posteriors(evidence, sets, log_odds, *grid), len(order), "enumerate"
        )
    if options.method == "importance":
        return _importance(evidence, log_odds, order, options.max_causal, grid, rng)
    return _shotgun(evidence, log_odds, order, options.max_causal, grid, rng)


def _all_sets(variants: Sets, most: int) -> Sets:
    levels = [np.full((1, most), -1, np.int32)]
    for size in range(most):
        last = levels[-1][:, size - 1] if size else np.array([-1])
        rows, added = runs(last + 1, np.full(len(last), len(variants)))
        levels.append(levels[-1][rows])
        levels[-1][:, size] = added
    sets: Sets = np.append(variants, -1).astype(np.int32)[np.concatenate(levels)]
    return sets


def _weighted(
    sets: Sets, log_weights: Doubles, count: int, method: str, missed: Doubles | float = 0.0
) -> Posterior:
    """`missed` is each set's chance of not being among these."""
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()
    pip = np.sum([np.bincount(place + 1, weights, count + 1)[1:] for place in sets.T], axis=0)
    error = math.sqrt(weights @ (weights * missed))
    kept = weights > 1e-12
    return Posterior(pip.clip(0, 1), sets[kept], weights[kept], method, error)


def _importance(
    evidence: Evidence,
    log_odds: Doubles,
    order: Sets,
    most: int,
    grid: tuple[Doubles, Doubles],
    rng: np.random.Generator,
) -> Posterior:
    """Each variant is drawn on its own: first by the paper's proposal, then by the PIPs so far.

    A distinct set counts once, over its chance of being drawn at all.
    """
    usable = log_odds > -np.inf
    first = pip = given(evidence, order[:0], log_odds)[0]
    for _ in range(IMPORTANCE_ROUNDS):
        spread = np.sqrt(pip) + np.sqrt(first)
        chances = (0.6 * pip + (0.5 * spread / spread.sum() + 0.5 / usable.sum()) * usable).clip(
            max=0.7
        )
        sets = _distinct_draws(chances, order, most, rng)
        odds = np.append(np.log(chances.clip(1e-300) / (1 - chances)), 0)
        once = np.exp(odds[sets].sum(axis=1) + np.log1p(-chances).sum())
        at_all = -np.expm1(IMPORTANCE_DRAWS * np.log1p(-once))
        log_weights = log_posteriors(evidence, sets, log_odds, *grid) - np.log(at_all)
        found = _weighted(sets, log_weights, len(order), "importance", 1 - at_all)
        pip = (found.pip + pip) / 2
    return found


def _distinct_draws(chances: Doubles, order: Sets, most: int, rng: np.random.Generator) -> Sets:
    """Without those of over `most` variants, which the model rules out."""
    counts = rng.binomial(IMPORTANCE_DRAWS, chances[order])
    draws = np.concatenate([rng.choice(IMPORTANCE_DRAWS, it, replace=False) for it in counts])
    by_draw, sizes = (
        np.argsort(draws, kind="stable"),
        np.bincount(draws, minlength=IMPORTANCE_DRAWS),
    )
    draws, variants = draws[by_draw], np.repeat(order, counts)[by_draw]
    places = np.arange(len(draws)) - (np.cumsum(sizes) - sizes)[draws]
    sets = np.full((IMPORTANCE_DRAWS, most), -1, np.int32)
    sets[draws[places < most], places[places < most]] = variants[places < most]
    return pd.DataFrame(sets[sizes <= most]).drop_duplicates().to_numpy().copy(order="C")


def started_chains(
    evidence: Evidence,
    log_odds: Doubles,
    order: Sets,
    most: int,
    grid: tuple[Doubles, Doubles],
    rng: np.random.Generator,
) -> list[Chain]:
    """Chains past their warm-up, from which they also learn what to offer in steps of two."""
    usable, totals = log_odds > -np.inf, np.zeros(len(order))
    strength = np.square(evidence.z).sum(axis=0) * usable + 1e-3 * usable
    start = np.searchsorted(grid[0], np.square(evidence.z).max(axis=1).clip(50)).clip(
        max=len(grid[0]) - 1
    )
    chains = [
        Chain(
            evidence,
            order,
            np.full(most, -1, np.int32),
            grid[0][start],
            strength / strength.sum(),
            own,
        )
        for own in rng.spawn(CHAINS)
    ]
    for chain in chains:
        chain.run(WARM_UP, log_odds, *grid, totals)
    learnt = np.sqrt(totals)
    for chain in chains:
        chain.offers = 0.7 * learnt / max(learnt.sum(), 1e-300) + 0.3 * chain.offers
        chain.offers /= chain.offers.sum()
    return chains


def pooled(totals: Doubles, sets: list[Sets]) -> Posterior:
    """From each chain's totals, and the sets of all."""
    drawn = np.concatenate(sets)
    pips = totals * len(totals) / len(drawn)
    error = float(pips.std(axis=0, ddof=1).max()) / math.sqrt(len(pips))
    weights = np.full(len(drawn), 1 / len(drawn))
    return Posterior(pips.mean(axis=0).clip(0, 1), drawn, weights, "shotgun", error)


def _shotgun(
    evidence: Evidence,
    log_odds: Doubles,
    order: Sets,
    most: int,
    grid: tuple[Doubles, Doubles],
    rng: np.random.Generator,
) -> Posterior:
    """The sweeps double until the chains agree. A small locus is cheap, and gets more."""
    chains = started_chains(evidence, log_odds, order, most, grid, rng)
    totals, sets = np.zeros((CHAINS, len(order))), []
    sweeps = FIRST_SWEEPS * max(1, (150 // len(order)) ** 2)
    for doubling in range(DOUBLINGS + 1):
        for chain, own in zip(chains, totals, strict=True):
            sets.append(chain.run(min(sweeps, 5_000) << max(0, doubling - 1), log_odds, *grid, own))
        if (found := pooled(totals, sets)).error < PIP_ERROR:
            break
    return found
