"""The gene nearest to a place."""

import numpy as np
import pandas as pd

from cisgraph.analysis.intervals import CHROMOSOME_SPACING, Intervals, Positions
from cisgraph.arrays import Indices

REACH, GRID = 1_000_000, 2_000


def nearest_genes(site: Positions, genes: pd.DataFrame) -> tuple[Indices, Positions]:
    """For 1-based places: the row of the nearest gene, or -1, and the distance to its span.

    Of genes that are equally near, the one whose first base is nearest counts.
    """
    if genes.empty or not len(site):
        return np.full(len(site), -1), np.zeros(len(site), np.int64)
    points, spans = Intervals(site - 1, site), Intervals.of(genes)
    ranks = genes["symbol"].rank().to_numpy()
    firsts = np.where(genes["strand"] == "-", spans.ends, spans.starts + 1)
    by_start = np.lexsort((ranks, firsts, spans.starts))
    by_end = np.lexsort((-ranks, firsts, spans.ends))
    after = by_start[np.searchsorted(spans.starts[by_start], site).clip(max=len(genes) - 1)]
    before = by_end[(np.searchsorted(spans.ends[by_end], site) - 1).clip(0)]
    inside, holders = points.pairs(spans)
    every = np.arange(len(site))
    rows, found = np.r_[inside, every, every], np.r_[holders, before, after]
    distances = np.abs(points[rows].distances_to(spans[found]))
    order = np.lexsort((ranks[found], np.abs(firsts[found] - site[rows]), distances, rows))
    best = order[np.diff(rows[order], prepend=-1) > 0]
    return np.where(distances[best] < CHROMOSOME_SPACING // 2, found[best], -1), distances[best]


def territories(genes: pd.DataFrame) -> pd.Series[float]:
    """By symbol, the bases within 1 Mb to which each gene is the nearest."""
    reach = (
        Intervals.of(genes).widened(np.minimum(genes["start"].to_numpy(), REACH), REACH).merged()
    )
    grid = np.concatenate(
        [np.arange(*it, GRID) + 1 for it in zip(reach.starts, reach.ends, strict=True)]
    )
    counts = np.bincount(nearest_genes(grid, genes)[0], minlength=len(genes))
    return pd.Series(GRID * counts.clip(0.5), genes["symbol"].to_numpy(), float)


def points_of(places: pd.DataFrame) -> Intervals:
    """From the columns `chromosome` and `position`."""
    return Intervals.of(places.assign(start=places["position"] - 1, end=places["position"]))


def with_genes(places: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """Add the `gene` nearest to each place, and its `distance`."""
    rows, distances = nearest_genes(points_of(places).ends, genes)
    symbols = genes["symbol"].reset_index(drop=True).reindex(rows).set_axis(places.index)
    distance = pd.Series(distances, places.index, "Int64").mask(rows < 0)
    return places.assign(gene=symbols.astype(str), distance=distance)
