"""Loci cut out of summary statistics, with LD from panels."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from cisgraph.analysis import mhc
from cisgraph.analysis.enrichment.loci import region_names
from cisgraph.analysis.finemap.locus import NAMING, Locus, Study, variant_keys
from cisgraph.analysis.finemap.options import HIT_DISTANCE, HIT_P, MOST_VARIANTS
from cisgraph.analysis.gwas.genotypes import minor_frequencies, standardised
from cisgraph.analysis.gwas.matching import match, placed_by
from cisgraph.analysis.gwas.variants import UNPLACED, Gwas, Panel, sites, taken, variant_names
from cisgraph.analysis.intervals import CHROMOSOME_SPACING, Intervals, Positions
from cisgraph.analysis.nearest import points_of
from cisgraph.errors import InputError, NoLoci
from cisgraph.tally import Tally

LEAST_N_SHARE = 0.5
MISSING_MARGIN, MISSING_P, MISSING_NAMED = 1.0, 1e-5, 5


def hits(studies: Sequence[Gwas]) -> pd.DataFrame:
    """The merged windows around genome-wide significant variants."""
    site = np.concatenate(
        [sites(it.variants)[it.column("neg_log10_p") > -np.log10(HIT_P)] for it in studies]
    )
    if not len(site := site[site < UNPLACED]):
        raise NoLoci(f"no variant has p below {HIT_P}; name the loci with --regions")
    left = np.minimum(site % CHROMOSOME_SPACING - 1, HIT_DISTANCE)
    return Intervals(site - 1, site).widened(left, HIT_DISTANCE).merged().table()


class _Matched:
    def __init__(self, gwas: Gwas, panel: Panel, tally: Tally) -> None:
        self._gwas, self._panel = placed_by(gwas, panel), panel
        self._found = match(self._gwas, panel, tally, signed=True)
        self._own_sites = sites(self._gwas.variants)
        self._sites = sites(panel.variants)[self._found.panel_rows]
        self.small: list[str] = []

    def count(self, start: int, end: int) -> int:
        return int(np.diff(np.searchsorted(self._sites, [start, end], "right"))[0])

    def cut(self, start: int, end: int) -> tuple[pd.DataFrame, Study, list[str]]:
        """The usable variants with the panel's alleles, and the strongest of the others."""
        gwas, panel = self._gwas, self._panel
        found = self._found[np.arange(*np.searchsorted(self._sites, [start, end], "right"))]
        packed = panel.genotypes(found.panel_rows)
        usable = minor_frequencies(packed) > 0
        for column in {"n", "n_eff"} & {*gwas.variants}:
            # With far fewer samples, a z is too small for its LD, and looks like a second signal.
            sizes = pd.Series(gwas.column(column)[found.rows])
            small = (sizes < LEAST_N_SHARE * sizes.median()).to_numpy()
            self.small += variant_names(taken(gwas.variants, found.rows[small & usable]))
            usable &= ~small
        found, rows = found[usable], standardised(packed[usable], panel.samples)
        variants = taken(panel.variants, found.panel_rows)
        rs = gwas.column("rs")[found.rows]
        variants["rs"] = np.where(rs > 0, rs, variants["rs"])
        variants = variants.assign(variant=variant_names(variants))[NAMING]
        variants = variants.astype({it: np.int64 if it == "position" else str for it in NAMING})

        strength = gwas.column("neg_log10_p")
        others = np.setdiff1d(
            np.arange(*np.searchsorted(self._own_sites, [start, end], "right")), found.rows
        )
        least = max(strength[found.rows].max(initial=0) - MISSING_MARGIN, -np.log10(MISSING_P))
        others = others[np.argsort(-strength[others], kind="stable")][:MISSING_NAMED]
        missing = variant_names(taken(gwas.variants, others[strength[others] > least]))
        z = gwas.z(found.rows) * found.sign
        return variants, Study(np.arange(len(z)), z, rows @ rows.T, panel.samples), missing


def joined(
    name: str, parts: Sequence[tuple[pd.DataFrame, Study]], missing: Sequence[str] = ()
) -> Locus:
    """One locus from the variants of one or more ancestries, still without annotations."""
    variants, studies = parts[0][0], [parts[0][1]]
    if len(parts) > 1:
        everything = pd.concat([it for it, _ in parts], ignore_index=True)
        rows, _ = pd.factorize(variant_keys(everything))
        variants = everything.take(np.unique(rows, return_index=True)[1]).reset_index(drop=True)
        own_rows = np.split(rows, np.cumsum([len(it) for it, _ in parts])[:-1])
        if any(len({*own}) < len(own) for own in own_rows) or len(variants) == len(everything):
            raise InputError(f"{name}: the ancestries need variants in common, each named once")
        studies = [
            Study(own, it.z, it.ld, it.samples)
            for own, (_, it) in zip(own_rows, parts, strict=True)
        ]
    return Locus(name, variants, studies, pd.DataFrame(index=variants.index), missing)


def cut_loci(
    studies: Sequence[tuple[Gwas, Panel]],
    regions: pd.DataFrame,
    annotate: Callable[[Positions], pd.DataFrame],
    tally: Tally,
) -> Iterator[Locus]:
    """`annotate` gives the annotations at sorted sites."""
    matched = [_Matched(gwas, panel, tally) for gwas, panel in studies]
    regions = regions.astype({"chromosome": str})
    spans, names = Intervals.of(regions), region_names(regions).tolist()
    empty, large = [], []
    for name, start, end in zip(names, spans.starts.tolist(), spans.ends.tolist(), strict=True):
        if max(it.count(start, end) for it in matched) > MOST_VARIANTS:
            large.append(name)
            continue
        parts = [it.cut(start, end) for it in matched]
        if not (filled := [(variants, study) for variants, study, _ in parts if len(variants)]):
            empty.append(name)
            continue
        locus = joined(name, filled, [it for *_, missing in parts for it in missing])
        site = points_of(locus.variants).ends
        order = np.argsort(site, kind="stable")
        annotations = annotate(site[order]).set_axis(order).sort_index()
        yield Locus(name, locus.variants, locus.studies, annotations, locus.missing)
    tally.names("loci with no usable variant, left out", empty)
    tally.names(f"loci over the limit of {MOST_VARIANTS:,} variants, left out", large)
    tally.names(
        "variants with under half the N of their locus, left out",
        (name for it in matched for name in it.small),
    )
    inside = region_names(regions[mhc.in_extended_mhc(regions)])
    tally.names("loci of the MHC, whose long LD makes their result unreliable", inside)
    if len(empty) + len(large) == len(names):
        raise InputError(f"no locus has from 1 to {MOST_VARIANTS:,} variants that the panel has")
