"""Checks and filters of summary statistics as a whole."""

import numpy as np

from cisgraph.analysis import mhc
from cisgraph.analysis.gwas.matching import aligned, match
from cisgraph.analysis.gwas.variants import Gwas, Panel, codes, is_palindromic
from cisgraph.analysis.normal import absolute_z
from cisgraph.errors import InputError
from cisgraph.tally import Tally

MEDIAN_CHI2 = 0.454936423119572
USUAL_CUTS = (0.1, 0.05, 0.01, 0.001)


def inflation(gwas: Gwas) -> float:
    """Genomic control's lambda: the median chi-square over that of the null."""
    middle = np.quantile(gwas.column("neg_log10_p"), [0.5])
    return float(absolute_z(middle)[0] ** 2 / MEDIAN_CHI2)


def selection(gwas: Gwas) -> str:
    """How the variants were chosen by their p-values, or "" if they seem not to have been."""
    if "clump_size" in gwas.variants:
        return "pruned to the strongest variant of each clump"
    strength = gwas.column("neg_log10_p")
    lacks_upper_half = len(strength) >= 200 and (strength < -np.log10(0.5)).mean() < 0.01
    if lacks_upper_half or (len(strength) >= 20 and strength.min() >= 1):
        return f"filtered to about p < {10 ** -np.quantile(strength, 0.005):.1g}"
    # Files made for plotting keep all strong variants and a sample of the rest.
    outside_mhc = (gwas.variants["chromosome"] != mhc.CHROMOSOME).to_numpy()
    p = 10 ** -strength[outside_mhc & (strength > 0.9)]
    for cut in USUAL_CUTS:
        below = p[(p > 0.801 * cut) & (p <= 1.001 * cut)]
        above = np.count_nonzero((p > 1.001 * cut) & (p <= 1.201 * cut))
        if len(below) > max(500, 3 * int(above)) and len(np.unique(below)) >= 8:
            return f"thinned above p = {cut}"
    return ""


def require_whole(gwas: Gwas, purpose: str) -> None:
    if how := selection(gwas):
        raise InputError(
            f"the statistics were {how}, so {purpose} would be false; use the study's whole file"
        )


def quality_control(
    gwas: Gwas, panel: Panel | None, min_n: float, keep_palindromic: bool, tally: Tally
) -> Gwas:
    kept = np.ones(len(gwas), bool)
    if not keep_palindromic:
        kept = ~is_palindromic(gwas.variants)
        tally.count("A/T and C/G SNPs, left out", int((~kept).sum()))
    if min_n > 0:
        column = next((name for name in ("n", "n_eff") if name in gwas.variants), None)
        if column is None:
            raise InputError(
                "the statistics have no sample size; give it with --n, or use --min-n 0"
            )
        small = kept & ~(gwas.column(column) >= min_n)
        kind = "total" if column == "n" else "effective"
        tally.count(
            f"variants whose {kind} N is missing or under {min_n:,}, left out", int(small.sum())
        )
        kept &= ~small
    gwas = gwas.keep(kept, "quality control; see --min-n")
    if panel is None:
        return gwas
    if gwas.doubt:
        gwas.require_signs()
    return aligned(gwas, panel, match(gwas, panel, tally, signed=gwas.is_signed))


def without_mhc(gwas: Gwas, tally: Tally) -> Gwas:
    if gwas.build is None:
        raise InputError("the statistics have no positions; `gwas qc --panel` gives them some")
    first, last = mhc.BOUNDS[gwas.build]
    inside, unplaced = mhc.holds(gwas.variants, first, last), codes(gwas.variants, "chromosome") < 0
    tally.note(f"variants in chr6:{first:,}-{last:,} ({gwas.build}), left out: {inside.sum():,}")
    tally.count("variants without a position, left out", int(unplaced.sum()))
    return gwas.keep(~inside & ~unplaced, "removing the MHC")
