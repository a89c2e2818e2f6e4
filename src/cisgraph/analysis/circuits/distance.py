"""How an enhancer's weight falls with its distance: as the density of cis-eQTLs does."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.arrays import Indices
from cisgraph.errors import InputError

NEAREST, FARTHEST = 1_000, 500_000
KNOTS = 19
BINS = 200
BANDWIDTH = 0.5  # in natural log units of distance
FEWEST_EQTLS = 200
# `circuits distance` on GTEx's fine-mapped eQTLs of liver and blood; see docs/circuits.md.
GTEX_WEIGHTS = (
    *(1.0, 0.815, 0.689, 0.593, 0.511, 0.436, 0.365, 0.294, 0.228, 0.169),
    *(0.119, 0.079, 0.0488, 0.0284, 0.016, 0.00897, 0.00509, 0.00296, 0.00178),
)


def knots(farthest: int = FARTHEST) -> Indices:
    return np.geomspace(NEAREST, farthest, KNOTS).round().astype(np.int64)


def default_curve() -> pd.DataFrame:
    return pd.DataFrame({"distance": knots(), "weight": GTEX_WEIGHTS})


def distance_weights(distances: Indices, curve: pd.DataFrame) -> NDArray[np.float64]:
    """Straight between the curve's points in log distance, and level beyond its ends."""
    weights: NDArray[np.float64] = np.interp(
        np.log(np.maximum(distances, 1)), np.log(np.maximum(curve["distance"], 1)), curve["weight"]
    )
    return weights


def fit_curve(distances: Indices, weights: NDArray[np.float64], farthest: int) -> pd.DataFrame:
    """eQTLs per base, scaled to a maximum of 1: a local linear fit of its log on log distance.

    The fit is by local Poisson likelihood, so that empty bins count. `observed` is the plain
    density around each point, on the same scale.
    """
    if not 2 * NEAREST <= farthest <= 10**8:
        raise InputError(f"the farthest distance must lie between {2 * NEAREST:,} and 100,000,000")
    inside = int(((distances >= NEAREST) & (distances <= farthest)).sum())
    if inside < FEWEST_EQTLS:
        raise InputError(
            f"{inside:,} eQTLs lie {NEAREST:,} to {farthest:,} bases from their gene's start, "
            f"and the fit needs {FEWEST_EQTLS}"
        )
    edges = np.geomspace(NEAREST, farthest, BINS + 1)
    counts, widths = np.histogram(distances, edges, weights=weights)[0], np.diff(edges)
    centres = np.log(edges[:-1] * edges[1:]) / 2
    points = knots(farthest)
    fitted = np.array([_density_at(centres - np.log(point), counts, widths) for point in points])

    around = np.r_[NEAREST, np.sqrt(points[:-1] * points[1:]), farthest]
    observed = np.histogram(distances, around, weights=weights)[0] / np.diff(around)
    return pd.DataFrame(
        {"distance": points, "weight": fitted / fitted.max(), "observed": observed / fitted.max()}
    )


def _density_at(
    offsets: NDArray[np.float64], counts: NDArray[np.float64], widths: NDArray[np.float64]
) -> float:
    from scipy.optimize import minimize_scalar

    kernel = np.exp(-0.5 * (offsets / BANDWIDTH) ** 2)
    total, moment = kernel @ counts, (kernel * offsets) @ counts

    def exposure(slope: float) -> float:
        return float(kernel @ (widths * np.exp(slope * offsets)))

    # With the level at its best value for each slope, only the slope is left to search.
    best = minimize_scalar(
        lambda slope: np.log(exposure(slope)) - slope * moment / total, bounds=(-10, 10)
    )
    return float(total / exposure(best.x))
