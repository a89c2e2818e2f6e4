"""Where z and LD disagree, and what is done about it.

z is close to a combination of the LD matrix's columns, so it has almost nothing along the
directions in which that matrix is nearly singular. What it does have there measures the error of
the LD. This is looked at among the variants that the model would pick and their nearest proxies.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cisgraph.analysis.compiled import compiled
from cisgraph.analysis.finemap.factors import Evidence, Sets, stepwise
from cisgraph.arrays import Doubles

PROXIES, PICKS, EXAMINED, MOST_REPAIRS = 20, 6, 128, 30
FLIP_LOG_RATIO, OUTLIER_CHI2, OUTLIER_GAP, NOISE_LOG_RATIO = 6.0, 30.0, 2.0, 4.0
CONTRARY_CHI2 = 20.0
LEAST_NOISE, PANEL_NOISE = 1e-4, 0.01
USUAL_PANEL = 500
PANEL_COST, NOISE_COST = 2.0, 10.0
CLOSEST_PAIR = 0.9


@dataclass(frozen=True, eq=False)
class Agreement:
    """`z` has the `flipped` signs mended, and is divided by the root of `inflation`.

    `noise` is the variance of z that LD cannot explain, or 0 if none is evident.
    """

    z: Doubles
    flipped: NDArray[np.bool_]
    dropped: NDArray[np.bool_]
    noise: float = 0.0
    inflation: float = 1.0


def reconcile(
    z: Doubles, ld: NDArray[np.float32], usable: NDArray[np.bool_], order: Sets, samples: int | None
) -> Agreement:
    """`samples` is the size of the panel, if the LD is known to come from one."""
    z, flipped, dropped = z.copy(), np.zeros(len(z), bool), np.zeros(len(z), bool)
    noise, is_doubtful = 0.0, False
    for _ in range(MOST_REPAIRS):
        kept = usable & ~dropped
        log_odds = np.where(kept, -np.log(max(100, len(z))), -np.inf)
        picks = stepwise(Evidence(z[None], ld[None], np.inf), log_odds, order, PICKS)
        candidates = order[kept[order]]
        picks = np.r_[picks, _most_contrary(z, ld, candidates)]
        if not len(picks):
            break
        closeness = np.abs(ld[picks][:, candidates])
        nearest = np.argsort(-closeness, axis=1, kind="stable")[:, : PROXIES + 1]
        is_near = np.isin(candidates, picks)
        is_near[nearest] = True
        rest = np.argsort(-closeness.max(axis=0) * ~is_near, kind="stable")
        is_near[rest[: max(0, EXAMINED - int(is_near.sum()))]] = True
        near = candidates[is_near]
        noise, is_doubtful, flip, outlier = _examine(z[near], ld[np.ix_(near, near)])
        if flip is not None:
            z[near[flip]] *= -1
            flipped[near[flip]] ^= True
        elif outlier is not None:
            dropped[near[outlier]] = True
        else:
            break
    inflation = 1.0
    if noise or (samples and is_doubtful):
        # An error of 1 / sqrt(n) in r leaves that share of a signal behind, as a false second one.
        strongest = float(np.square(z[usable & ~dropped]).max())
        inflation = (
            1 + PANEL_COST * strongest / (samples or USUAL_PANEL) + NOISE_COST * min(noise, 0.1)
        )
    return Agreement(z / np.sqrt(inflation), flipped & ~dropped, dropped, noise, inflation)


@compiled
def _most_contrary(z: Doubles, ld: NDArray[np.float32], candidates: Sets) -> Sets:
    """Two proxies whose z differ so far that both would pass for causal, however weak each is."""
    pair, highest = np.full(2, -1, np.int32), CONTRARY_CHI2
    for first in candidates:
        if abs(z[first]) > 1.5:
            for second in candidates:
                r = ld[first, second]
                if abs(r) > 0.5:
                    gain = (z[second] - r * z[first]) ** 2 / (1.04 - r * r) - z[second] ** 2
                    if gain > highest * (1 + 1e-6):
                        pair[0], pair[1], highest = first, second, gain
    return pair[pair >= 0]


def _examine(z: Doubles, ld: NDArray[np.float32]) -> tuple[float, bool, int | None, int | None]:
    """The noise, whether a panel's would go unseen, and any variant to flip or else to drop."""
    values, vectors = np.linalg.eigh(ld.astype(np.float64))
    values, strongest = values.clip(0), max(25.0, float(np.square(z).max()))
    floor = LEAST_NOISE * max(1, strongest / 100)
    noises = np.geomspace(floor, max(0.3, strongest / 500), 16)
    # Any of these variants may be causal, and causal ones outside add to the first term.
    variances = (2 * values + 2 * strongest / len(z) * values**2)[:, None] + np.append(
        noises, PANEL_NOISE
    )
    parts = z @ vectors

    def likelihoods(parts: Doubles) -> Doubles:
        return np.asarray(-(np.square(parts) @ (1 / variances) + np.log(variances).sum(axis=0)) / 2)

    own = likelihoods(parts)
    best = int(own[:-1].argmax())
    noise = float(noises[best]) if own[best] > own[0] + NOISE_LOG_RATIO else 0.0
    is_doubtful = bool(own[-1] > own[0] - NOISE_LOG_RATIO)

    gains = likelihoods(parts - 2 * z[:, None] * vectors).max(axis=1) - own.max()
    gains[np.abs(z) < 1] = 0
    precision = np.square(vectors) @ (1 / variances[:, best])
    gaps = vectors @ (parts / variances[:, best]) / precision  # z less what the others predict
    # A causal variant stands out from its proxies too, by the part of it that they do not tag.
    untagged = np.square(vectors) @ (values / variances[:, best]) / precision
    misfits = gaps**2 / (1 / precision + strongest * untagged**2) * (np.abs(gaps) > OUTLIER_GAP)
    flip, outlier = (int(np.flatnonzero(it >= it.max() - 1e-6)[-1]) for it in (gains, misfits))
    is_flip = gains[flip] > max(FLIP_LOG_RATIO, misfits[outlier] / 4)
    return (
        noise,
        is_doubtful,
        flip if is_flip else None,
        outlier if misfits[outlier] > OUTLIER_CHI2 else None,
    )


def krls(z: Doubles, ld: NDArray[np.float32]) -> NDArray[np.float32]:
    """The paper's LD: a Gaussian kernel of its rows, with the ridge that best predicts z."""
    rows = (ld - ld.mean(axis=0)) / ld.std(axis=0, ddof=1, dtype=np.float64).clip(1e-9)
    lengths = np.square(rows).sum(axis=1)
    kernel = np.exp(-(lengths[:, None] + lengths - 2 * rows @ rows.T).clip(0) / len(z))
    values, vectors = np.linalg.eigh(kernel)
    ridges = np.geomspace(1e-3, len(z), 60)
    inverse = 1 / (values.clip(0)[:, None] + ridges)
    solved = vectors @ (((z - z.mean()) @ vectors)[:, None] * inverse)
    ridge = ridges[np.square(solved / (np.square(vectors) @ inverse)).sum(axis=0).argmin()]
    return np.asarray((kernel + ridge * np.eye(len(z))) / (1 + ridge), np.float32)
