"""All loci at once, with the weights, intercepts and effect variances sampled.

Each iteration moves every locus's causal set given the parameters, and then the parameters by
Hamiltonian Monte Carlo given the sets. So the draws follow the joint posterior.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import block_diag
from scipy.special import expit, logit

from cisgraph.analysis.finemap.factors import Sets, variance_prior
from cisgraph.analysis.finemap.locus import Model
from cisgraph.analysis.finemap.options import FinemapOptions
from cisgraph.analysis.finemap.posterior import CHAINS, Posterior, pooled, started_chains
from cisgraph.analysis.finemap.shotgun import Chain
from cisgraph.arrays import Doubles
from cisgraph.progress import bar
from cisgraph.workers import spread

LEAPS, WARM_UP_SHARE, ACCEPTANCE = 4, 0.2, 0.8
FEWEST_SWEEPS, MOST_SWEEPS = 2, 40
# With more spread, a locus with two signals is expected to hide others, which inflates small PIPs.
INTERCEPT_SPREAD = 0.5
# The log density of each independent block, and its gradient.
Density = Callable[[Doubles], tuple[Doubles, Doubles]]
DRAWS = ["parameter", "name", "mean", "low", "high", "r_hat", "effective_draws"]


@dataclass(frozen=True, eq=False)
class Prior:
    """The normal prior of the weights of the loci's annotations."""

    mean: Doubles
    covariance: Doubles


def leap(
    position: Doubles, density: Density, step: Doubles | float, rng: np.random.Generator
) -> tuple[Doubles, Doubles]:
    """One move of each row, at unit mass. Returns the new rows, and the chances of acceptance."""
    momentum = rng.standard_normal(position.shape)
    value, gradient = density(position)
    before, point = value - np.square(momentum).sum(axis=1) / 2, position
    step = step * rng.uniform(0.7, 1.3)
    for _ in range(LEAPS):
        momentum = momentum + step / 2 * gradient
        point = point + step * momentum
        value, gradient = density(point)
        momentum = momentum + step / 2 * gradient
    chances = np.exp(np.minimum(0, value - np.square(momentum).sum(axis=1) / 2 - before))
    return np.where((rng.random(len(chances)) < chances)[:, None], point, position), chances


class _Weights:
    """The weights and then the intercepts, which is a logistic regression on the causal sets.

    As in `Model.log_odds`, weights move the odds within a locus and leave their sum alone.
    Otherwise the intercepts' prior would pull on the weights, the more the more loci there are.
    """

    def __init__(self, models: Sequence[Model], prior: Prior) -> None:
        blocks, counts, self.patterns, first = [], [], [], 0
        for model in models:  # variants with the same annotations share a row
            rows, inverse = np.unique(
                model.annotations.to_numpy(np.float64), axis=0, return_inverse=True
            )
            blocks.append(sparse.csr_array(rows))
            counts.append(np.bincount(inverse.ravel(), model.usable))
            self.patterns.append(first + inverse.ravel())
            first += len(rows)
        self._loci = np.repeat(np.arange(len(models)), [len(it) for it in counts])
        self._starts = np.searchsorted(self._loci, np.arange(len(models)))
        self._design, self._counts = sparse.csr_array(sparse.vstack(blocks)), np.concatenate(counts)
        self._transposed, self._size = sparse.csr_array(self._design.T), len(prior.mean)
        with np.errstate(divide="ignore"):
            self._log_shares = np.log(self._counts / self._sums(self._counts)[self._loci])
        intercepts = [it.intercept() - INTERCEPT_SPREAD**2 / 2 for it in models]
        self.centre = np.r_[prior.mean, intercepts]
        self._precision = np.eye(len(self.centre)) / INTERCEPT_SPREAD**2
        self._precision[: self._size, : self._size] = np.linalg.inv(prior.covariance)

    def _sums(self, values: Doubles) -> Doubles:
        return np.add.reduceat(values, self._starts)

    def odds(self, parameters: Doubles) -> tuple[Doubles, Doubles]:
        """Each row's log odds, and its share of its locus's odds."""
        offsets = self._design @ parameters[: self._size]
        offsets -= np.maximum.reduceat(offsets + self._log_shares, self._starts)[self._loci]
        shares = np.exp(offsets + self._log_shares)
        sums = self._sums(shares)
        intercepts = parameters[self._size :] - np.log(sums)
        return offsets + intercepts[self._loci], shares / sums[self._loci]

    def scale(self, parameters: Doubles) -> Doubles:
        """A matrix that takes standard normal coordinates to about the posterior's spread."""
        odds, shares = self.odds(parameters)
        spread = self._counts * expit(odds) * expit(-odds)
        design = self._design.toarray()
        design -= self._sums(shares[:, None] * design)[self._loci]
        information = self._precision + block_diag(
            design.T @ (spread[:, None] * design), np.diag(self._sums(spread))
        )
        return np.asarray(np.linalg.inv(np.linalg.cholesky(information)).T, np.float64)

    def density(self, sets: Sequence[Sets], origin: Doubles, scale: Doubles) -> Density:
        rows = np.concatenate(
            [own[it[it >= 0]] for own, it in zip(self.patterns, sets, strict=True)]
        )
        causal = np.bincount(rows, minlength=len(self._counts))

        def at(point: Doubles) -> tuple[Doubles, Doubles]:
            parameters = origin + scale @ point[0]
            odds, shares = self.odds(parameters)
            pull = self._precision @ (parameters - self.centre)
            value = causal @ odds - self._counts @ np.logaddexp(0, odds)
            value -= pull @ (parameters - self.centre) / 2
            excess = causal - self._counts * expit(odds)
            sums = self._sums(excess)
            gradient = np.r_[self._transposed @ (excess - shares * sums[self._loci]), sums] - pull
            return np.array([value]), (gradient @ scale)[None]

        return at


