"""Which variant of the panel each row of a GWAS is, and which way round its alleles stand."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.gwas.variants import (
    ALLELES,
    COMPLEMENTS,
    UNPLACED,
    Gwas,
    Panel,
    allele_names,
    codes,
    in_order,
    is_palindromic,
    sites,
    taken,
)
from cisgraph.analysis.intervals import CHROMOSOME_SPACING, CHROMOSOMES, Positions, runs
from cisgraph.arrays import Indices, Mask
from cisgraph.errors import InputError
from cisgraph.tally import Tally

# A palindromic SNP shows its strand only if the same allele is clearly the rarer in both.
CLEAR_MAF = 0.35
CLOSE_FREQUENCY = 0.2
PAIRS_AT_ONCE = 2**20
_OTHER_BUILD = "the statistics and {} seem to be on different builds"
_LIFT = "lift one of them with --chain"


@dataclass(frozen=True, eq=False)
class Matches:
    """Rows of the GWAS and of the panel, in the panel's order.

    `sign` turns an effect into that of the panel's counted allele. Unless the match was asked to
    be signed, it takes alleles on trust, and is 0 where the file names none.
    """

    rows: Indices
    panel_rows: Indices
    sign: NDArray[np.int8]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, kept: Indices | Mask) -> Matches:
        return Matches(self.rows[kept], self.panel_rows[kept], self.sign[kept])


def match(gwas: Gwas, panel: Panel, tally: Tally, *, signed: bool) -> Matches:
    """Match by place, or by rsID where there is none, and by alleles on either strand."""
    if signed:
        gwas.require_signs()
    if gwas.build not in (None, panel.build):
        raise InputError(
            f"the statistics are on {gwas.build}, but the panel is on {panel.build}; {_LIFT}"
        )
    ours, theirs = sites(gwas.variants), sites(panel.variants)
    confirmed = check_rsids(gwas, panel.variants, "the panel")
    rows, panel_rows = _candidates(ours, theirs, panel)
    sign, fits, flipped = _compare_alleles(gwas, panel, rows, panel_rows)
    found = Matches(rows, panel_rows, sign)[fits]
    unique = (np.bincount(found.rows)[found.rows] == 1) & (
        np.bincount(found.panel_rows)[found.panel_rows] == 1
    )
    at_a_site, with_alleles = _distinct(rows), _distinct(found.rows)
    absent = np.flatnonzero(_per_chromosome(theirs) == 0)
    elsewhere = _per_chromosome(ours)[absent]
    names = ", ".join(CHROMOSOMES[absent[elsewhere > 0]])
    tally.count(f"variants on chromosomes that the panel lacks ({names})", int(elsewhere.sum()))
    tally.count("variants that the panel lacks", len(ours) - at_a_site - int(elsewhere.sum()))
    tally.count("variants with other alleles in the panel", at_a_site - with_alleles)
    tally.count("variants that match more than one way", with_alleles - int(unique.sum()))
    tally.count("variants matched on the other strand", int(flipped[fits][unique].sum()))
    found = found[unique]
    if not len(found):
        raise InputError(_nothing_shared(ours, theirs, panel))
    if not confirmed:
        _check_share(ours, theirs, len(found))
    if ours[-1] >= UNPLACED or (np.diff(found.panel_rows) < 0).any():
        found = found[np.argsort(found.panel_rows, kind="stable")]
    if signed:
        found = _with_sure_signs(gwas, panel, found, tally)
    tally.note(
        f"variants matched: {len(found):,} of {len(ours):,} ({len(found) / len(ours):.1%}), "
        f"which is {len(found) / len(theirs):.1%} of the panel"
    )
    return found


def placed_by(gwas: Gwas, panel: Panel) -> Gwas:
    """Give the panel's places to variants that have only an rsID."""
    if (codes(gwas.variants, "chromosome") >= 0).all():
        return gwas
    found = match(gwas, panel, Tally(), signed=False)
    return with_places(gwas, found.rows, taken(panel.variants, found.panel_rows), panel.build)


def with_places(gwas: Gwas, rows: Indices, places: pd.DataFrame, build: str) -> Gwas:
    variants = gwas.variants.copy(deep=False)
    for column in ("chromosome", "position"):
        values = variants[column].array.copy()
        values[rows] = places[column].array
        variants[column] = values
    return replace(gwas, variants=in_order(variants, Tally()), build=build)


def aligned(gwas: Gwas, panel: Panel, found: Matches) -> Gwas:
    """The matched rows, with the panel's alleles and places."""
    variants, swapped = taken(gwas.variants, found.rows), found.sign < 0
    for column in ("chromosome", "position", *ALLELES):
        variants[column] = panel.variants[column].array[found.panel_rows]
    for column in {"direction", "beta"} & {*variants}:
        variants[column] *= found.sign
    if "frequency" in variants and gwas.is_signed:
        variants["frequency"] = variants["frequency"].mask(swapped, 1 - variants["frequency"])
    elif "frequency" in variants:
        del variants["frequency"]  # its allele is not known for sure
    variants = in_order(variants, Tally())
    return replace(gwas, variants=variants, build=panel.build, forward_strand=True)


