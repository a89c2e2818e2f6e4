"""The mixture's likelihood and its derivatives, in one pass over sparse rows.

A variant is in a risk locus with probability sigmoid(x . w). Its p is then Beta(alpha, 1), and
otherwise uniform. The parameters are the intercept, the weights, and last alpha.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from scipy.special import expit

from cisgraph.analysis.compiled import compiled
from cisgraph.analysis.enrichment.design import Bits, Design
from cisgraph.arrays import Doubles, Indices, Singles
from cisgraph.threads import ordered_map

PIECES = 8  # fixed, so that sums do not depend on the threads


@dataclass(frozen=True, eq=False)
class Terms:
    """The log likelihood, its gradient, and the observed information."""

    value: float
    gradient: Doubles
    information: Doubles


class Mixture:
    """The likelihood of these log p-values, under some of a design's columns."""

    def __init__(
        self,
        design: Design,
        names: Sequence[str],
        log_p: Doubles,
        threads: int = 1,
        offset: Doubles | None = None,
    ) -> None:
        wanted = set(names)
        flags = [place for place, name in enumerate(design.flags) if name in wanted]
        measures = [place for place, name in enumerate(design.measures) if name in wanted]
        # In this order each row's columns rise, which lets the pass fill one triangle.
        self.names = [
            *(design.flags[it] for it in flags),
            *(design.measures[it] for it in measures),
        ]
        slots = np.zeros(64 * design.bits.shape[1], np.uint64)
        slots[flags] = 1 + np.arange(len(flags))
        self._columns = (
            design.bits,
            design.mask(names),
            slots,
            design.values,
            np.array(measures, np.intp),
        )
        self._log_p, self._threads = log_p, threads
        self._offset = np.empty(0) if offset is None else offset

    def __len__(self) -> int:
        return len(self._log_p)

    def _terms(self, parameters: Doubles, first: int, stop: int, derive: bool) -> Terms:
        size = len(parameters) * derive
        gradient, lower = np.zeros(size), np.zeros((size, size))
        value = _pass(
            *self._columns, self._log_p, self._offset, parameters, first, stop, gradient, lower
        )
        return Terms(value, gradient, lower + np.tril(lower, -1).T)

    def total(self, parameters: Doubles, *, derive: bool = True) -> Terms:
        bounds = np.linspace(0, len(self), PIECES + 1).astype(int).tolist()
        parts = list(
            ordered_map(
                lambda it: self._terms(parameters, bounds[it], bounds[it + 1], derive),
                range(PIECES),
                self._threads if len(self) > 50_000 else 1,
            )
        )
        return Terms(
            math.fsum(it.value for it in parts),
            np.sum([it.gradient for it in parts], axis=0),
            np.sum([it.information for it in parts], axis=0),
        )

    def predictor(self, weights: Doubles) -> Doubles:
        """x . w in each row, without the intercept."""
        return _predictor(*self._columns, np.r_[0.0, weights])

    def residuals(self, parameters: Doubles) -> Doubles:
        """Each row's posterior probability less its prior one."""
        prior = parameters[0] + self.predictor(parameters[1:-1])
        return np.asarray(expit(prior + log_ratio(self._log_p, parameters[-1])) - expit(prior))


def log_ratio(log_p: Doubles, alpha: float) -> Doubles:
    """Of p's density in a risk locus to that outside."""
    return math.log(alpha) + (alpha - 1) * log_p


@compiled
def _row(
    bits: Bits,
    mask: Bits,
    slots: Bits,
    values: Singles,
    measures: Indices,
    row: int,
    last: int,
    columns: Bits,
    x: Doubles,
) -> int:
    """List the row's columns that are not 0, and their values. Returns their number."""
    count = 1
    for word in range(len(mask)):
        rest = bits[row, word] & mask[word]
        while rest:
            columns[count], x[count] = slots[64 * word + np.int64(trailing_zeros(rest))], 1.0
            rest &= rest - np.uint64(1)
            count += 1
    for number in range(len(measures)):
        columns[count], x[count] = last - len(measures) + number, values[row, measures[number]]
        count += 1
    return count


@compiled
def _predictor(
    bits: Bits, mask: Bits, slots: Bits, values: Singles, measures: Indices, weights: Doubles
) -> Doubles:
    columns, x = np.zeros(len(weights), np.uint64), np.ones(len(weights))
    found = np.zeros(len(bits))
    for row in range(len(bits)):
        for i in range(_row(bits, mask, slots, values, measures, row, len(weights), columns, x)):
            found[row] += weights[columns[i]] * x[i]
    return found


@compiled
def _pass(
    bits: Bits,
    mask: Bits,
    slots: Bits,
    values: Singles,
    measures: Indices,
    log_p: Doubles,
    offset: Doubles,
    parameters: Doubles,
    first: int,
    stop: int,
    gradient: Doubles,
    lower: Doubles,
) -> float:
    last = len(parameters) - 1
    alpha, total = parameters[last], 0.0
    log_alpha = math.log(alpha)
    columns, x = np.zeros(last, np.uint64), np.ones(last)
    for row in range(first, stop):
        count = _row(bits, mask, slots, values, measures, row, last, columns, x)
        prior = offset[row] if len(offset) else 0.0
        for i in range(count):
            prior += parameters[columns[i]] * x[i]
        posterior = prior + log_alpha + (alpha - 1) * log_p[row]
        before, after = math.exp(-abs(prior)), math.exp(-abs(posterior))
        total += max(posterior, 0.0) - max(prior, 0.0) + math.log((1 + after) / (1 + before))
        if not len(gradient):
            continue
        pi = (1.0 if prior > 0 else before) / (1 + before)
        q = (1.0 if posterior > 0 else after) / (1 + after)
        doubt, slope = after / (1 + after) ** 2, 1 / alpha + log_p[row]
        curvature = before / (1 + before) ** 2 - doubt
        gradient[last] += q * slope
        lower[last, last] += q / alpha**2 - doubt * slope**2
        for i in range(count):
            column, weighted = columns[i], curvature * x[i]
            gradient[column] += (q - pi) * x[i]
            lower[last, column] -= doubt * slope * x[i]
            for j in range(np.uint64(i + 1)):
                lower[column, columns[j]] += weighted * x[j]
    return total