class _Variances:
    """log s of each study of each locus, as the logit of its place between the grid's ends."""

    def __init__(self, models: Sequence[Model]) -> None:
        self.owners = [
            (number, study)
            for number, model in enumerate(models)
            for study in range(len(model.evidence.z))
            if len(model.grid[0]) > 1
        ]
        self._models = models
        ends = np.log([models[number].grid[0][[0, -1]] for number, _ in self.owners]).reshape(-1, 2)
        self._low, self._width = ends[:, :1], ends[:, 1:] - ends[:, :1]

    def s(self, position: Doubles) -> Doubles:
        return np.asarray(np.exp(self._low + self._width * expit(position)))

    def start(self, chains: Sequence[Chain]) -> Doubles:
        logs = np.log([chains[number].s[study] for number, study in self.owners]).reshape(-1, 1)
        return np.asarray(logit(((logs - self._low) / self._width).clip(0.1, 0.9)))

    def density(self, sets: Sequence[Sets]) -> Density:
        size = len(sets[0])
        ld, z = np.zeros((len(self.owners), size, size)), np.zeros((len(self.owners), size))
        for row, (number, study) in enumerate(self.owners):
            members, evidence = sets[number][sets[number] >= 0], self._models[number].evidence
            ld[row, : len(members), : len(members)] = evidence.ld[study, members[:, None], members]
            z[row, : len(members)] = evidence.z[study, members]
        values, vectors = np.linalg.eigh(ld)
        values, squares = values.clip(0), np.einsum("li,lij->lj", z, vectors) ** 2

        def at(position: Doubles) -> tuple[Doubles, Doubles]:
            s, place = self.s(position), expit(position)
            spread, (prior, prior_slope) = 1 + s * values, variance_prior(np.log(s))
            value = (squares * s / spread - np.log(spread)).sum(axis=1, keepdims=True) / 2
            slope = (squares * s / spread**2 - s * values / spread).sum(axis=1, keepdims=True) / 2
            value += prior - np.logaddexp(0, position) - np.logaddexp(0, -position)
            slope = (slope + prior_slope) * self._width * place * (1 - place)
            return value[:, 0], slope + 1 - 2 * place

        return at


