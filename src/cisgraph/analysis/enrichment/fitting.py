"""The mode of the penalised likelihood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from cisgraph.analysis.enrichment.mixture import Mixture, Terms
from cisgraph.arrays import Doubles
from cisgraph.errors import InputError

PRIOR_INTERCEPT = float(logit(0.001))
# As alpha nears 1, the two classes become one and the weights are not identified.
LEAST_ALPHA, MOST_ALPHA = 1e-4, 0.5
MOST_STEPS, LONGEST_STEP = 200, 1.5
SMOOTHING = 1e-5  # rounds the tip of the group penalty


@dataclass(frozen=True, eq=False)
class Fit:
    """`parameters` are the intercept, the weights of `names`, and alpha.

    `information` is theirs with the penalty's curvature, but without alpha's if it is at a bound.
    """

    names: list[str]
    parameters: Doubles
    value: float
    information: Doubles

    @property
    def weights(self) -> pd.Series[float]:
        return pd.Series(self.parameters[1:-1], self.names, float)

    @property
    def covariance(self) -> Doubles:
        return np.linalg.inv(self.information).astype(np.float64)


class Penalty:
    """A standard normal prior on each weight, but the Euclidean norm for those of each group."""

    def __init__(self, names: list[str], groups: Sequence[Sequence[str]] = ()) -> None:
        place = {name: number for number, name in enumerate(names, 1)}
        self._groups = [np.array([place[name] for name in group]) for group in groups]
        self._precision = np.r_[np.ones(len(names) + 1), 0]
        for group in self._groups:
            self._precision[group] = 0
        self._centre = np.r_[PRIOR_INTERCEPT, np.zeros(len(names) + 1)]

    def added(self, data: Terms, parameters: Doubles) -> Terms:
        pull = self._precision * (parameters - self._centre)
        value, curvature = pull @ (parameters - self._centre) / 2, np.diag(self._precision)
        for group in self._groups:
            own = parameters[group]
            norm = np.hypot(np.linalg.norm(own), SMOOTHING)
            value, pull[group] = value + norm - SMOOTHING, own / norm
            # Near 0, a bound on the curvature keeps a step from jumping across the tip.
            along = np.outer(own, own) / norm**2 * (norm > 0.01)
            curvature[np.ix_(group, group)] = (np.eye(len(group)) - along) / norm
        if not len(data.gradient):
            return Terms(data.value - value, data.gradient, data.information)
        return Terms(data.value - value, data.gradient - pull, data.information + curvature)


def maximise(
    mixture: Mixture,
    groups: Sequence[Sequence[str]] = (),
    start: Fit | None = None,
    weights: Mapping[str, float] | None = None,
) -> Fit:
    """Newton's method. It begins at `start`, and at `weights` for columns that this lacks."""
    penalty = Penalty(mixture.names, groups)
    known = {**(weights or {}), **(dict(start.weights) if start else {})}
    ends = start.parameters[[0, -1]] if start else [-4.0, 0.3]
    point = np.array([ends[0], *(known.get(name, 0.0) for name in mixture.names), ends[1]])
    here = penalty.added(mixture.total(point), point)
    for _ in range(MOST_STEPS):
        pushed = {LEAST_ALPHA: here.gradient[-1] < 0, MOST_ALPHA: here.gradient[-1] > 0}
        free = len(point) - bool(pushed.get(point[-1]))
        information, step = _definite(here.information[:free, :free]), np.zeros(len(point))
        step[:free] = np.linalg.solve(information, here.gradient[:free])
        if step @ here.gradient < 1e-7:
            return Fit(mixture.names, point, here.value, information)
        if (point[-1], step[-1] > 0) in [(LEAST_ALPHA, False), (MOST_ALPHA, True)]:
            step[-1] = 0
            step[:-1] = np.linalg.solve(
                information[: len(point) - 1, : len(point) - 1], here.gradient[:-1]
            )
        step /= max(1, np.abs(step).max() / LONGEST_STEP, -1.25 * step[-1] / point[-1])
        for halvings in range(40):
            trial = point + step / 2**halvings
            trial[-1] = min(max(trial[-1], LEAST_ALPHA), MOST_ALPHA)
            there = penalty.added(mixture.total(trial, derive=not halvings), trial)
            if there.value > here.value:
                break
        else:  # rounding hides any further gain
            return Fit(mixture.names, point, here.value, information)
        point, here = trial, penalty.added(mixture.total(trial), trial) if halvings else there
    raise InputError(f"the model did not converge in {MOST_STEPS} steps; try fewer annotations")


def _definite(information: Doubles) -> Doubles:
    """Away from the mode the likelihood need not be concave. Curvatures then count by size."""
    scale = np.sqrt(np.abs(information.diagonal()).clip(1e-3))
    try:
        if np.linalg.cholesky(information / np.outer(scale, scale)).diagonal().min() > 1e-4:
            return information
    except np.linalg.LinAlgError:
        pass
    values, vectors = np.linalg.eigh(information)
    return np.asarray((vectors * np.abs(values).clip(0.01)) @ vectors.T)
