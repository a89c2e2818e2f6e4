"""Pathway p-values from gene scores, with neighbouring genes fused."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from cisgraph.analysis.fdr import benjamini_hochberg
from cisgraph.analysis.gene_scores import sums
from cisgraph.analysis.gene_scores.genes import Scorer
from cisgraph.analysis.intervals import Intervals
from cisgraph.analysis.mhc import in_extended_mhc
from cisgraph.analysis.normal import LN10, absolute_z
from cisgraph.errors import InputError
from cisgraph.tally import Tally

Unit = tuple[int, ...]
COLUMNS = ["pathway", "genes", "units", "chi2", "p", "neg_log10_p", "q"]


def score_pathways(
    scorer: Scorer,
    scores: pd.DataFrame,
    pathways: Mapping[str, Collection[str]],
    threads: int,
    tally: Tally,
) -> pd.DataFrame:
    """A row for each pathway with two or more scored genes, the strongest first."""
    if not scorer.options.keep_mhc:
        inside = in_extended_mhc(scores)
        tally.count("genes of the MHC, left out of pathways", int(inside.sum()))
        scores = scores[~inside]
    number = {gene: row for row, gene in enumerate(scores["gene"].tolist())}
    places = Intervals.of(scores)
    members = {
        name: np.array(sorted({number[gene] for gene in genes if gene in number}), np.intp)
        for name, genes in pathways.items()
    }
    units: dict[str, list[Unit]] = {}
    for name, rows in members.items():
        if len(rows) > 1:
            gaps = places.starts[rows[1:]] - np.maximum.accumulate(places.ends[rows[:-1]])
            chains = np.split(rows, np.flatnonzero(gaps > scorer.options.fusion_distance) + 1)
            units[name] = [tuple(chain.tolist()) for chain in chains]
    if not units:
        raise InputError("no pathway has two scored genes; check how its genes are named")
    tally.count("pathways with fewer than two scored genes, left out", len(pathways) - len(units))

    fused = sorted({unit for chains in units.values() for unit in chains if len(unit) > 1})
    tally.count("runs of neighbouring genes, each scored as one", len(fused))
    spans, single = scorer.spans(scores), scores["neg_log10_p"].to_numpy()
    afresh = scorer.score([spans[list(unit)] for unit in fused], threads, "Scoring fused genes")
    strength = np.r_[single, afresh["neg_log10_p"].to_numpy(np.float64)]
    # Ranks stand in for p-values, since a polygenic trait lifts the scores of all genes.
    ordered = np.sort(-single)
    ranks = np.searchsorted(ordered, -strength) + np.searchsorted(ordered, -strength, "right") + 1
    chi2 = absolute_z(-np.log10(ranks / 2 / (len(single) + 1))) ** 2
    chi2_of = dict(zip([*((row,) for row in range(len(single))), *fused], chi2, strict=True))

    table = pd.DataFrame(
        [
            (name, len(members[name]), len(chains), sum(map(chi2_of.__getitem__, chains)))
            for name, chains in units.items()
        ],
        columns=COLUMNS[:4],
    )
    table["neg_log10_p"] = [
        abs(sums.log_tail(np.ones(1), total, degrees)) / LN10
        for total, degrees in zip(table["chi2"], table["units"], strict=True)
    ]
    table["p"] = 10 ** -table["neg_log10_p"]
    table["q"] = benjamini_hochberg(table["p"])
    order = ["neg_log10_p", "pathway"]
    return table[COLUMNS].sort_values(order, ascending=[False, True], ignore_index=True)
