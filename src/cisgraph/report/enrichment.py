"""Plots of enrichments and of traits' similarity."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

from cisgraph.analysis.enrichment.options import BASELINE
from cisgraph.analysis.enrichment.result import Comparison, Enrichment
from cisgraph.analysis.fdr import SIGNIFICANT_Q
from cisgraph.errors import InputError
from cisgraph.report.file_names import file_stems
from cisgraph.report.style import DARK, PLAIN, STRONG, label, only, panels

MOST_ROWS, NAMED_GROUPS = 40, 8


def plot_weights(result: Enrichment, trait: str | None = None, model: str = "ridge") -> Figure:
    """The most enriched annotations, with their 95% intervals."""
    trait, tested = only(result.weights(model).dropna(subset="z"), "trait", trait)
    rows = tested.head(MOST_ROWS)
    figure, (axes,) = panels(1, 8, 1.6 + 0.22 * len(rows))
    places, significant = np.arange(len(rows)), (rows["q"] < SIGNIFICANT_Q).to_numpy()
    for chosen, colour in [(significant, STRONG), (~significant, PLAIN)]:
        own = rows[chosen]
        axes.errorbar(own["weight"], places[chosen], xerr=1.96 * own["se"], fmt="o", color=colour)
    marks = np.where(rows["group"] == BASELINE, " (baseline)", "")
    axes.set_yticks(places, [label(it) for it in rows["annotation"] + marks], fontsize=8)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set(ylim=(len(rows) - 0.3, -0.7))
    axes.set_xlabel(
        f"weight on the log odds, with its 95% interval; in colour, q < {SIGNIFICANT_Q}"
    )
    shown = f", best {len(rows)} of {len(tested)}" * (len(rows) < len(tested))
    figure.suptitle(f"{label(trait)}: {model} model{shown}")
    return figure


def _heat_map(axes: Axes, values: pd.DataFrame, limit: float, legend: str) -> None:
    image = axes.imshow(values.to_numpy(float), "RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
    size = 8 if max(values.shape) <= 60 else 5
    axes.set_xticks(range(values.shape[1]), map(label, values.columns), rotation=90, fontsize=size)
    axes.set_yticks(range(len(values)), map(label, values.index), fontsize=size)
    axes.figure.colorbar(image, label=legend, shrink=min(1, 12 / len(values)), aspect=12)


def _leading(z: pd.DataFrame) -> pd.DataFrame:
    """The columns with the highest z, each trait's own together."""
    best = z[z.max().nlargest(MOST_ROWS).index]
    return best.iloc[:, np.argsort(best.fillna(-np.inf).to_numpy().argmax(axis=0), kind="stable")]


def plot_heat_map(result: Enrichment, model: str = "groups") -> Figure:
    """z of each trait in each cell group or annotation. A star marks q < 0.05."""
    rows = result.weights(model).dropna(subset="z")
    rows = rows if (rows["group"] == BASELINE).all() else rows[rows["group"] != BASELINE]
    if rows.empty:
        raise InputError("no trait has an enrichment, so there is nothing to plot")
    z, q = (rows.pivot_table(it, "trait", "annotation") for it in ("z", "q"))
    z = _leading(z)
    figure, (axes,) = panels(1, 3.5 + 0.25 * z.shape[1], 3 + 0.3 * len(z))
    _heat_map(axes, z, max(3, float(z.abs().max().max())), "z")
    down, across = np.nonzero(q[z.columns].to_numpy() < SIGNIFICANT_Q)
    axes.scatter(across, down, marker="*", color="white", edgecolors=DARK, linewidths=0.5, s=70)
    figure.suptitle(f"{model.capitalize()} model; a star marks q < {SIGNIFICANT_Q}")
    return figure


