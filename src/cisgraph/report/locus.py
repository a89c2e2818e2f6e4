"""The plot of a fine-mapped locus."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cisgraph.analysis.finemap.result import Finemapping
from cisgraph.circuit import Findings
from cisgraph.report.file_names import file_stems
from cisgraph.report.style import BAND, DARK, PLAIN, STRONG, label, only, panels

MOST_TRACKS, GENE_ROWS = 10, 5


def plot_locus(result: Finemapping, locus: str | None = None, trait: str | None = None) -> Figure:
    """p coloured by LD with the lead, PIPs with their credible sets, annotations and genes."""
    _, rows = only(only(result.table, "trait", trait)[1], "locus", locus)
    rows, placed = rows.reset_index(drop=True), rows["position"].notna().all()
    rows["x"] = rows["position"].to_numpy(float) / 1e6 if placed else rows.index + 1.0
    marks = rows["annotations"].str.split("; ").explode().replace("", None).dropna()
    tracks = rows["pip"][marks.index].groupby(marks.to_numpy()).sum().nlargest(MOST_TRACKS).index
    genes = result.genes[result.genes["chromosome"] == rows["chromosome"][0]]
    genes = genes[(genes["end"] > 1e6 * rows["x"].min()) & (genes["start"] < 1e6 * rows["x"].max())]
    heights = [
        2.4,
        2,
        *([0.2 + 0.2 * len(tracks)] * bool(len(tracks))),
        *([1.3] * bool(len(genes))),
    ]

    figure = Figure(figsize=(9, sum(heights) + 1), layout="constrained")
    column_of_axes = list(figure.subplots(len(heights), sharex=True, height_ratios=heights))
    strength, chance, *rest = column_of_axes
    ordered = rows.sort_values("r2_lead")
    points = strength.scatter(
        ordered["x"], ordered["neg_log10_p"], 14, ordered["r2_lead"], cmap="viridis", vmin=0, vmax=1
    )
    odd = rows[rows["check"] != ""]
    strength.plot(odd["x"], odd["neg_log10_p"], "x", color=STRONG, label="disagrees with LD")
    if len(odd):
        strength.legend(frameon=False, fontsize=8)
    figure.colorbar(points, ax=strength, label="r² with the lead", aspect=12, pad=0.01)
    strength.set(ylabel="-log10 p", ylim=(0, None))
    _pips(chance, rows)
    limits = strength.get_xlim()
    if len(tracks):
        axes = rest.pop(0)
        places = [rows["x"][marks.index[marks == name]].to_numpy() for name in tracks]
        axes.eventplot(places, colors=DARK, linelengths=0.7, linewidths=0.6)
        axes.set_yticks(range(len(tracks)), map(label, tracks), fontsize=7)
        axes.set_ylim(len(tracks) - 0.5, -0.5)
    if rest:
        _genes(rest[0], genes, limits)
    for axes in column_of_axes:
        axes.spines[["top", "right"]].set_visible(False)
    along = f"chromosome {rows['chromosome'][0]} (Mb)" if placed else "variant, in the file's order"
    column_of_axes[-1].set(xlabel=along, xlim=limits)
    column_of_axes[-1].ticklabel_format(axis="x", useOffset=False)
    figure.suptitle(": ".join(map(label, dict.fromkeys([rows["trait"][0], rows["locus"][0]]))))
    return figure


def _pips(axes: Axes, rows: pd.DataFrame) -> None:
    if (rows["pip"] != rows["pip_flat"]).any():
        axes.vlines(rows["x"], rows["pip_flat"], rows["pip"], color=BAND, linewidth=1)
        axes.plot(rows["x"], rows["pip_flat"], "_", color=PLAIN, label="without annotations")
    for _, own in rows.groupby("credible_set"):
        if not (number := int(own["credible_set"].iloc[0])):
            axes.plot(own["x"], own["pip"], ".", color=PLAIN, markersize=4)
            continue
        name = (
            f"set {number}: {label(own['variant'].iloc[int(own['pip'].argmax())])}, of {len(own)}"
        )
        axes.plot(
            own["x"],
            own["pip"],
            "o",
            color=colormaps["Dark2"]((number - 1) % 7),
            markersize=5,
            label=name,
        )
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, fontsize=7, loc="upper left", bbox_to_anchor=(1, 1))
    axes.set(ylabel="PIP", ylim=(-0.03, 1.05))


def _genes(axes: Axes, genes: pd.DataFrame, limits: tuple[float, float]) -> None:
    reach, letter = np.full(GENE_ROWS, -np.inf), (limits[1] - limits[0]) / 110
    for gene in genes.sort_values("start").to_dict("records"):
        start, end = np.clip([gene["start"] / 1e6, gene["end"] / 1e6], *limits)
        name = {"+": "{}→", "-": "←{}"}.get(gene["strand"], "{}").format(label(gene["symbol"]))
        half = max(end - start, letter * len(name)) / 2
        free = np.flatnonzero(reach < (start + end) / 2 - half)
        row = int(free[0] if len(free) else reach.argmin())
        reach[row] = (start + end) / 2 + half
        axes.plot([start, end], [row, row], color=DARK, linewidth=3, solid_capstyle="butt")
        axes.text((start + end) / 2, row - 0.15, name, ha="center", fontsize=7, style="italic")
    axes.set(yticks=[], ylim=(np.count_nonzero(reach > -np.inf) - 0.6, -0.9))
    axes.spines["left"].set_visible(False)


def plot_check(findings: Findings) -> Figure:
    """Each measure's mean among the top variants by PIP and by p."""
    measures = findings.details.groupby("measure", sort=False)
    figure, row = panels(measures.ngroups, 4.2, 3.6)
    for axes, (name, rows) in zip(row, measures, strict=True):
        axes.plot(rows["top"], rows["by_pip"], "o-", color=STRONG, label="by PIP", markersize=3)
        axes.plot(rows["top"], rows["by_p"], "o-", color=DARK, label="by p", markersize=3)
        axes.axhline(rows["all"].iloc[0], color=PLAIN, linestyle="--", label="all variants")
        axes.set(title=label(str(name)), xlabel="top variants")
    row[0].set_ylabel("mean")
    row[0].legend(frameon=False)
    return figure


def save_plots(result: Finemapping, folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    loci = {
        " ".join(dict.fromkeys(it)): it
        for it in zip(result.loci["trait"], result.loci["locus"], strict=True)
    }
    for name, stem in file_stems(loci).items():
        trait, locus = loci[name]
        plot_locus(result, locus, trait).savefig(folder / f"{stem}.png", dpi=130)
    return len(loci)
