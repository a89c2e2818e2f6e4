"""Plots of the studies of circuits."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from cisgraph.analysis.circuits.clustering import Clustering
from cisgraph.analysis.circuits.positions import THRESHOLD
from cisgraph.circuit import Findings
from cisgraph.report.style import BAND, DARK, PLAIN, STRONG, label, panels

ARCHITECTURE = {
    "tfs_per_gene": "TFs per gene",
    "targets_per_tf": "targets per TF",
    "clustering": "clustering coefficient",
    "path_length": "mean shortest path",
    "enhancers_per_isoform": "enhancers per isoform",
    "stability": "edges that stay when\na sample is left out",
}


def plot_windows(findings: Findings) -> Figure:
    """Enrichment by distance, with a curve for each tenth of motif confidence."""
    analyses = findings.details.groupby("analysis", sort=False)
    figure, row = panels(analyses.ngroups, 4.4, 3.8)
    for axes, (analysis, curves) in zip(row, analyses, strict=True):
        for _, curve in curves.groupby("confidence", dropna=False):
            level = curve["confidence"].iloc[0]
            colour = STRONG if np.isnan(level) else colormaps["viridis"](level)
            line = curve["distance"], curve["enrichment"]
            axes.plot(*line, color=colour, label=f"{level:.1f}", linewidth=1)
        axes.axhline(THRESHOLD, color=PLAIN, linestyle="--", linewidth=0.8)
        signed = bool(curves["distance"].min() < 0)
        axes.set(title=analysis, xlabel="distance in bases" + ", upstream negative" * signed)
        axes.set_ylim(bottom=0)
        if curves["confidence"].notna().any():
            axes.legend(title="confidence", fontsize=7, title_fontsize=8, frameon=False, ncols=2)
    row[0].set_ylabel("observed / expected")
    return figure


def plot_distance(curve: pd.DataFrame) -> Figure:
    """The fitted curve over the eQTLs' density."""
    figure, (axes,) = panels(1, 6, 4)
    axes.plot(curve["distance"], curve["observed"], "o", color=PLAIN, label="eQTLs per base")
    axes.plot(curve["distance"], curve["weight"], color=STRONG, label="weight")
    axes.set(xscale="log", yscale="log", xlabel="bases from the gene's start")
    axes.set(ylabel="relative to the maximum", title="Weight of an enhancer by its distance")
    axes.legend(frameon=False)
    return figure


def plot_validation(findings: Findings) -> Figure:
    """Each method's AUPR in each case; or, against RNA-seq, the genes' correlations."""
    if "correlation" in findings.details:
        figure, (axes,) = panels(1, 6, 4)
        axes.hist(findings.details["correlation"], np.linspace(-1, 1, 21).tolist(), color=STRONG)
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set(xlabel="Spearman correlation across tissues", ylabel="genes")
        axes.set_title("Weighted in-degree against expression")
        return figure
    kinds = findings.details.groupby("edges", sort=False)
    figure, row = panels(kinds.ngroups, 5.2, 3.6)
    for axes, (edges, cases) in zip(row, kinds, strict=True):
        methods = cases.groupby("method", sort=False)["aupr"]
        for place, (_, values) in enumerate(methods):
            axes.barh(place, values.median(), color=BAND if place else "#fdba74")
            spread = np.linspace(-0.3, 0.3, len(values) + 2)[1:-1]
            axes.plot(values, place + spread, ".", color=DARK if place else STRONG, markersize=4)
        axes.set_yticks(range(methods.ngroups), cases["method"].unique().tolist())
        axes.invert_yaxis()
        axes.set(title=f"{edges} edges", xlabel="AUPR of each case, and the median", xlim=(0, 1.02))
    return figure


def _height(rows: int) -> tuple[float, float]:
    """A figure's height in inches, and a font size at which this many names fit it."""
    per_row = min(0.2, 80 / rows)
    return max(4, 1.4 + per_row * rows), per_row * 42


def _names(names: Sequence[str]) -> list[str]:
    return [label(name) for name in names]


def plot_dendrogram(clustering: Clustering) -> Figure:
    """The tree, with each cluster in a colour and under its name or term."""
    table, tree = clustering.table, clustering.tree
    count = len(table)
    height, font_size = _height(count)
    figure, (axes,) = panels(1, 10, height)
    colours = dict(
        zip(table["cluster"].unique(), cycle(colormaps["Dark2"](range(7))), strict=False)
    )
    leaves = table.reset_index().set_index("tissue").loc[clustering.similarity.index]
    places, heights = leaves["index"].tolist(), [0.0] * count
    clusters: list[str | None] = leaves["cluster"].tolist()
    for first, second, distance in zip(*tree[:, :2].astype(int).T, tree[:, 2], strict=True):
        joined = clusters[first] if clusters[first] == clusters[second] else None
        axes.plot(
            [heights[first], distance, distance, heights[second]],
            [places[first], places[first], places[second], places[second]],
            color=colours.get(joined, PLAIN),
            linewidth=1.2,
        )
        places.append((places[first] + places[second]) / 2)
        heights.append(distance)
        clusters.append(joined)
    axes.set_yticks(range(count), _names(table["tissue"].tolist()), fontsize=font_size)
    for tick, cluster in zip(axes.get_yticklabels(), table["cluster"], strict=True):
        tick.set_color(colours[cluster])
    groups = [members for _, members in table.groupby("cluster")]
    titles = [it.get("term", it["cluster"]).fillna(it["cluster"]).iloc[0] for it in groups]
    side = axes.secondary_yaxis("right")
    side.set_ticks([np.mean(it.index) for it in groups], _names(titles), fontsize=font_size)
    for tick, members in zip(side.get_yticklabels(), groups, strict=True):
        tick.set_color(colours[members["cluster"].iloc[0]])
    axes.set(ylim=(count - 0.5, -0.5), xlabel="distance (from 1 - extended Jaccard similarity)")
    axes.set_xlim(left=0)
    axes.set_title(f"{count} networks in {len(groups)} clusters")
    return figure


def plot_stats(findings: Findings) -> Figure:
    """The networks' architecture side by side, those with most TFs per gene first."""
    table = findings.table.sort_values(["tfs_per_gene", "tissue"], ascending=[False, True])
    shown = [name for name in ARCHITECTURE if name in table and table[name].notna().any()]
    height, font_size = _height(len(table))
    figure, row = panels(len(shown), 2 + 3 / len(shown), height, sharey=True)
    for axes, name in zip(row, shown, strict=True):
        axes.barh(range(len(table)), table[name], color=STRONG if axes is row[0] else PLAIN)
        axes.set_title(ARCHITECTURE[name], fontsize=10)
    row[0].set_yticks(range(len(table)), _names(table["tissue"].tolist()), fontsize=font_size)
    row[0].set_ylim(len(table) - 0.3, -0.7)
    return figure