def _distinct(rising: Indices) -> int:
    return int(np.count_nonzero(np.diff(rising))) + bool(len(rising))


def _per_chromosome(site: Positions) -> Indices:
    return np.diff(np.searchsorted(site, np.arange(len(CHROMOSOMES) + 1) * CHROMOSOME_SPACING))


def _candidates(ours: Positions, theirs: Positions, panel: Panel) -> tuple[Indices, Indices]:
    placed = int(np.searchsorted(ours, UNPLACED))
    rows, panel_rows = _equal(ours[:placed], theirs)
    if placed == len(ours):
        return rows, panel_rows
    rs = panel.variants["rs"].to_numpy().astype(np.int64)
    by_rs = np.argsort(rs)
    named, ranks = _equal(ours[placed:] - UNPLACED, rs[by_rs])
    return np.r_[rows, placed + named], np.r_[panel_rows, by_rs[ranks]]


def _equal(wanted: Positions, rising: Positions) -> tuple[Indices, Indices]:
    pairs = [np.empty((2, 0), np.int32)]
    for first in range(0, len(wanted), PAIRS_AT_ONCE):
        piece = wanted[first : first + PAIRS_AT_ONCE]
        i, j = runs(np.searchsorted(rising, piece), np.searchsorted(rising, piece, "right"))
        pairs.append(np.array([first + i, j], np.int32))
    rows, others = np.concatenate(pairs, axis=1)
    return rows, others


def _compare_alleles(
    gwas: Gwas, panel: Panel, rows: Indices, panel_rows: Indices
) -> tuple[NDArray[np.int8], Mask, Mask]:
    """For each pair the sign, whether the alleles fit, and whether only on the other strand."""
    ours, theirs = allele_names(gwas.variants), allele_names(panel.variants)
    effect, other = (codes(gwas.variants, column)[rows] for column in ALLELES)
    counted, rest = (codes(panel.variants, column)[panel_rows] for column in ALLELES)
    unknown = np.asarray(ours == "")
    only_one = unknown[other]

    def read_as(spellings: pd.Index[str]) -> NDArray[np.int8]:
        code = np.where(spellings == "", -1, theirs.get_indexer(spellings)).astype(np.int32)
        first, second = code[effect], code[other]
        same = (first == counted) & (only_one | (second == rest))
        swapped = (first == rest) & (only_one | (second == counted))
        return np.asarray(same.astype(np.int8) - swapped, np.int8)

    single = np.asarray(theirs.isin(list(COMPLEMENTS)))
    sign = read_as(ours)
    reverse = read_as(pd.Index(pd.Series(ours).map(COMPLEMENTS).fillna(""), dtype=str))
    flipped = (sign == 0) & (reverse != 0) & single[counted] & single[rest]
    sign[flipped] = reverse[flipped]

    # `I` or `I2` is the longer allele of an indel, and `D` the shorter.
    length = np.where(theirs.str.fullmatch("[ACGT]+"), theirs.str.len(), 0)
    kind = np.select([ours.str.fullmatch(rf"(?i){it}\d*") for it in "ID"], [1, -1]).astype(np.int8)
    coded = np.flatnonzero((kind[effect] * kind[other] == -1) & (sign == 0))
    lengths = length[counted[coded]], length[rest[coded]]
    sign[coded] = kind[effect[coded]] * np.sign(lengths[0] - lengths[1]) * (np.min(lengths, 0) > 0)
    return sign, (sign != 0) | unknown[effect], flipped


