"""Bayes factors of sets of causal variants.

With non-centralities N(0, s), the set c has
log BF = -1/2 log det(s M) + 1/2 z_c' M^-1 z_c, where M = R_c + I / s. R_c may be singular.
Studies of several ancestries multiply their factors. A set is a row of variants, with -1 for none.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cisgraph.analysis.compiled import compiled, vectorised
from cisgraph.arrays import Doubles

Sets = NDArray[np.int32]
# The median of s puts a typical causal |z| near 7.
LOG_VARIANCE = math.log(50)
GRID_STEP = 0.75


class Evidence(NamedTuple):
    """z and LD, with a first axis of ancestries. No two causal variants have |r| over `limit`."""

    z: Doubles
    ld: NDArray[np.float32]
    limit: float


def variance_prior(logs: Doubles) -> tuple[Doubles, Doubles]:
    """The log density of log s, and its slope. A light tail would share a huge z among proxies."""
    root = np.hypot(1, logs - LOG_VARIANCE)
    return -root, (LOG_VARIANCE - logs) / root


def variance_grid(z: Doubles, variance: float | None) -> tuple[Doubles, Doubles]:
    """The values that s can take, and their log prior."""
    if variance is not None:
        return np.array([float(variance)]), np.zeros(1)
    # A much larger s only lets errors in the LD pass for huge effects that cancel.
    top = max(LOG_VARIANCE, math.log(float(np.square(z).max()) + 1)) + GRID_STEP
    logs = np.arange(LOG_VARIANCE - 3 * GRID_STEP, top + 1e-9, GRID_STEP)
    prior = variance_prior(logs)[0]
    return np.exp(logs), prior - np.logaddexp.reduce(prior)


@compiled
def log_factor(evidence: Evidence, study: int, members: Sets, s: float, work: Doubles) -> float:
    """Of one set in one study. `work` is square, with a row more than the set has places."""
    z, ld, total = evidence.z[study], evidence.ld[study], 0.0
    last = len(members)
    for i in range(last):
        if members[i] < 0:
            continue
        spread, residual = 1 + 1 / s, z[members[i]]
        for j in range(i):
            if members[j] < 0:
                continue
            value = float(ld[members[i], members[j]])
            if abs(value) > evidence.limit:
                return -math.inf
            for k in range(j):
                if members[k] >= 0:
                    value -= work[i, k] * work[j, k]
            work[i, j] = value / work[j, j]
            spread -= work[i, j] ** 2
            residual -= work[i, j] * work[last, j]
        if spread * s < 0.5:  # it is at least 1, unless rounding has made R indefinite
            return -math.inf
        work[i, i] = math.sqrt(spread)
        work[last, i] = residual / work[i, i]
        total += (work[last, i] ** 2 - math.log(s * spread)) / 2
    return total


@compiled
def log_posteriors(
    evidence: Evidence, sets: Sets, log_odds: Doubles, grid: Doubles, log_prior: Doubles
) -> Doubles:
    """Of each set, against the empty one, with each study's s summed out."""
    found, terms = np.zeros(len(sets)), np.empty(len(grid))
    work = np.empty((sets.shape[1] + 1, sets.shape[1] + 1))
    for row in range(len(sets)):
        for variant in sets[row]:
            found[row] += log_odds[variant] if variant >= 0 else 0.0
        for study in range(len(evidence.z)):
            for point in range(len(grid)):
                terms[point] = log_factor(evidence, study, sets[row], grid[point], work)
                terms[point] += log_prior[point]
            highest, total = terms.max(), 0.0
            for term in terms:
                total += math.exp(term - highest) if term > -math.inf else 0.0
            found[row] += highest + math.log(total) if total else -math.inf
    return found


@vectorised
def _exp(x: float) -> float:
    """For x up to 0, good to 1e-7, and 0 below -25. Unlike the library's, it runs in SIMD."""
    t = max(x, -25.0) / 64
    value = 1 + t * (
        1
        + t
        * (
            1 / 2
            + t
            * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * (1 / 720 + t * (1 / 5040 + t / 40320)))))
        )
    )
    for _ in range(6):
        value *= value
    return value if x > -25 else 0.0


@vectorised
def add_one(
    evidence: Evidence, base: Sets, s: Doubles, log_odds: Doubles, work: Doubles, weights: Doubles
) -> float:
    """What adding each variant to `base` does to the posterior: `weights` times exp(returned).

    `work` has four rows more than `base` has places.
    """
    count = len(weights)
    exponent, scale, spread, residual = work[-1], work[-2], work[-3], work[-4]
    for j in range(count):
        exponent[j], scale[j] = log_odds[j], 1.0
    for study in range(len(evidence.z)):
        z, own, used = evidence.z[study], s[study], 0
        for j in range(count):
            spread[j], residual[j] = 1 + 1 / own, z[j]
        for member in base:
            if member < 0:
                continue
            row, ld = work[used], evidence.ld[study, member]
            for j in range(count):
                row[j] = ld[j]
                exponent[j] = -math.inf if abs(ld[j]) > evidence.limit else exponent[j]
            for earlier in range(used):
                other = work[earlier]
                shared = other[member]
                for j in range(count):
                    row[j] -= shared * other[j]
            inverse = 1 / math.sqrt(max(spread[member], 0.5 / own))
            solved = residual[member] * inverse
            for j in range(count):
                row[j] *= inverse
                spread[j] -= row[j] * row[j]
                residual[j] -= row[j] * solved
            exponent[member] = -math.inf
            used += 1
        for j in range(count):
            width = max(spread[j], 0.25 / own)
            gain = residual[j] * residual[j] / (2 * width)
            exponent[j] = exponent[j] + gain if width * own >= 0.5 else -math.inf
            scale[j] *= own * width
    highest = -1e300
    for j in range(count):
        highest = exponent[j] if exponent[j] > highest else highest
    for j in range(count):
        weights[j] = _exp(exponent[j] - highest) / math.sqrt(scale[j])
    return highest


def given(evidence: Evidence, base: Sets, log_odds: Doubles) -> tuple[Doubles, float]:
    """Where one more causal variant would lie beside `base`, and the log odds that there is one."""
    count = evidence.z.shape[1]
    s = np.maximum(np.square(evidence.z).max(axis=1), math.exp(LOG_VARIANCE))
    weights, work = np.empty(count), np.empty((len(base) + 4, count))
    highest = add_one(evidence, base.astype(np.int32), s, log_odds, work, weights)
    if not (total := weights.sum()):
        return weights, -math.inf
    return weights / total, highest + math.log(total)


def stepwise(evidence: Evidence, log_odds: Doubles, order: Sets, most: int) -> Sets:
    """Add the best variant for as long as one more is likely. `order` breaks ties."""
    chosen = np.empty(0, np.int32)
    while len(chosen) < most:
        chances, odds = given(evidence, chosen, log_odds)
        if odds < 0:
            break
        chosen = np.append(chosen, order[np.argmax(chances[order] > chances.max() * (1 - 1e-9))])
    return chosen
