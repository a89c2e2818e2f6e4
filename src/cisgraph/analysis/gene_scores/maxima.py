"""The tail of the largest of correlated |z|, by importance sampling of the union.

The sampler is ALOE (Owen, Maximov and Chertkov 2019). Its error does not grow in the tail.
"""

import math
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri_exp

from cisgraph.analysis.lapack import Singles, square_root
from cisgraph.analysis.normal import LN2

PILOT_DRAWS = 64
# Above this p, counting plain draws has the smaller error.
COMMON_P = 0.4
DRAWS_AT_ONCE, ROWS_AT_ONCE = 500, 512
_LEVELS = 1024
_CORRELATIONS = np.linspace(0, 1, _LEVELS + 1)


class Draws:
    """Seeded random numbers that serve every gene, so that no result depends on the others."""

    def __init__(self, count: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.count = count
        self.choices = (np.arange(count) + rng.random(count)) / count
        self.log_tails = np.log((rng.permutation(count) + 1 - rng.random(count)) / count)
        self._rng, self._lock = rng, Lock()
        self._normals = np.empty((0, PILOT_DRAWS + count), np.float32)

    def normals(self, rows: int) -> tuple[Singles, Singles]:
        """Those for the pilot and those for the estimate, with a column for each draw."""
        with self._lock:
            if (lacking := rows - len(self._normals)) > 0:
                shape = lacking + 64, self._normals.shape[1]
                self._normals = np.vstack([self._normals, self._rng.standard_normal(shape, "f4")])
            return self._normals[:rows, :PILOT_DRAWS], self._normals[:rows, PILOT_DRAWS:]


def log_tail(rows: Singles, log_p_min: float, draws: Draws) -> tuple[float, float]:
    """ln P(some |z| is as large as that of the least p), and its relative standard error.

    `rows` are standardised genotypes.
    """
    if len(rows) == 1 or log_p_min == 0:
        return log_p_min, 0.0
    factor = square_root(rows @ rows.T) if len(rows) < rows.shape[1] else rows
    threshold = -float(ndtri_exp(log_p_min - LN2))
    pilot, normals = draws.normals(factor.shape[1])
    pieces = [slice(it, it + DRAWS_AT_ONCE) for it in range(0, draws.count, DRAWS_AT_ONCE)]

    def exceeding(block: Singles) -> int:
        return int(np.count_nonzero(np.abs(factor @ block).max(axis=0) >= threshold))

    independent = log_p_min + math.log(len(rows))  # Sidak's bound, which no correlation passes
    if log_p_min > -30:
        independent = math.log(-math.expm1(len(rows) * math.log(-math.expm1(log_p_min))))
    if independent > math.log(COMMON_P) and exceeding(pilot) > COMMON_P * PILOT_DRAWS:
        share = (sum(exceeding(normals[:, piece]) for piece in pieces) + 0.5) / (draws.count + 1)
        log_p, error = math.log(share), math.sqrt((1 - share) / share / draws.count)
    else:
        chances = _chances(factor, threshold)
        chosen = np.searchsorted(np.cumsum(chances), draws.choices).clip(max=len(rows) - 1)
        beyond = -ndtri_exp(draws.log_tails + log_p_min - LN2).astype(np.float32)
        sums = [
            _chance_of_exceeding(
                factor, normals[:, piece], chosen[piece], beyond[piece], threshold, chances
            )
            for piece in pieces
        ]
        weights = 1 / np.concatenate(sums).astype(np.float64)
        log_p = log_p_min + math.log(weights.mean())
        error = float(weights.std() / weights.mean()) / math.sqrt(draws.count)
    return max(log_p_min, min(log_p, independent)), error


def _chances(factor: Singles, threshold: float) -> NDArray[np.float64]:
    """Choose a variant less often, the more neighbours exceed along with it."""
    along = 2 * ndtr(-threshold * np.sqrt((1 - _CORRELATIONS) / (1 + _CORRELATIONS)))
    along = (along - along[0]).astype(np.float32)
    company = np.empty(len(factor))
    for first in range(0, len(factor), ROWS_AT_ONCE):
        near = factor[max(0, first - ROWS_AT_ONCE) : first + 2 * ROWS_AT_ONCE]
        correlations = np.abs(factor[first : first + ROWS_AT_ONCE] @ near.T)
        levels = (correlations * _LEVELS + 0.5).astype(np.intp)
        company[first : first + ROWS_AT_ONCE] = along.take(levels, mode="clip").sum(axis=1)
    chances: NDArray[np.float64] = 1 / company.clip(1)
    return chances / float(chances.sum())


def _chance_of_exceeding(
    factor: Singles,
    normals: Singles,
    chosen: NDArray[np.intp],
    beyond: Singles,
    threshold: float,
    chances: NDArray[np.float64],
) -> Singles:
    """Move each draw until its chosen variant is `beyond`; sum the chances of all that exceed."""
    moved = np.ascontiguousarray(factor[chosen].T)
    moved *= beyond - np.einsum("ij,ij->j", moved, normals)
    moved += normals
    z = factor @ moved
    np.greater_equal(np.abs(z, out=z), threshold, out=z)
    z[chosen, np.arange(len(chosen))] = 1
    return chances.astype(np.float32) @ z
