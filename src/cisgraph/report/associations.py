"""Manhattan and QQ plots of variants or genes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import betaincinv

from cisgraph.analysis.gene_scores.result import GeneScores
from cisgraph.analysis.gwas.quality import inflation
from cisgraph.analysis.gwas.variants import Gwas, codes
from cisgraph.analysis.intervals import CHROMOSOMES
from cisgraph.arrays import Doubles, Indices
from cisgraph.report.style import BAND, DARK, PLAIN, STRONG, label, only

GENOME_WIDE_P = 5e-8
NAMED_GENES = 12
# Points closer than one of these cells are drawn once, so millions take no longer than thousands.
COLUMNS, ROWS = 2_000, 600


def plot_associations(result: Gwas | GeneScores, trait: str | None = None) -> Figure:
    """-log10 p along the genome, and against its null quantiles."""
    figure = Figure(figsize=(12.5, 4), layout="constrained")
    manhattan, quantiles = figure.subplots(1, 2, width_ratios=[3, 1], sharey=True)
    if isinstance(result, Gwas):
        chromosomes, positions = codes(result.variants, "chromosome"), result.column("position")
        strength, threshold = result.column("neg_log10_p"), GENOME_WIDE_P
        title = f"{len(result):,} variants, genomic inflation {inflation(result):.2f}"
    else:
        table = result.table
        if "trait" in table:
            trait, table = only(table, "trait", trait)
        chromosomes = CHROMOSOMES.get_indexer(pd.Index(table["chromosome"]))
        positions = ((table["start"] + table["end"]) // 2).to_numpy(np.int64, na_value=0)
        strength, threshold = table["neg_log10_p"].to_numpy(), 0.05 / len(table)
        title = f"{len(table):,} genes"
    line = -float(np.log10(threshold))
    top = 1.12 * max(float(strength.max()), line)
    x = _manhattan(manhattan, chromosomes, positions, strength, line, top)
    if isinstance(result, GeneScores):
        _name_peaks(
            manhattan, table["gene"].tolist(), x, np.where(chromosomes < 0, 0, strength), line
        )
    manhattan.set_title(f"{label(trait)}: {title}" if trait else title, loc="left")
    manhattan.set_title(f"dashed: p = {threshold:.2g}", loc="right", fontsize=8, color=DARK)
    _quantiles(quantiles, strength)
    manhattan.set_ylim(0, top)
    for axes in (manhattan, quantiles):
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _manhattan(
    axes: Axes, chromosomes: Indices, positions: Indices, strength: Doubles, line: float, top: float
) -> Doubles:
    """Returns each point's x, from 0 to 1."""
    axes.set_ylabel("-log10 p")
    placed = chromosomes >= 0
    if not placed.any():
        axes.text(0.5, 0.5, "no positions", ha="center", transform=axes.transAxes)
        axes.set_xticks([])
        return np.zeros(len(placed))
    spans = pd.Series(positions[placed]).groupby(chromosomes[placed]).agg(["min", "max"])
    lengths = (spans["max"] - spans["min"] + 1).to_numpy(np.float64)
    gap = 0.004 * lengths.sum()
    firsts, whole = np.cumsum(lengths + gap) - lengths, (lengths + gap).sum() + gap
    shift, shade = np.zeros(len(CHROMOSOMES)), np.zeros(len(CHROMOSOMES), int)
    shift[spans.index], shade[spans.index] = firsts - spans["min"], np.arange(len(spans)) % 2
    x: Doubles = np.where(placed, (positions + shift[chromosomes]) / whole, 0)

    shown = np.full((COLUMNS + 1) * (ROWS + 1), -1)
    cells = (x * COLUMNS).astype(np.intp) * (ROWS + 1) + (strength / top * ROWS).astype(np.intp)
    shown[cells[placed]] = np.flatnonzero(placed)
    shown = shown[shown >= 0]
    colours = np.where(strength[shown] > line, 2, shade[chromosomes[shown]])
    for number, colour in enumerate((DARK, PLAIN, STRONG)):
        rows = shown[colours == number]
        axes.plot(x[rows], strength[rows], ".", color=colour, markersize=4, rasterized=True)
    axes.axhline(line, color=STRONG, linewidth=0.7, linestyle="--")
    axes.set_xlim(0, 1)
    if len(spans) == 1:
        ticks = np.linspace(0, lengths[0], 6)
        places = [f"{(spans['min'].iloc[0] + it) / 1e6:,.2f}" for it in ticks]
        axes.set_xticks((firsts[0] + ticks) / whole, places)
        axes.set_xlabel(f"chromosome {CHROMOSOMES[spans.index[0]]} (Mb)")
    else:
        axes.set_xticks((firsts + lengths / 2) / whole, CHROMOSOMES[spans.index], fontsize=7)
        axes.set_xlabel("chromosome")
    return x


def _name_peaks(axes: Axes, genes: list[str], x: Doubles, strength: Doubles, line: float) -> None:
    named: list[int] = []
    for row in np.argsort(-strength)[: np.count_nonzero(strength > line)].tolist():
        if len(named) < NAMED_GENES and all(abs(x[row] - x[other]) > 0.06 for other in named):
            named.append(row)
            place = (x[row], strength[row])
            side = "left" if x[row] < 0.03 else "right" if x[row] > 0.97 else "center"
            axes.annotate(
                label(genes[row]), place, (0, 4), textcoords="offset points", ha=side, fontsize=8
            )


def _quantiles(axes: Axes, strength: Doubles) -> None:
    count = len(strength)
    ranks = np.unique(np.geomspace(1, count, 3000).round().astype(np.intp))
    expected = -np.log10(ranks / (count + 1))
    low, high = (-np.log10(betaincinv(ranks, count + 1 - ranks, it)) for it in (0.975, 0.025))
    axes.fill_between(expected, low, high, color=BAND, linewidth=0)
    axes.plot(expected, expected, color=PLAIN, linewidth=0.8)
    axes.plot(expected, np.sort(strength)[count - ranks], ".", color=DARK, markersize=4)
    axes.set_xlim(left=0)
    axes.set_xlabel("expected -log10 p")
    axes.set_title("band: 95% of independent null tests", fontsize=8, color=DARK)
