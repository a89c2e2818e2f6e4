"""Posterior probabilities of association, and the risk loci around the highest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from cisgraph.analysis import mhc
from cisgraph.analysis.enrichment import selection
from cisgraph.analysis.enrichment.design import Annotation, design_at, tables_of
from cisgraph.analysis.enrichment.fitting import maximise
from cisgraph.analysis.enrichment.mixture import Mixture, log_ratio
from cisgraph.analysis.enrichment.options import LocusOptions
from cisgraph.analysis.enrichment.result import LOCI, Loci
from cisgraph.analysis.gwas.quality import require_whole
from cisgraph.analysis.gwas.variants import Gwas, sites, taken, variant_names
from cisgraph.analysis.intervals import CHROMOSOME_SPACING, Intervals, Positions
from cisgraph.analysis.nearest import points_of, with_genes
from cisgraph.analysis.normal import LN10
from cisgraph.arrays import Doubles
from cisgraph.tally import Tally


def prior_offsets(
    annotations: Sequence[Annotation], weights: pd.DataFrame, site: Positions
) -> Doubles:
    """The annotations' part of the prior log odds. A measure that a variant lacks is the mean."""
    per_unit = (weights["weight"] / weights["scale"]).set_axis(weights["annotation"]).dropna()
    design = design_at([it for it in annotations if per_unit.get(it.name, 0) != 0], site)
    means = np.nan_to_num(pd.DataFrame(design.values).mean().to_numpy(np.float32))
    design = replace(design, values=np.nan_to_num(design.values - means))
    mixture = Mixture(design, list(per_unit.index), np.empty(0))
    return mixture.predictor(per_unit[mixture.names].to_numpy(np.float64))


def find_loci(
    trait: str,
    gwas: Gwas,
    annotations: Sequence[Annotation],
    weights: pd.DataFrame,
    build: str,
    genes: pd.DataFrame,
    blocks: pd.DataFrame | None,
    options: LocusOptions,
    threads: int,
    tally: Tally,
) -> Loci:
    require_whole(gwas, "probabilities of association")
    gwas = selection.with_positions(gwas, tables_of(annotations), None, build, tally)
    site, strength = sites(gwas.variants), gwas.column("neg_log10_p")
    offsets = prior_offsets(annotations, weights, site)
    # The weights come from pruned variants. The base rate and alpha must fit all of them.
    outside = ~mhc.holds(gwas.variants, mhc.EXTENDED_START, mhc.EXTENDED_END)
    outside = outside if outside.any() else ~outside
    log_p = -LN10 * strength
    plain = Mixture(design_at([], site[outside]), [], log_p[outside], threads, offsets[outside])
    intercept, alpha = maximise(plain).parameters
    log_odds = intercept + offsets + log_ratio(log_p, alpha)
    ppa = expit(log_odds)
    tally.note(f"base rate {expit(intercept):.2g}, alpha {alpha:.2f}")

    likely = ppa > options.min_ppa
    leads = np.flatnonzero(likely & (strength > -np.log10(options.max_p)))
    weak = int(likely.sum()) - len(leads)
    tally.count(f"variants with that PPA, but no p below {options.max_p:g}", weak)
    if not selection.has_signal(gwas):
        tally.note("no loci: the p-values are no smaller than chance would make them")
        leads = leads[:0]
    left = np.minimum(gwas.column("position")[leads].astype(np.int64) - 1, options.distance)
    spans = Intervals(site[leads] - 1, site[leads]).widened(left, options.distance).merged()
    locus = np.searchsorted(spans.starts, site[leads]) - 1
    order = np.lexsort((-log_odds[leads], locus))
    best = leads[order[np.diff(locus[order], prepend=-1) > 0]]
    variants = taken(gwas.variants, best)
    table = pd.DataFrame(
        {
            "chromosome": variants["chromosome"].astype(str),
            "start": spans.starts % CHROMOSOME_SPACING,
            "end": spans.ends % CHROMOSOME_SPACING,
            "lead": pd.Series(variant_names(variants), dtype=str),
            "position": variants["position"].astype(np.int64),
            "neg_log10_p": strength[best],
            "ppa": ppa[best],
            "leads": np.bincount(locus, minlength=len(best)),
        }
    )
    if not options.keep_mhc:
        first, last = mhc.BOUNDS[build]
        inside = mhc.overlaps(table, first - 1, last)
        tally.count("loci that overlap the MHC, left out", int(inside.sum()))
        table = table[~inside].reset_index(drop=True)
    table = with_genes(table.assign(locus=region_names(table), block=_blocks(table, blocks)), genes)
    ordered = table[LOCI].sort_values("neg_log10_p", ascending=False, kind="stable")
    scored = gwas.variants[["chromosome", "position", "rs", "effect_allele", "other_allele"]]
    return Loci(
        ordered.assign(trait=trait)[["trait", *LOCI]].reset_index(drop=True),
        scored.assign(neg_log10_p=strength, prior=expit(intercept + offsets), ppa=ppa),
    )


def region_names(regions: pd.DataFrame) -> pd.Series[str]:
    places = zip(regions["chromosome"], regions["start"], regions["end"], strict=True)
    return pd.Series([f"chr{it[0]}:{it[1]}-{it[2]}" for it in places], regions.index, dtype=str)


def _blocks(loci: pd.DataFrame, blocks: pd.DataFrame | None) -> pd.Series[str]:
    names = np.full(len(loci), None)
    if blocks is not None:
        rows, holders = points_of(loci).pairs(Intervals.of(blocks))
        names[rows] = region_names(blocks).to_numpy()[holders]
    return pd.Series(names, loci.index, dtype=str)
