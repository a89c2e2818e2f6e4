"""The tail of the largest of correlated |z|, by importance sampling of the union.

The sampler is ALOE (Owen, Maximov and Chertkov 2019). Its error does not grow in the tail.
"""

import math
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri_exp

from cisgraph.analysis.lapack import square_root
from cisgraph.analysis.normal import LN2
from cisgraph.arrays import Singles

PILOT_DRAWS = 64
# Above this p, counting plain draws has the smaller error.
COMMON_P = 0.4
DRAWS_AT_ONCE, ROWS_AT_ONCE, NEIGHBOURS = 500, 64, 128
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


class _Factor:
    """F, for which F g has the SNPs' correlations. Row `places[j]` is that of SNP j."""

    def __init__(self, rows: Singles) -> None:
        self._is_triangle = len(rows) < rows.shape[1]
        self.matrix, self.places = (
            square_root(rows @ rows.T) if self._is_triangle else (rows, np.arange(len(rows)))
        )

    def absolute_z(self, normals: Singles) -> Singles:
        z = np.empty((len(self.matrix), normals.shape[1]), np.float32)
        step = ROWS_AT_ONCE if self._is_triangle else len(z)
        for stop in range(step, len(z) + step, step):
            block = slice(stop - step, stop)
            np.matmul(self.matrix[block, :stop], normals[:stop], out=z[block])
        return np.abs(z, out=z)


def log_tail(rows: Singles, log_p_min: float, draws: Draws) -> tuple[float, float]:
    """ln P(some |z| is as large as that of the least p), and its relative standard error.

    `rows` are standardised genotypes.
    """
    if len(rows) == 1 or log_p_min == 0:
        return log_p_min, 0.0
    factor, threshold = _Factor(rows), -float(ndtri_exp(log_p_min - LN2))
    pilot, normals = draws.normals(factor.matrix.shape[1])
    independent = log_p_min + math.log(len(rows))  # Sidak's bound, which no correlation passes
    if log_p_min > -30:
        independent = math.log(-math.expm1(len(rows) * math.log(-math.expm1(log_p_min))))

    guess = _share(factor, pilot, threshold) if independent > math.log(COMMON_P) else 0
    if guess > COMMON_P:
        # The nearer p is to 1, the fewer draws give it the same relative error.
        count = int(draws.count * max(0.25, (1 / guess - 1) / (1 / COMMON_P - 1)))
        share = _share(factor, normals[:, :count], threshold)
        log_p, error = math.log(share), math.sqrt((1 - share) / share / count)
    else:
        weights = _union_weights(factor, normals, log_p_min, threshold, draws)
        log_p = log_p_min + math.log(weights.mean())
        error = float(weights.std() / weights.mean()) / math.sqrt(draws.count)
    return max(log_p_min, min(log_p, independent)), error


def _pieces(count: int) -> list[slice]:
    return [slice(first, first + DRAWS_AT_ONCE) for first in range(0, count, DRAWS_AT_ONCE)]


def _share(factor: _Factor, normals: Singles, threshold: float) -> float:
    """Of plain draws in which some |z| exceeds. It is never quite 0 or 1."""
    count: int = normals.shape[1]
    largest = [factor.absolute_z(normals[:, piece]).max(axis=0) for piece in _pieces(count)]
    return (int(np.count_nonzero(np.concatenate(largest) >= threshold)) + 0.5) / (count + 1)


def _union_weights(
    factor: _Factor, normals: Singles, log_p_min: float, threshold: float, draws: Draws
) -> NDArray[np.float64]:
    """Move each draw until a chosen SNP exceeds; weigh it by the chances of all that then do."""
    chances = _chances(factor.matrix[factor.places], threshold)
    snps = np.searchsorted(np.cumsum(chances), draws.choices).clip(max=len(chances) - 1)
    chosen, row_chances = factor.places[snps], np.empty(len(chances), np.float32)
    row_chances[factor.places] = chances
    beyond = -ndtri_exp(draws.log_tails + log_p_min - LN2).astype(np.float32)
    columns, sums = np.ascontiguousarray(factor.matrix.T), []
    for piece in _pieces(draws.count):
        moved = columns.take(chosen[piece], axis=1)
        moved *= beyond[piece] - np.einsum("ij,ij->j", moved, normals[:, piece])
        moved += normals[:, piece]
        z = factor.absolute_z(moved)
        np.greater_equal(z, threshold, out=z)
        z[chosen[piece], np.arange(z.shape[1])] = 1
        sums.append(row_chances @ z)
    return np.reciprocal(np.concatenate(sums, dtype=np.float64))


def _chances(rows: Singles, threshold: float) -> NDArray[np.float64]:
    """Choose a SNP less often, the more of its neighbours exceed along with it."""
    along = 2 * ndtr(-threshold * np.sqrt((1 - _CORRELATIONS) / (1 + _CORRELATIONS)))
    along = (along - along[0]).astype(np.float32)
    company = np.empty(len(rows))
    for first in range(0, len(rows), NEIGHBOURS):
        near = rows[max(0, first - NEIGHBOURS) : first + 2 * NEIGHBOURS]
        correlations = np.abs(rows[first : first + NEIGHBOURS] @ near.T)
        levels = (correlations * _LEVELS + 0.5).astype(np.intp)
        company[first : first + NEIGHBOURS] = along.take(levels, mode="clip").sum(axis=1)
    chances: NDArray[np.float64] = 1 / company.clip(1)
    return chances / float(chances.sum())
