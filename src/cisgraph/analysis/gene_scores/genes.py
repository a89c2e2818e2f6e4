"""p-values of genes, and of any other sets of windows."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.gene_scores import maxima, sums
from cisgraph.analysis.gene_scores.options import ScoreOptions
from cisgraph.analysis.gwas.genotypes import Packed, minor_frequencies, patterns, standardised
from cisgraph.analysis.gwas.imputation import observed
from cisgraph.analysis.gwas.matching import match
from cisgraph.analysis.gwas.quality import require_whole
from cisgraph.analysis.gwas.variants import Gwas, Panel, sites
from cisgraph.analysis.intervals import Intervals
from cisgraph.analysis.lapack import eigenvalues, one_blas_thread
from cisgraph.analysis.normal import LN10, absolute_z
from cisgraph.arrays import Indices
from cisgraph.errors import InputError
from cisgraph.progress import bar
from cisgraph.tally import Tally
from cisgraph.workers import spread

# A unit's SNPs, -log10 p and relative standard error.
Score = tuple[int, float, float]
UNITS_AT_ONCE, SNPS_AT_ONCE = 32, 20_000


class Scorer:
    """A GWAS matched with a panel."""

    def __init__(self, gwas: Gwas, panel: Panel, options: ScoreOptions, tally: Tally) -> None:
        gwas = observed(gwas, tally)
        require_whole(gwas, "gene scores")
        found = match(gwas, panel, tally, signed=False)
        self.options, self._panel, self._rows = options, panel, found.panel_rows
        self._strength = gwas.column("neg_log10_p")[found.rows]
        self._sites = sites(panel.variants)[found.panel_rows]

    def spans(self, genes: pd.DataFrame) -> NDArray[np.intp]:
        """For each gene, the first matched variant in its window and the one after the last."""
        windows = Intervals.of(genes).widened(self.options.window, self.options.window)
        bounds = np.column_stack([windows.starts, windows.ends])
        return np.searchsorted(self._sites, bounds, "right")

    def score(self, units: Sequence[NDArray[np.intp]], threads: int, label: str) -> pd.DataFrame:
        """Each unit is some rows of `spans`, and is scored on the union of their variants."""
        scores: list[Score] = []
        with one_blas_thread(), bar(label, len(units)) as advance:
            for batch in spread(_score_batch, map(self._work_on, _batches(units)), threads):
                scores += batch
                advance(len(batch))
        return pd.DataFrame(scores, columns=["n_snps", "neg_log10_p", "relative_se"])

    def _work_on(self, units: Sequence[NDArray[np.intp]]) -> _Work:
        variants = _union(np.concatenate(units))
        packed = self._panel.genotypes(self._rows[variants])
        return _Work(
            units, variants, self._strength[variants], packed, self._panel.samples, self.options
        )


class _Work(NamedTuple):
    """All that scoring some units takes. `strength` and `packed` follow `variants`."""

    units: Sequence[NDArray[np.intp]]
    variants: Indices
    strength: NDArray[np.float64]
    packed: Packed
    samples: int
    options: ScoreOptions


def _score_batch(work: _Work) -> list[Score]:
    options = work.options
    common = minor_frequencies(work.packed) > options.maf
    if not common.any():
        return [(0, np.nan, np.nan)] * len(work.units)
    batch = _Batch(work.strength[common], work.packed[common], work.samples)
    number = np.cumsum(common) - 1
    scores = []
    for unit in work.units:
        places = np.searchsorted(work.variants, _union(unit))
        snps = number[places[common[places]]]
        if len(snps) < 2:
            scores.append((1, batch.strength[snps[0]], 0.0) if len(snps) else (0, np.nan, 0))
        elif options.statistic == "sum":
            scores.append(batch.sum_score(snps))
        else:
            scores.append(batch.max_score(snps, _draws(options.draws, options.seed)))
    return scores


_draws = lru_cache(1)(maxima.Draws)


class _Batch:
    """Neighbouring SNPs. Those in perfect LD share a row, which makes the matrices smaller."""

    def __init__(self, strength: NDArray[np.float64], packed: Packed, samples: int) -> None:
        self.strength = strength
        self._pattern, self._distinct = patterns(packed)
        self._samples = samples

    @cached_property
    def _chi2(self) -> NDArray[np.float64]:
        return absolute_z(self.strength) ** 2

    def _rows(self, snps: Indices) -> tuple[NDArray[np.float32], Indices]:
        numbers, first, copies = np.unique(
            self._pattern[snps], return_index=True, return_counts=True
        )
        order = np.argsort(first)  # by place, so that the rest of the batch has no bearing
        return standardised(self._distinct[numbers[order]], self._samples), copies[order]

    def sum_score(self, snps: Indices) -> Score:
        rows, copies = self._rows(snps)
        rows *= np.sqrt(copies, dtype=np.float32)[:, None]
        spectrum = eigenvalues(rows @ rows.T if len(rows) <= self._samples else rows.T @ rows)
        log_p = sums.log_tail(spectrum.astype(np.float64), float(self._chi2[snps].sum()))
        return len(snps), abs(log_p) / LN10, 0.0

    def max_score(self, snps: Indices, draws: maxima.Draws) -> Score:
        log_p_min = -LN10 * float(self.strength[snps].max())
        log_p, error = maxima.log_tail(self._rows(snps)[0], log_p_min, draws)
        return len(snps), abs(log_p) / LN10, error


def _union(spans: NDArray[np.intp]) -> Indices:
    merged = spans if len(spans) == 1 else _merged(spans)
    return np.concatenate([np.arange(first, stop) for first, stop in merged.tolist()])


def _merged(spans: NDArray[np.intp]) -> NDArray[np.intp]:
    union = Intervals(spans[:, 0], spans[:, 1]).merged()
    return np.column_stack([union.starts, union.ends])


def _batches(units: Sequence[NDArray[np.intp]]) -> Iterator[Sequence[NDArray[np.intp]]]:
    first = snps = 0
    for stop, unit in enumerate(units, 1):
        snps += int((unit[:, 1] - unit[:, 0]).sum())
        if stop - first == UNITS_AT_ONCE or snps >= SNPS_AT_ONCE or stop == len(units):
            yield units[first:stop]
            first, snps = stop, 0


def score_genes(scorer: Scorer, genes: pd.DataFrame, threads: int, tally: Tally) -> pd.DataFrame:
    """The genes that have SNPs, along the genome, with `n_snps`, `p` and `neg_log10_p`."""
    places = Intervals.of(genes)
    genes = genes.iloc[np.lexsort((genes["symbol"].to_numpy(), places.ends, places.starts))]
    spans = scorer.spans(genes)
    covered = spans[:, 1] > spans[:, 0]
    scores = scorer.score(list(spans[covered][:, None]), threads, "Scoring genes")
    table = genes[covered].reset_index(drop=True).join(scores).query("n_snps > 0")
    if table.empty:
        raise InputError(
            f"no gene has a matched variant with a minor allele frequency over "
            f"{scorer.options.maf} within {scorer.options.window:,} bases; "
            "check the genes' chromosomes and build"
        )
    tally.count("genes with no SNP, not scored", len(genes) - len(table))
    table = table.rename(columns={"symbol": "gene"}).assign(p=10 ** -table["neg_log10_p"])
    columns = ["gene", "chromosome", "start", "end", "n_snps", "p", "neg_log10_p"]
    sampled = ["relative_se"] if scorer.options.statistic == "max" else []
    return table[[*columns, *sampled]].reset_index(drop=True)