def _with_sure_signs(gwas: Gwas, panel: Panel, found: Matches, tally: Tally) -> Matches:
    theirs = taken(panel.variants[list(ALLELES)], found.panel_rows)
    lengths = allele_names(theirs).str.len().to_numpy()
    is_indel = np.not_equal(*(lengths[codes(theirs, column)] for column in ALLELES))
    spelled = np.asarray(allele_names(gwas.variants).str.fullmatch("[ACGT]+"))
    spelled = spelled[codes(gwas.variants, "effect_allele")[found.rows]]
    directed = (found.sign != 0) & ~np.isnan(gwas.z(found.rows))
    forward = np.full(len(found), gwas.forward_strand)
    if "r2pred" in gwas.variants:
        forward |= gwas.column("r2pred")[found.rows] < 1  # imputed rows have the panel's alleles
    palindromic = is_palindromic(theirs)
    strandless = directed & palindromic & ~forward
    turned = directed & is_indel & spelled & (found.sign < 0)
    sign, sure = found.sign.copy(), directed & ~strandless & ~turned

    doubtful = np.flatnonzero(strandless | turned)
    if len(doubtful) and _frequencies_agree(gwas, panel, found[sure & ~palindromic], tally):
        own, reference = _frequencies(gwas, panel, found[doubtful])
        clear = (np.abs(own - 0.5) > 0.5 - CLEAR_MAF) & (np.abs(reference - 0.5) > 0.5 - CLEAR_MAF)
        opposed = clear & ((own < 0.5) != (reference < 0.5))
        close = np.abs(own - reference) < CLOSE_FREQUENCY
        sure[doubtful] = np.where(strandless[doubtful], clear, close)
        sign[doubtful[strandless[doubtful] & opposed]] *= -1
    tally.count("variants with no direction of effect", int((~directed).sum()))
    tally.count("A/T and C/G SNPs of unknown strand", int((strandless & ~sure).sum()))
    tally.count("A/T and C/G SNPs whose frequency tells the strand", int((strandless & sure).sum()))
    tally.count("swapped indels, which may be other variants", int((turned & ~sure).sum()))
    if not sure.any():
        raise InputError("no variant that the panel has can be given a sign")
    return replace(found, sign=sign)[sure]


def _frequencies(
    gwas: Gwas, panel: Panel, found: Matches
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Of the panel's counted allele, in the study and in the panel."""
    own = gwas.column("frequency")[found.rows].astype(np.float64)
    return np.where(found.sign < 0, 1 - own, own), panel.frequencies(found.panel_rows)


def _frequencies_agree(gwas: Gwas, panel: Panel, plain: Matches, tally: Tally) -> bool:
    """A column of the minor or the wrong allele's frequencies would reverse signs."""
    if "frequency" not in gwas.variants:
        return False
    plain = plain[~np.isnan(gwas.column("frequency")[plain.rows])]
    sample = plain[np.arange(0, len(plain), len(plain) // 2000 + 1)]
    gaps = np.abs(np.subtract(*_frequencies(gwas, panel, sample)))
    if (gaps > 2 * CLOSE_FREQUENCY).sum() <= 0.02 * len(gaps):
        return True
    tally.note("the frequencies do not follow the panel's, and are not used")
    return False


def check_rsids(gwas: Gwas, variants: pd.DataFrame, holder: str) -> bool:
    """Whether shared rsIDs show that the places agree. It is an error if they show otherwise."""
    own, other = gwas.column("rs"), variants["rs"].to_numpy()
    ours, theirs = sites(gwas.variants), sites(variants)
    shared = np.append(_per_chromosome(theirs) > 0, False)[codes(gwas.variants, "chromosome")]
    rows = np.flatnonzero(shared & (own > 0))
    rows = rows[:: len(rows) // 100_000 + 1]
    place = pd.Series(ours[rows], own[rows])
    place = place[~place.index.duplicated()]
    hits = np.flatnonzero(pd.Series(other).isin(place.index))
    moved = place[other[hits]].to_numpy() != theirs[hits]
    if len(hits) >= 10 and moved.mean() > 0.25:
        first = hits[moved.argmax()]
        raise InputError(
            f"{_OTHER_BUILD.format(holder)}: {moved.mean():.0%} of shared rsIDs differ "
            f"in place, such as rs{other[first]} at {place[other[first]] % CHROMOSOME_SPACING:,} "
            f"and {theirs[first] % CHROMOSOME_SPACING:,}; {_LIFT}"
        )
    return len(hits) >= 10


def _check_share(ours: Positions, theirs: Positions, matched: int) -> None:
    """On different builds, a few places coincide by chance."""
    bins = [
        np.bincount(_megabase(site[site < UNPLACED]), minlength=2**14) for site in (ours, theirs)
    ]
    possible = int(np.minimum(bins[0][: 2**14], bins[1][: 2**14]).sum())
    if possible >= 100 and matched < 0.05 * possible:
        raise InputError(
            f"{_OTHER_BUILD.format('the panel')}: where both have variants, {matched:,} of "
            f"{possible:,} match; {_LIFT}"
        )


def _megabase(site: Positions) -> Indices:
    return (site // CHROMOSOME_SPACING << 9) + (site % CHROMOSOME_SPACING >> 20)


def _nothing_shared(ours: Positions, theirs: Positions, panel: Panel) -> str:
    if ours[0] >= UNPLACED and not panel.variants["rs"].any():
        return "the statistics have rsIDs but no positions, and the panel has no rsIDs"
    own, other = (", ".join(CHROMOSOMES[_per_chromosome(it) > 0]) for it in (ours, theirs))
    return (
        f"no variant matches the panel, which covers chromosome {other}; the statistics cover "
        f"{own or 'rsIDs alone'}. If those overlap, check that both are on {panel.build}"
    )