def sample(
    models: Sequence[Model],
    effort: Sequence[int],
    prior: Prior,
    options: FinemapOptions,
    threads: int,
) -> tuple[list[Posterior], pd.DataFrame]:
    """Each locus's posterior, and a summary of each parameter's draws.

    `effort` is the number of sweeps that each locus needed under a flat prior.
    """
    weights, variances = _Weights(models, prior), _Variances(models)
    rng, warm_up = np.random.default_rng(options.seed), int(WARM_UP_SHARE * options.iterations)
    odds = weights.odds(weights.centre)[0]
    started = [
        started_chains(
            it.evidence,
            np.where(it.usable, odds[own], -np.inf),
            it.order,
            options.max_causal,
            it.grid,
            rng,
        )
        for it, own in zip(models, weights.patterns, strict=True)
    ]
    sweeps = (np.array(effort) // (CHAINS * options.iterations) * 2).clip(
        FEWEST_SWEEPS, MOST_SWEEPS
    )
    barred, no_grid = [np.where(it.usable, 0, -np.inf) for it in models], np.empty(0)

    def run(
        task: tuple[Sequence[Chain], np.random.Generator],
    ) -> tuple[Doubles, list[list[Sets]], list[Doubles]]:
        chains, rng = task
        totals = [np.zeros(len(chain.order)) for chain in chains]
        scale, position = weights.scale(weights.centre), variances.start(chains)
        parameters = weights.centre + scale @ rng.standard_normal(len(scale))
        step, steps, draws = len(scale) ** -0.25, np.full(position.shape, 0.4), []
        kept: list[list[Sets]] = [[] for _ in chains]
        for iteration in range(-warm_up, options.iterations):
            odds = weights.odds(parameters)[0]
            for locus, chain in enumerate(chains):
                own = totals[locus] if iteration >= 0 else np.zeros(len(chain.order))
                log_odds = odds[weights.patterns[locus]] + barred[locus]
                drawn = chain.run(int(sweeps[locus]), log_odds, no_grid, no_grid, own)
                kept[locus] += [drawn] * (iteration >= 0)
            sets = [chain.members for chain in chains]
            density = weights.density(sets, parameters, scale)
            moved, chance = leap(np.zeros((1, len(scale))), density, step, rng)
            parameters = parameters + scale @ moved[0]
            position, chances = leap(position, variances.density(sets), steps, rng)
            for (locus, study), s in zip(
                variances.owners, variances.s(position)[:, 0], strict=True
            ):
                chains[locus].s[study] = s
            if iteration < 0:
                step = min(0.6, step * float(np.exp((chance[0] - ACCEPTANCE) / 4)))
                steps = (steps * np.exp((chances[:, None] - ACCEPTANCE) / 4)).clip(max=0.6)
                scale = weights.scale(parameters) if iteration == -warm_up // 2 else scale
            else:
                draws.append(np.r_[parameters, variances.s(position)[:, 0]])
            advance(1)
        return np.array(draws), kept, totals

    with bar("Sampling", CHAINS * (warm_up + options.iterations)) as advance:
        tasks = zip(zip(*started, strict=True), rng.spawn(CHAINS), strict=True)
        draws, kept, totals = zip(*spread(run, tasks, threads), strict=True)
    posteriors = [
        pooled(np.array(own), [it for chain in kept for it in chain[locus]])
        for locus, own in enumerate(zip(*totals, strict=True))
    ]
    names = [
        *(("weight", name) for name in models[0].annotations),
        *(("intercept", model.name) for model in models),
        *(("variance", models[number].name) for number, _ in variances.owners),
    ]
    return posteriors, pd.DataFrame(names, columns=DRAWS[:2]).join(summarise(np.array(draws)))


def summarise(draws: Doubles) -> pd.DataFrame:
    """From chains by iterations by parameters: 95% intervals, split R-hat and effective draws."""
    length = draws.shape[1] // 2
    halves = np.concatenate([draws[:, :length], draws[:, -length:]])
    centred = halves - halves.mean(axis=1, keepdims=True)
    power = np.abs(np.fft.rfft(centred, 2 * length, axis=1)) ** 2
    covariances = np.fft.irfft(power, axis=1)[:, : length // 2 * 2].mean(axis=0) / length
    within = covariances[0].clip(1e-300)
    whole = within + halves.mean(axis=1).var(axis=0, ddof=1)
    correlations = 1 - (within - covariances) / whole
    pairs = correlations[::2] + correlations[1::2]  # summed while they stay positive (Geyer 1992)
    time = 2 * (pairs * np.minimum.accumulate(pairs > 0)).sum(axis=0) - 1
    low, high = np.quantile(draws, [0.025, 0.975], axis=(0, 1))
    columns = draws.mean(axis=(0, 1)), low, high, np.sqrt(whole / within)
    effective = (len(halves) * length / time.clip(1)).round()
    return pd.DataFrame(dict(zip(DRAWS[2:], [*columns, effective], strict=True)))
