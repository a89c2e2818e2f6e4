"""Positional enrichment: how much more often features lie at each distance from anchors."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.intervals import Intervals
from cisgraph.errors import InputError

FAR_FROM_STARTS = 10_000
THRESHOLD = 10
MOST_BINS = 10_000


def check_bins(window: int, step: int) -> None:
    if not 0 < 2 * step <= window <= min(10**6, step * MOST_BINS):
        raise InputError(
            f"the window must be at most 1,000,000 bases, and hold 2 to {MOST_BINS:,} bins"
        )


def enrichment(
    features: Intervals, anchors: Intervals, signs: NDArray[np.int64] | None, window: int, step: int
) -> pd.DataFrame:
    """Pairs by distance: 0 is an overlap, 50 is 1 to 50 bases downstream, and -50 upstream.

    The paper divides by the mean of 100 shuffles of the features within the windows. That mean
    is computed here: each base that a midpoint could take is equally likely.
    """
    side = window // 2 // step
    reach = side * step
    near = features.touches(anchors.widened(reach, reach))
    length = features.lengths[near].mean() if near.any() else 0
    margin = reach + int(length) // 2
    union = anchors.widened(margin, margin).merged()
    middles = features.starts + features.lengths // 2
    features = features[Intervals(middles, middles + 1).touches(union)]

    anchor, feature = anchors.widened(reach, reach).pairs(features)
    distances = anchors[anchor].distances_to(features[feature])
    distances = np.abs(distances) if signs is None else distances * signs[anchor]
    bins = np.sign(distances) * -(-np.abs(distances) // step)
    observed = np.bincount(bins + side, minlength=2 * side + 1)

    places = np.full(2 * side + 1, len(anchors) * step * (2.0 if signs is None else 1.0))
    places[side] = anchors.lengths.sum() + len(anchors) * (length - 1)
    expected = places * len(features) / max(1, union.lengths.sum())
    table = pd.DataFrame(
        {"distance": np.arange(-side, side + 1) * step, "observed": observed, "expected": expected}
    )
    table["enrichment"] = table["observed"] / table["expected"].where(expected > 0)
    return table[side:] if signs is None else table


def _signs(table: pd.DataFrame) -> NDArray[np.int64]:
    return np.where(table["strand"] == "-", -1, 1)


def lone_starts(isoforms: pd.DataFrame) -> NDArray[np.bool_]:
    """The isoforms of genes with one start, where no second promoter blurs the picture."""
    return (isoforms.groupby("gene")["start"].transform("nunique") == 1).to_numpy()


def peaks_around_starts(
    peaks: pd.DataFrame, isoforms: pd.DataFrame, window: int, step: int
) -> pd.DataFrame:
    starts = isoforms.drop_duplicates(["chromosome", "start", "strand"])
    return enrichment(Intervals.of(peaks), Intervals.of(starts), _signs(starts), window, step)


def motifs_around(
    motifs: pd.DataFrame, anchors: pd.DataFrame, window: int, step: int, *, signed: bool
) -> pd.DataFrame:
    """Separately for each tenth of confidence."""
    tenths = np.ceil(motifs["confidence"] * 10 - 1e-9) / 10
    places, signs = Intervals.of(anchors), _signs(anchors) if signed else None
    return pd.concat(
        enrichment(Intervals.of(level), places, signs, window, step).assign(confidence=tenth)
        for tenth, level in motifs.groupby(tenths)
    )


def enriched_windows(table: pd.DataFrame) -> pd.DataFrame:
    """Each curve's peak, and the unbroken stretch around it that is over tenfold enriched."""
    rows = []
    for (analysis, confidence), curve in table.groupby(
        ["analysis", "confidence"], sort=False, dropna=False
    ):
        ratios, distances = curve["enrichment"].fillna(0).to_numpy(), curve["distance"].to_numpy()
        peak = int(ratios.argmax())
        stretch = np.cumsum(ratios <= THRESHOLD)
        inside = distances[(ratios > THRESHOLD) & (stretch == stretch[peak])]
        bounds = inside[[0, -1]] if len(inside) else (None, None)
        rows.append((analysis, confidence, ratios[peak], distances[peak], *bounds))
    columns = ["analysis", "confidence", "peak_enrichment", "peak_distance", "from", "to"]
    return pd.DataFrame(rows, columns=columns).astype({"from": "Int64", "to": "Int64"})