def plot_path(result: Enrichment, trait: str | None = None) -> Figure:
    """Each active group's sum of z, and the penalised likelihood, by sparsity."""
    trait, path = only(result.path, "trait", trait)
    figure, (scores, likelihood) = panels(2, 5, 3.8)
    curves = path.pivot_table("score", "sparsity", "group")
    active = curves[path["group"][path["active"]].unique()]
    for number, group in enumerate(active.sum().sort_values(ascending=False).index):
        style = {"color": colormaps["Dark2"](number), "label": " " + label(str(group))}
        scores.plot(active[group], "o-", **(style if number < NAMED_GROUPS else {"color": PLAIN}))
    scores.axhline(0, color="black", linewidth=0.8)
    if active.shape[1]:
        scores.legend(frameon=False, fontsize=8)
    else:
        scores.text(0.5, 0.5, "no group is active", ha="center", transform=scores.transAxes)
    values = path.groupby("sparsity")["likelihood"].first()
    likelihood.plot(values - values.max(), "o-", color=DARK)
    scores.set(xlabel="sparsity", ylabel="sum of the group's z", xlim=(0.05, 0.95))
    likelihood.set(xlabel="sparsity", ylabel="penalised log likelihood, from its highest")
    figure.suptitle(f"{label(trait)}: the enrichment path")
    return figure


def plot_partial_correlations(
    result: Enrichment, trait: str | None = None, model: str = "sparse"
) -> Figure:
    """Minus the partial correlations of the strongest weights, which is high for overlap."""
    trait, tested = only(result.weights(model).dropna(subset="z"), "trait", trait)
    names = tested["annotation"].head(MOST_ROWS).tolist()
    pairs = result.pairs[(result.pairs["trait"] == trait) & (result.pairs["model"] == model)]
    upper = pairs.pivot_table("partial_correlation", "annotation", "other")
    overlap = -upper.combine_first(upper.T).loc[names, names]
    if len(names) > 2:
        distances = (1 - overlap.to_numpy())[np.triu_indices(len(names), 1)]
        order = hierarchy.leaves_list(hierarchy.linkage(distances.clip(0), "average"))
        overlap = overlap.iloc[order, order]
    figure, (axes,) = panels(1, 4.5 + 0.2 * len(names), 3.3 + 0.2 * len(names))
    _heat_map(
        axes, overlap.mask(np.eye(len(names), dtype=bool)), 1, "minus the partial correlation"
    )
    figure.suptitle(f"{label(trait)}: overlap of annotations, {model} model")
    return figure


def plot_comparison(result: Comparison) -> Figure:
    """The traits' dendrogram, beside their similarity."""
    order, count = result.clusters["trait"].tolist(), len(result.clusters)
    side = min(14, 3 + 0.25 * count)
    figure = Figure(figsize=(side + 4, side), layout="constrained")
    tree, matrix = figure.subplots(1, 2, width_ratios=[1, 3])
    drawn = hierarchy.dendrogram(result.tree, no_plot=True)
    for places, heights in zip(drawn["icoord"], drawn["dcoord"], strict=True):
        tree.plot(heights, np.array(places) / 10 - 0.5, color=DARK, linewidth=1.2)
    tree.set(ylim=(count - 0.5, -0.5), yticks=[], xlabel="1 - correlation")
    tree.set_xlim(1.05 * max(float(result.tree[:, 2].max()), 0.01), 0)
    tree.spines[["top", "left", "right"]].set_visible(False)
    _heat_map(matrix, result.similarity.loc[order, order], 1, "correlation")
    colours = pd.factorize(result.clusters["cluster"])[0] % 7
    for tick, colour in zip(matrix.get_yticklabels(), colours.tolist(), strict=True):
        tick.set_color(colormaps["Dark2"](colour))
    return figure


def save_plots(result: Enrichment, model: str, folder: Path) -> list[Path]:
    figures = {}
    weighted = result.weights(model).dropna(subset="z")
    for trait, stem in file_stems(result.table["trait"].unique()).items():
        if len(result.path):
            figures[f"{stem}_path"] = plot_path(result, trait)
        if (weighted["trait"] == trait).any():
            figures[f"{stem}_weights"] = plot_weights(result, trait, model)
            figures[f"{stem}_overlap"] = plot_partial_correlations(result, trait, model)
    if len(weighted):
        figures["heat_map"] = plot_heat_map(result, model)
    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        figure.savefig(folder / f"{name}.png", dpi=130)
    return [folder / f"{name}.png" for name in figures]
