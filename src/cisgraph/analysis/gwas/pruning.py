"""Clumping: the strongest variant stands for those in LD with it."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cisgraph.analysis.compiled import compiled
from cisgraph.analysis.gwas.genotypes import LOW_BITS, Packed, minor_frequencies
from cisgraph.analysis.gwas.matching import match, placed_by
from cisgraph.analysis.gwas.variants import UNPLACED, Gwas, Panel, sites
from cisgraph.analysis.intervals import Positions
from cisgraph.arrays import Indices
from cisgraph.errors import InputError
from cisgraph.tally import Tally
from cisgraph.threads import ordered_map

FARTHEST = 10_000_000
LD_SAMPLE = 100


def prune(
    gwas: Gwas, panel: Panel | None, r2: float, distance: int, threads: int, tally: Tally
) -> Gwas:
    """The lead of each clump, with its `clump_size`. Without a panel, distance alone decides."""
    if not (0 < r2 < 1 and 0 < distance <= FARTHEST):
        raise InputError(f"r2 must lie between 0 and 1, and the distance from 1 to {FARTHEST:,}")
    if panel is None:
        site = sites(gwas.variants)
        rows: Indices = np.flatnonzero(site < UNPLACED)
        if not len(rows):
            raise InputError("the statistics have no positions; give a panel with rsIDs")
        tally.note(f"with no panel, all variants within {distance:,} bases count as in LD")
        tally.count("variants without a position, left out", len(site) - len(rows))
        site = site[rows]
    else:
        gwas = placed_by(gwas, panel)
        found = match(gwas, panel, tally, signed=False)
        rows, site = found.rows, sites(panel.variants)[found.panel_rows]
    sizes = np.zeros(len(gwas), np.int32)
    genotypes = Genotypes(site, panel, found.panel_rows if panel else None, distance)
    sizes[rows] = genotypes.clump(gwas.column("neg_log10_p")[rows], r2, threads)[0]
    tally.count("variants in the clump of a stronger one", int((sizes[rows] == 0).sum()))
    marked = replace(gwas, variants=gwas.variants.assign(clump_size=sizes))
    return marked.keep(sizes > 0, "pruning")


@dataclass(frozen=True, eq=False)
class Genotypes:
    """Sorted sites and their rows in any panel. LD counts up to `distance`."""

    site: Positions
    panel: Panel | None
    rows: Indices | None
    distance: int

    def clump(
        self, priority: NDArray[np.float64], r2: float, threads: int
    ) -> tuple[Indices, NDArray[np.float64], NDArray[np.float64]]:
        """Each variant's clump size, or 0; and each lead's LD score and minor allele frequency."""

        def clump(rows: Indices) -> tuple[Indices, NDArray[np.float64], NDArray[np.float64]]:
            site, packed = self.site[rows], np.empty((len(rows), 0), np.uint64)
            if self.panel is not None and self.rows is not None:
                packed = self.panel.genotypes(self.rows[rows])
            order = np.argsort(-priority[rows], kind="stable")
            sizes = _clump_sizes(order, site, packed, self.distance, r2)
            leads = np.flatnonzero(sizes)
            return (
                sizes,
                _ld_scores(leads, site, packed, self.distance),
                minor_frequencies(packed[leads]),
            )

        # No clump spans a wider gap. Short stretches are joined, to keep the calls few.
        gaps = np.flatnonzero(np.diff(self.site) > self.distance) + 1
        stretches = np.split(np.arange(len(self.site)), gaps[np.diff(gaps >> 14, prepend=0) > 0])
        sizes, scores, minor = map(
            np.concatenate, zip(*ordered_map(clump, stretches, threads), strict=True)
        )
        return sizes, scores, minor


@compiled
def _ld_scores(
    leads: Indices, site: Positions, packed: Packed, distance: int
) -> NDArray[np.float64]:
    """The sum of r² with all neighbours, from an even sample of them."""
    scores = np.ones(len(leads))
    for number in range(len(leads) if packed.shape[1] else 0):
        lead = leads[number]
        first = np.searchsorted(site, site[lead] - distance)
        stop = np.searchsorted(site, site[lead] + distance + 1)
        stride = (stop - first) // LD_SAMPLE + 1
        for other in range(first + (lead - first) % stride, stop, stride):
            if other != lead:
                scores[number] += stride * _dosage_r2(packed[lead], packed[other])
    return scores


@compiled
def _dosage_r2(first: Packed, second: Packed) -> float:
    called = own = other = own_twice = other_twice = product = 0
    shift = np.uint64(1)
    for word in range(len(first)):
        both, a1, a2, b1, b2 = _planes(first[word], second[word])
        a, b = a1 | a2 << shift, b1 | b2 << shift
        called, own, other = called + _ones(both), own + _ones(a), other + _ones(b)
        own_twice, other_twice = own_twice + _ones(a2), other_twice + _ones(b2)
        product += _ones(a & b) + _ones(a & (b2 | b1 << shift))
    spread = float(called * (own + 2 * own_twice) - own**2)
    spread *= called * (other + 2 * other_twice) - other**2
    return (called * product - own * other) ** 2 / spread if spread else 0.0


@compiled
def _planes(a: Any, b: Any) -> tuple[Any, Any, Any, Any, Any]:
    """The samples called in both words; and for each, those with an uncounted allele, and two."""
    shift = np.uint64(1)
    both = (~a | a >> shift) & (~b | b >> shift) & LOW_BITS
    return both, a >> shift & both, a & both, b >> shift & both, b & both


@compiled
def _clump_sizes(
    order: Indices, site: Positions, packed: Packed, distance: int, r2: float
) -> NDArray[np.int32]:
    sizes, free = np.zeros(len(site), np.int32), np.ones(len(site), np.bool_)
    for lead in order:
        if not free[lead]:
            continue
        free[lead], sizes[lead] = False, 1
        first = np.searchsorted(site, site[lead] - distance)
        for other in range(first, np.searchsorted(site, site[lead] + distance + 1)):
            if free[other] and (not packed.shape[1] or _in_ld(packed[lead], packed[other], r2)):
                free[other] = False
                sizes[lead] += 1
    return sizes


@compiled
def _ones(bits: np.uint64) -> int:
    """Counts the set bits. The compiler knows this loop as one instruction."""
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count


@compiled
def _in_ld(first: Packed, second: Packed, r2: float) -> bool:
    """Whether the most likely haplotype frequencies give more than this r², as in PLINK."""
    called = own = other = together = unphased = 0
    shift = np.uint64(1)
    for word in range(len(first)):
        both, a1, a2, b1, b2 = _planes(first[word], second[word])
        called += 2 * _ones(both)
        own += _ones(a1 | a2 << shift)
        other += _ones(b1 | b2 << shift)
        together += _ones(a1 & b1 | (a2 & b2) << shift)
        unphased += _ones(a1 & ~a2 & b1 & ~b2)
    needed = r2 * own * (called - own) * float(other) * (called - other)
    surely = together - unphased
    low, high = float(surely) * called - own * other, float(together) * called - own * other
    if max(low * low, high * high) <= needed:
        return False
    coupled = _coupled(
        surely,
        own - together,
        other - together,
        called - own - other + surely,
        unphased,
    )
    return bool((low + coupled * called) ** 2 > needed * (1 + 1e-9))


@compiled
def _coupled(n11: int, n12: int, n21: int, n22: int, unphased: int) -> float:
    """How many double heterozygotes most likely carry the haplotypes 11 and 22.

    The other arguments count the haplotypes of all other samples. The likelihood is stationary
    at the roots of a cubic (Hill 1974).
    """
    h = float(unphased)
    a = (n11 + n22 - n12 - n21 - 3 * h) / 2
    b = ((n12 + h) * (n21 + h) - h * (n11 + n22) + n11 * n22) / 2
    c = -h * n11 * n22 / 2
    q, r = (a * a - 3 * b) / 9, (2 * a**3 - 9 * a * b + 27 * c) / 54
    best, highest = 0.0, -math.inf
    for turn in range(3):
        if q > 0 and r * r <= q**3 * (1 + 1e-12):
            angle = math.acos(max(-1.0, min(1.0, r / math.sqrt(q**3))))
            root = -2 * math.sqrt(q) * math.cos((angle + 2 * math.pi * turn) / 3)
        else:
            root = -math.copysign((abs(r) + math.sqrt(r * r - q**3)) ** (1 / 3), r)
            root += q / root if root else 0
        x = max(0.0, min(h, root - a / 3))
        likelihood = h * math.log((n11 + x) * (n22 + x) + (n12 + h - x) * (n21 + h - x) + 1e-300)
        for count, added in ((n11, x), (n22, x), (n12, h - x), (n21, h - x)):
            likelihood += count * math.log(count + added) if count else 0
        if likelihood > highest:
            best, highest = x, likelihood
    return best
