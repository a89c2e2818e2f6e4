"""The variants that stage 1 is fitted to, and whether they hold any signal."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from cisgraph.analysis import mhc
from cisgraph.analysis.enrichment.design import rows_in
from cisgraph.analysis.gwas.matching import check_rsids, match, placed_by, with_places
from cisgraph.analysis.gwas.options import PRUNING_DISTANCE, PRUNING_R2
from cisgraph.analysis.gwas.pruning import Genotypes
from cisgraph.analysis.gwas.variants import Gwas, Panel, codes, sites, taken
from cisgraph.arrays import Doubles, Indices
from cisgraph.errors import InputError
from cisgraph.tally import Tally

BLIND_DISTANCE = 1_000
SIGNAL_LEVEL = 0.01
SIGNAL_CUTS = (1e-1, 1e-2, 1e-3, 1e-4)
LD_SCORE, MAF = "\0LD score", "\0MAF"  # no annotation can have such a name


def with_positions(
    gwas: Gwas, tables: list[pd.DataFrame], panel: Panel | None, build: str, tally: Tally
) -> Gwas:
    """Variants with only an rsID take their place from a table or the panel, or are left out."""
    for table in tables:
        check_rsids(gwas, table, "a table of annotations")
        if len(unplaced := np.flatnonzero(codes(gwas.variants, "chromosome") < 0)):
            named = np.flatnonzero(~table["rs"].duplicated(keep=False))
            wanted = pd.Index(gwas.column("rs")[unplaced])
            found = pd.Index(table["rs"].to_numpy()[named]).get_indexer(wanted)
            places = taken(table, named[found[found >= 0]])
            gwas = with_places(gwas, unplaced[found >= 0], places, build)
    if panel is not None:
        gwas = placed_by(gwas, panel)
    placed = codes(gwas.variants, "chromosome") >= 0
    if not placed.any():
        raise InputError("the statistics have no positions; `gwas qc --panel` gives them some")
    tally.count("variants without a position, left out", int((~placed).sum()))
    return gwas if placed.all() else gwas.keep(placed, "placing")


def usable(gwas: Gwas, tables: list[pd.DataFrame], keep_mhc: bool, tally: Tally) -> Gwas:
    kept = np.ones(len(gwas), bool)
    for table in tables:
        kept &= rows_in(table, sites(gwas.variants)) >= 0
    tally.count("variants that a table of annotations lacks, left out", int((~kept).sum()))
    if not keep_mhc:
        inside = kept & mhc.holds(gwas.variants, mhc.EXTENDED_START, mhc.EXTENDED_END)
        tally.count("variants of the extended MHC, left out", int(inside.sum()))
        kept &= ~inside
    return gwas if kept.all() else gwas.keep(kept, "matching the annotations and removing the MHC")


def has_signal(gwas: Gwas) -> bool:
    """Whether one p, or the number below some cut, is beyond chance, allowing for LD."""
    strength = gwas.column("neg_log10_p")
    if strength.max() > np.log10(len(strength) / SIGNAL_LEVEL):
        return True
    firsts = np.flatnonzero(np.diff(sites(gwas.variants) >> 20, prepend=-1))
    sizes = np.diff(firsts, append=len(strength))
    for cut in SIGNAL_CUTS:
        counts = np.add.reduceat(strength > -np.log10(cut), firsts, dtype=np.int64)
        spread = np.square(counts - sizes * counts.sum() / len(strength)).sum()
        excess = (counts.sum() - cut * len(strength)) / np.sqrt(max(spread, counts.sum(), 1))
        if excess > -ndtri(SIGNAL_LEVEL / len(SIGNAL_CUTS)):
            return True
    return False


def pruned(
    gwas: Gwas, panel: Panel | None, pruning: str, threads: int, tally: Tally
) -> tuple[Indices, dict[str, Doubles]]:
    """The rows that stand for their clumps and, with a panel, their LD score and frequency."""
    if pruning == "none":
        return np.arange(len(gwas)), {}
    rows: Indices = np.arange(len(gwas))
    distance, panel_rows = PRUNING_DISTANCE, None
    if panel is not None:
        found = match(gwas, panel, tally, signed=False)
        found = found[np.argsort(found.rows)]
        rows, panel_rows = found.rows, found.panel_rows
    elif pruning == "blind":
        distance = BLIND_DISTANCE
    site = sites(gwas.variants)[rows]
    priority = gwas.column("neg_log10_p")[rows]
    if pruning == "blind":  # any fixed order that ignores p leaves its null uniform
        mixed = site.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        priority = ((mixed ^ mixed >> 32) * np.uint64(0xD6E8FEB86659FD93) >> 11).astype(np.float64)
    genotypes = Genotypes(site, panel, panel_rows, distance)
    sizes, scores, minor = genotypes.clump(priority, PRUNING_R2, threads)
    how = "by LD" if panel else f"by distance ({distance:,} bases), as there is no panel"
    tally.note(f"pruned {how}: {np.count_nonzero(sizes):,} of {len(rows):,} variants stay")
    covariates = {LD_SCORE: np.log(scores), MAF: np.log(minor.clip(1e-3))} if panel else {}
    return rows[sizes > 0], covariates
