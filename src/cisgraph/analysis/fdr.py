"""False discovery rates."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

SIGNIFICANT_Q = 0.05


def benjamini_hochberg(p_values: ArrayLike, tests: int | None = None) -> NDArray[np.float64]:
    """q-values. A missing p stays missing and does not count as a test.

    With `tests`, the p-values are some of that many, and the others are taken as 1.

    scipy.stats has this too, but importing it takes longer than a whole connectivity test.
    """
    p = np.asarray(p_values, np.float64)
    tested = np.flatnonzero(~np.isnan(p))
    largest_first = tested[np.argsort(-p[tested])]
    q = np.full(len(p), np.nan)
    ranks = np.arange(len(tested), 0, -1)
    q[largest_first] = np.minimum.accumulate(
        p[largest_first] * ((tests or len(tested)) / ranks)
    ).clip(max=1)
    return q
