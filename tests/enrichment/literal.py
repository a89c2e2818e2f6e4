"""Slow twins that follow the paper's formulas, on dense matrices."""

import numpy as np
from scipy import optimize
from scipy.special import expit, logit


def objective(parameters, x, p, groups=()):
    """The parameters are the intercept, a weight for each column of x, and alpha."""
    intercept, *weights, alpha = parameters
    weights = np.array(weights)
    prior = expit(intercept + x @ weights)
    ridge = np.delete(weights, [column for group in groups for column in group])
    return (
        np.log(prior * alpha * p ** (alpha - 1) + 1 - prior).sum()
        - (intercept - logit(0.001)) ** 2 / 2
        - ridge @ ridge / 2
        - sum(np.linalg.norm(weights[list(group)]) for group in groups)
    )


def fit(x, p, groups=()):
    start = np.r_[-3, np.full(x.shape[1], 0.1), 0.3]
    bounds = [(None, None)] * (len(start) - 1) + [(1e-4, 0.5)]
    return optimize.minimize(
        lambda parameters: -objective(parameters, x, p, groups),
        start,
        jac="3-point",
        bounds=bounds,
        options={"ftol": 1e-15, "gtol": 1e-7},
    ).x


def information(parameters, x, p, step=1e-4):
    """Minus the objective's second derivatives, by differences."""
    moves = np.eye(len(parameters)) * step
    corners = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
    return np.array(
        [
            [
                -sum(a * b * objective(parameters + a * u + b * v, x, p) for a, b in corners)
                for v in moves
            ]
            for u in moves
        ]
    ) / (4 * step**2)


def ppa(prior, p, alpha):
    risk = prior * alpha * p ** (alpha - 1)
    return risk / (risk + 1 - prior)


def widening(annotation, residuals, longest):
    """Bartlett's formula, over every lag."""

    def autocorrelation(values, lag):
        centred = values - values.mean()
        return centred[lag:] @ centred[:-lag] / (centred @ centred)

    lags = range(1, longest)
    return np.sqrt(
        1 + 2 * sum(autocorrelation(annotation, it) * autocorrelation(residuals, it) for it in lags)
    )


def nearest(position, genes):
    """The symbol and distance, among the genes of one chromosome."""

    def remoteness(gene):
        first = gene.end if gene.strand == "-" else gene.start + 1
        return (
            max(gene.start + 1 - position, position - gene.end, 0),
            abs(first - position),
            gene.symbol,
        )

    distance, _, symbol = min(map(remoteness, genes.itertuples()))
    return symbol, distance


def merged_windows(positions, distance):
    windows = []
    for position in sorted(positions):
        start, end = max(0, position - 1 - distance), position + distance
        if windows and start <= windows[-1][1]:
            windows[-1][1] = end
        else:
            windows.append([start, end])
    return windows
