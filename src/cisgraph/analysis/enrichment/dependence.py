"""How far LD widens the errors of weights.

A weight's score is the sum over variants of annotation times residual. Both run in streaks along
the genome, and by Bartlett's formula the sum's variance then grows by the sum, over all lags, of
the product of their autocorrelations.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numba.cpython.unsafe.numbers import trailing_zeros

from cisgraph.analysis.compiled import compiled
from cisgraph.analysis.enrichment.design import Bits, Design
from cisgraph.analysis.intervals import Positions
from cisgraph.arrays import Doubles, Indices
from cisgraph.threads import ordered_map

MEGABASE_BITS, LAGS = 20, 16


class Dependence:
    def __init__(self, design: Design, site: Positions, threads: int) -> None:
        per_megabase = len(site) / (np.count_nonzero(np.diff(site >> MEGABASE_BITS)) + 1)
        longest = min(max(2, per_megabase), len(site) - 1)
        self._lags = np.r_[0, np.unique(np.geomspace(1, longest, LAGS).astype(int))]
        counts = ordered_map(
            lambda lag: flag_counts(design.bits, lag), self._lags.tolist(), threads
        )
        shares = np.array(list(counts))[:, : len(design.flags)] / (len(site) - self._lags[:, None])
        of_flags = (shares - shares[0] ** 2) / (shares[0] - shares[0] ** 2).clip(1e-300)
        self._annotations = pd.DataFrame(of_flags, columns=design.flags)
        for name in design.measures:
            self._annotations[name] = self._autocorrelations(design.column(name).astype(float))

    def _autocorrelations(self, values: Doubles) -> Doubles:
        centred = values - values.mean()
        products = np.array([centred[lag:] @ centred[: len(centred) - lag] for lag in self._lags])
        return np.asarray(products / max(products[0], 1e-300), np.float64)

    def widening(self, names: Sequence[str], residuals: Doubles) -> Doubles:
        """The factor of each standard error, which is at least 1."""
        both = (
            self._annotations[list(names)].to_numpy() * self._autocorrelations(residuals)[:, None]
        )
        return np.asarray(np.sqrt((2 * np.trapezoid(both, self._lags, axis=0)).clip(1)))


@compiled
def flag_counts(bits: Bits, lag: int) -> Indices:
    """For each flag, the rows that have it and have it `lag` rows on."""
    counts = np.zeros(64 * bits.shape[1], np.int64)
    for row in range(len(bits) - lag):
        for word in range(bits.shape[1]):
            rest = bits[row, word] & bits[row + lag, word]
            while rest:
                counts[64 * word + np.int64(trailing_zeros(rest))] += 1
                rest &= rest - np.uint64(1)
    return counts
