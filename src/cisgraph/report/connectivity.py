"""Plots of a connectivity result."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from cisgraph.analysis.connectivity.result import Connectivity
from cisgraph.analysis.fdr import SIGNIFICANT_Q
from cisgraph.errors import InputError
from cisgraph.report.file_names import file_stems
from cisgraph.report.style import BAND, DARK, PLAIN, STRONG, label, only, panels


def _tested(result: Connectivity, trait: str | None) -> tuple[str, pd.DataFrame]:
    trait, rows = only(result.table, "trait", trait)
    rows = rows.dropna(subset="z")
    if rows.empty:
        raise InputError(f"{trait} was tested in no tissue, so there is nothing to plot")
    return trait, rows


def plot_ranking(result: Connectivity, trait: str | None = None, *, tissues: int = 40) -> Figure:
    """The best tissues as bars of z, with the significant ones in colour."""
    trait, tested = _tested(result, trait)
    rows = tested.head(tissues)
    figure = Figure(figsize=(8, 1.9 + 0.22 * len(rows)), layout="constrained")
    axes = figure.subplots()
    significant = rows["q"] < SIGNIFICANT_Q
    places = np.arange(len(rows))
    bars = axes.barh(places, rows["z"], color=np.where(significant, STRONG, PLAIN).tolist())
    q_labels = [f"q = {q:.2g}" if q < SIGNIFICANT_Q else "" for q in rows["q"]]
    axes.bar_label(bars, q_labels, padding=3, fontsize=8)
    axes.set_yticks(places, [label(name) for name in rows["tissue"]], fontsize=8)
    axes.set_ylim(len(rows) - 0.3, -0.7)
    axes.margins(x=0.18)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_xlabel("connectivity of the top genes (z against the null)")
    shown = f"best {len(rows)} of {len(tested)} tissues" if len(rows) < len(tested) else "tissues"
    figure.suptitle(f"{label(trait)}: {shown} by connectivity")
    axes.spines[["top", "right"]].set_visible(False)
    legend = [Patch(color=STRONG), Patch(color=PLAIN)]
    labels = [f"q < {SIGNIFICANT_Q}", "not significant"]
    figure.legend(legend, labels, loc="outside lower center", ncols=2, frameon=False)
    return figure


def plot_curves(result: Connectivity, trait: str | None = None, *, tissues: int = 6) -> Figure:
    """The best tissues' enrichment curves, each over the middle 95% of its null."""
    trait, tested = _tested(result, trait)
    rows = tested.head(tissues)
    across = min(3, len(rows))
    down = -(-len(rows) // across)
    figure = Figure(figsize=(max(6, 3.8 * across), 1 + 2.6 * down), layout="constrained")
    grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    curves = result.curves[result.curves["trait"] == trait]
    for axes, (tissue, z, q) in zip(grid, rows[["tissue", "z", "q"]].to_numpy(), strict=False):
        curve = curves[curves["tissue"] == tissue]
        observed, low, high = (
            np.log2(curve[name] / curve["median"]) for name in ("observed", "low", "high")
        )
        axes.fill_between(curve["k"], low, high, color=BAND, label="middle 95% of the null")
        axes.axhline(0, color=PLAIN, linewidth=0.8)
        colour = STRONG if q < SIGNIFICANT_Q else DARK
        axes.plot(
            curve["k"],
            observed,
            color=colour,
            marker="." if len(curve) < 5 else "",
            label="observed",
        )
        axes.set_xscale("log")
        axes.set_title(f"{label(tissue)}\nz = {z:.1f}, q = {q:.2g}", fontsize=9)
        axes.spines[["top", "right"]].set_visible(False)
    for axes in grid[len(rows) :]:
        axes.remove()
    grid[0].legend(frameon=False, fontsize=8)
    figure.suptitle(f"{label(trait)}: connectivity among the top genes")
    figure.supxlabel("number of top genes", fontsize=10)
    figure.supylabel("log2 (observed / null median)", fontsize=10)
    return figure


def plot_types(result: Connectivity) -> Figure:
    """For each trait, the best q within each type of network."""
    best = result.best_of_types()
    traits = best["trait"].unique().tolist()
    figure, (axes,) = panels(1, 8, 2.4 + 0.3 * len(traits))
    types = best.groupby("type")
    marks = []
    for number, (_, rows) in enumerate(types):
        places = rows["trait"].map(traits.index) + 0.5 * (number + 0.5) / types.ngroups - 0.25
        marks += axes.plot(-np.log10(rows["q"]), places, "osD^v"[number % 5])
    axes.axvline(-np.log10(SIGNIFICANT_Q), color=PLAIN, linestyle="--", linewidth=0.8)
    axes.set_yticks(range(len(traits)), [label(trait) for trait in traits])
    axes.set(ylim=(len(traits) - 0.5, -0.5), xlabel="-log10 q of the best network")
    axes.set_title(f"Types of network (the line is q = {SIGNIFICANT_Q})")
    figure.legend(
        marks,
        [label(str(name)) for name, _ in types],
        loc="outside lower center",
        ncols=3,
        frameon=False,
    )
    return figure


def save_plots(result: Connectivity, folder: Path) -> list[Path]:
    """Write `<trait>_ranking.png` and `<trait>_curves.png`, and `types.png` for a run by type."""
    folder.mkdir(parents=True, exist_ok=True)
    plots = {
        folder / f"{stem}_{kind}.png": partial(plot, result, trait)
        for trait, stem in file_stems(result.table.dropna(subset="z")["trait"].unique()).items()
        for kind, plot in [("ranking", plot_ranking), ("curves", plot_curves)]
    }
    if "type" in result.table:
        plots[folder / "types.png"] = partial(plot_types, result)
    for path, plot in plots.items():
        plot().savefig(path, dpi=130)
    return list(plots)
