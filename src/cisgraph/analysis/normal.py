"""Two-sided p-values and z-scores, in log space so that neither has a floor."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr, ndtri_exp

LN2, LN10 = float(np.log(2)), float(np.log(10))


def absolute_z(neg_log10_p: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    return np.abs(ndtri_exp(-LN10 * neg_log10_p - LN2), dtype=np.float64)


def neg_log10_p_of(z: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    return np.abs((log_ndtr(-np.abs(z)) + LN2) / LN10, dtype=np.float64)
