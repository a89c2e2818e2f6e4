"""The genes that a connectivity result comes from, and weaker genes that are tied to them.

To first order, a curve's log enrichment at one point is a sum over the top genes: each one's K to
the others, less what its centrality predicts. Its share of the area follows by summing the points.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

from cisgraph.analysis.connectivity.curve import Grid
from cisgraph.analysis.connectivity.enrichment import FEWEST_GENES
from cisgraph.analysis.connectivity.options import ConnectivityOptions
from cisgraph.analysis.connectivity.wiring import Selection, Wiring, rankable_genes
from cisgraph.arrays import Doubles
from cisgraph.errors import InputError
from cisgraph.network import Network

POINTS = 16
DRIVERS_SHARE, LEAST_TIE, PARTNERS = 0.5, 2.0, 3
CENTRALITY_BINS, SMALLEST_BIN = 20, 50


def contributions(wiring: Wiring, scores: Doubles, centrality: Doubles, grid: Grid) -> Doubles:
    """Each gene's part of the area, from points that are spread evenly on a log scale."""
    descending, total = np.sort(scores)[::-1], np.zeros(len(scores))
    edges = np.unique(np.geomspace(1, len(grid.sizes) + 1, POINTS + 1).round().astype(int)) - 1
    for start, stop in pairwise(edges):
        top = scores >= descending[grid.points[grid.point_of_size[(start + stop - 1) // 2]] - 1]
        sums, counts = wiring.sums_to(top)
        expected = centrality * counts * centrality[top].mean() / centrality.mean()
        if expected[top].sum() > 0:
            total[top] += (stop - start) * (sums - expected)[top] / expected[top].sum()
    return total / len(grid.sizes)


def find_drivers(
    network: Network, scored: pd.DataFrame, options: ConnectivityOptions, tests: int
) -> pd.DataFrame:
    """`scored` has genes' places and `neg_log10_p`. `tests` sets the Bonferroni threshold."""
    selection = Selection(network, rankable_genes(scored, options), options)
    if len(selection.genes) < FEWEST_GENES:
        raise InputError(f"fewer than {FEWEST_GENES} genes can be ranked")
    wiring = Wiring(selection, options.neighbour_distance, 1)
    scores, symbols = (wiring.genes[it].to_numpy() for it in ("neg_log10_p", "symbol"))
    centrality = wiring.centrality(np.ones(len(scores), bool))
    descending = np.sort(scores)[::-1]
    grid = Grid(descending, options.top_fraction)
    gains = contributions(wiring, scores, centrality, grid).clip(0)
    share = gains / max(gains.sum(), 1e-300)
    order = np.argsort(-share, kind="stable")
    is_driver = np.zeros(len(scores), bool)
    is_driver[order] = (np.cumsum(share[order]) - share[order] < DRIVERS_SHARE) & (share[order] > 0)

    # A gene's mean K to the drivers, over its mean to all, among genes of like centrality.
    sums, counts = wiring.sums_to(is_driver)
    ratio = pd.Series(sums / (counts * centrality).clip(1e-300))
    bins = min(CENTRALITY_BINS, len(scores) // SMALLEST_BIN)
    alike = ratio.groupby(np.argsort(np.argsort(centrality, kind="stable")) * bins // len(scores))
    tie = ((ratio - alike.transform("mean")) / alike.transform("std").clip(lower=1e-300)).to_numpy()
    significant = scores > np.log10(tests / 0.05)
    is_top = scores >= descending[grid.points[-1] - 1]
    rows = np.flatnonzero(is_driver | (is_top & ~significant & (tie >= LEAST_TIE)))
    drivers = np.flatnonzero(is_driver)
    closeness = wiring.among(rows, drivers) / centrality[drivers].clip(1e-300)
    table = pd.DataFrame(
        {
            "gene": symbols[rows],
            "role": np.where(is_driver[rows], "driver", "candidate"),
            "p": 10.0 ** -scores[rows],
            "significant": significant[rows],
            "share": share[rows],
            "tie": tie[rows],
            "partners": [
                [symbols[drivers[it]] for it in np.argsort(-row)[:PARTNERS] if row[it] > 0]
                for row in closeness
            ],
        }
    )
    within_role = np.where(is_driver, share, tie)[rows]
    return table.iloc[np.lexsort((-within_role, ~is_driver[rows]))].reset_index(drop=True)
