"""The heat map of traits by tissues."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

from cisgraph.analysis.connectivity.result import Connectivity
from cisgraph.analysis.fdr import SIGNIFICANT_Q
from cisgraph.errors import InputError
from cisgraph.report.style import DARK, label

MOST_ROWS, CELL_INCHES = 400, 0.13


def _ordered(axes: Axes, profiles: pd.DataFrame, *, upright: bool) -> pd.Index[str]:
    """Draw the dendrogram of these rows, and return their order."""
    axes.axis("off")
    if len(profiles) < 2:
        return profiles.index
    tree = hierarchy.linkage(profiles.fillna(0), "ward", optimal_ordering=len(profiles) <= 500)
    drawn = hierarchy.dendrogram(tree, no_plot=True)
    for places, heights in zip(drawn["icoord"], drawn["dcoord"], strict=True):
        along = np.array(places) / 10 - 0.5
        line = (along, np.array(heights)) if upright else (-np.array(heights), along)
        axes.plot(*line, color=DARK, linewidth=0.6)
    return profiles.index[drawn["leaves"]]


def plot_atlas(result: Connectivity) -> Figure:
    """z of each trait in each tissue, both in dendrogram order. A dot marks `q_all` < 0.05.

    Of over 400 traits or tissues, those with the highest z are drawn.
    """
    tested = result.table.dropna(subset="z")
    if tested.empty:
        raise InputError("no pair was tested, so there is nothing to plot")
    z, q = (tested.pivot_table(it, "trait", "tissue") for it in ("z", "q_all"))
    z = z.loc[z.max(axis=1).nlargest(MOST_ROWS).index, z.max().nlargest(MOST_ROWS).index]
    cell = CELL_INCHES if max(z.shape) > 60 else 2 * CELL_INCHES
    width, height = (max(1.5, cell * count) for count in z.shape[::-1])
    figure = Figure(figsize=(width + 5, height + 4), layout="constrained")
    (corner, above), (beside, axes) = figure.subplots(
        2, 2, sharex="col", sharey="row", width_ratios=[0.8, width], height_ratios=[0.8, height]
    )
    corner.axis("off")
    z = z.loc[_ordered(beside, z, upright=False), _ordered(above, z.T, upright=True)]
    limit = max(3.0, float(np.nanquantile(z.abs(), 0.995)))
    image = axes.imshow(z.to_numpy(float), "RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
    down, across = np.nonzero(q.loc[z.index, z.columns].to_numpy() < SIGNIFICANT_Q)
    axes.scatter(across, down, 70 * cell, "white", edgecolors="black", linewidths=0.4)
    cut = set(tested.dropna(subset="cut")["tissue"]) if "cut" in tested else set()
    size = 6 if cell == CELL_INCHES else 8
    names = [label(name) + " (cut)" * (name in cut) for name in z.columns]
    axes.set_xticks(range(z.shape[1]), names, rotation=90, fontsize=size)
    axes.set_yticks(range(len(z)), map(label, z.index), fontsize=size)
    axes.tick_params(left=False, labelleft=False, labelright=True, right=True)
    figure.colorbar(image, ax=axes, label="z", shrink=min(1, 2.5 / height), aspect=12, pad=0.02)
    figure.suptitle(f"Connectivity; a dot marks q < {SIGNIFICANT_Q} over all {len(tested):,} pairs")
    return figure
