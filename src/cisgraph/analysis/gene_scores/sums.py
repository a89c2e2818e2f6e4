"""The tail of a weighted sum of chi-squares, by one contour integral in log space."""

import math

import numpy as np
from numpy.typing import NDArray

_STEP = 1 / 8
_NODES = np.arange(49) * _STEP
# A hyperbola through the saddlepoint, along which the integrand dies away fast.
_PATH = (np.cosh(_NODES) - 1) / 2 + 1j * np.sinh(_NODES)
_WEIGHTS = (np.sinh(_NODES) / 2 + 1j * np.cosh(_NODES)) * np.where(_NODES, 1, 0.5) * _STEP / np.pi


def log_tail(weights: NDArray[np.float64], total: float, degrees: int = 1) -> float:
    """ln P(sum of weight * chi-square > total), where each chi-square has these degrees."""
    largest = weights.max()
    weights, total = weights[weights > 0] / largest, total / largest
    if total < 1e-100:
        return 0.0
    saddle, curvature = _saddlepoint(weights, total, degrees)
    width = curvature**-0.5
    remainder = 1 - 2 * saddle * weights
    slopes = (2 * width * weights / remainder)[:, None]
    real, imaginary = 1 - slopes * _PATH.real, slopes * _PATH.imag
    # Real arithmetic is several times faster than NumPy's complex logarithm.
    logarithm = np.log(real**2 + imaginary**2).sum(0) / 2 - 1j * np.arctan2(imaginary, real).sum(0)
    integrand = np.exp(-degrees / 2 * logarithm - total * width * _PATH)
    integral = (integrand * _WEIGHTS / (saddle / width + _PATH)).imag.sum()
    peak = -degrees / 2 * np.log(remainder).sum() - saddle * total
    if saddle > 0:
        return float(peak + math.log(integral))
    return math.log1p(min(0.0, math.exp(peak) * integral))


def _saddlepoint(weights: NDArray[np.float64], total: float, degrees: int) -> tuple[float, float]:
    """Where K(s) - s T - ln|s| is least, on the side of the smaller tail, and its curvature."""
    if total > degrees * weights.sum():
        low, high = 0.0, 0.5
        point = 0.5 - 0.5 * degrees / (total + 4 * degrees)
    else:
        low, high = -(degrees * len(weights) / 2 + 1) / total, 0.0
        point = -1 / total
    while True:
        terms = weights / (1 - 2 * point * weights)
        slope = degrees * float(terms.sum()) - total - 1 / point
        curvature = 2 * degrees * float(terms @ terms) + point**-2
        low, high = (low, point) if slope > 0 else (point, high)
        if slope**2 < 1e-6 * curvature or high - low < 1e-15 * abs(point):
            return point, curvature
        point -= slope / curvature
        if not low < point < high:
            point = (low + high) / 2
