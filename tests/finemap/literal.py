"""Slow twins that follow the paper's formulas, and loci to try them on."""

from itertools import combinations

import numpy as np
from scipy import stats
from scipy.special import logsumexp

from cisgraph.analysis.finemap.factors import variance_grid


def locus(seed, size=12, effects=(6, -5), samples=80):
    """z and LD. Neighbours are correlated, with either sign."""
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(size, samples))
    for row in range(1, size):
        r = rng.choice([0.3, -0.8, 0.95, 0.99])
        rows[row] = r * rows[row - 1] + np.sqrt(1 - r**2) * rows[row]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    causal = rng.choice(size, len(effects), replace=False)
    return rows @ (np.array(effects) @ rows[causal] + rng.normal(size=samples)), rows @ rows.T


def log_factor(z, ld, members, s):
    """N(z_c; 0, R_c + s R_c²) over N(z_c; 0, R_c)."""
    if not members:
        return 0.0
    own, scores = ld[np.ix_(members, members)], z[list(members)]
    return stats.multivariate_normal.logpdf(
        scores, cov=own + s * own @ own
    ) - stats.multivariate_normal.logpdf(scores, cov=own)


def all_sets(size, most):
    return [members for count in range(most + 1) for members in combinations(range(size), count)]


def log_factors(z, ld, sets, variance=None):
    """With s summed over its prior, and the ancestries of a first axis multiplied."""
    z, ld = np.atleast_2d(z), np.reshape(ld, (-1, *np.shape(ld)[-2:]))
    grid, prior = variance_grid(z, variance)
    return np.array(
        [
            sum(
                logsumexp(prior + [log_factor(*study, members, s) for s in grid])
                for study in zip(z, ld, strict=True)
            )
            for members in sets
        ]
    )


def pips(z, ld, most, variance=None):
    size = np.shape(z)[-1]
    sets, chance = all_sets(size, most), min(1 / size, 0.01)
    logs = log_factors(z, ld, sets, variance)
    logs += [len(it) * np.log(chance) + (size - len(it)) * np.log(1 - chance) for it in sets]
    weights = np.exp(logs - logsumexp(logs))
    return np.array([weights[[variant in it for it in sets]].sum() for variant in range(size)])
