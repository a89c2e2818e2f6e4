"""UCSC chain files, which carry places from one build to another."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.gwas.variants import (
    ALLELES,
    COMPLEMENTS,
    allele_names,
    bases,
    codes,
    sites,
    taken,
    with_alleles,
)
from cisgraph.analysis.intervals import CHROMOSOME_SPACING, CHROMOSOMES, Intervals, Positions
from cisgraph.arrays import Indices
from cisgraph.errors import InputError
from cisgraph.loader.files.builds import build_of_lengths
from cisgraph.loader.files.regions import known_chromosome
from cisgraph.loader.files.sources import PathLike, read_source
from cisgraph.tally import Tally

_NOWHERE = -1


@dataclass(frozen=True, eq=False)
class Chain:
    """Blocks of the source, the place of each one's first base, and whether it is reversed."""

    origin: str
    sha256: str
    source: str
    target: str
    blocks: Intervals
    firsts: Positions
    is_reversed: NDArray[np.bool_]

    def moved(self, places: Positions) -> tuple[Indices, Positions, NDArray[np.bool_]]:
        """For 0-based places: those that have one new place, that place, and if it is reversed."""
        rows, blocks = Intervals(places, places + 1).pairs(self.blocks)
        block = np.zeros(len(places), np.intp)
        block[rows] = blocks
        single = np.bincount(rows, minlength=len(places)) == 1
        rows = np.flatnonzero(single & (self.firsts[block] != _NOWHERE))
        block = block[rows]
        steps, backwards = places[rows] - self.blocks.starts[block], self.is_reversed[block]
        return rows, self.firsts[block] + np.where(backwards, -steps, steps), backwards

    def _check(self, build: str) -> None:
        if build != self.source:
            raise InputError(f"{self.origin} lifts {self.source} to {self.target}, not {build}")

    def lift_regions(self, spans: Intervals, build: str) -> tuple[Intervals, NDArray[np.bool_]]:
        """New regions, and which of them count: those whose ends stay about as far apart."""
        self._check(build)
        ends = np.full((2, len(spans)), _NOWHERE)
        for own, places in zip(ends, (spans.starts, spans.ends - 1), strict=True):
            rows, own_places, _ = self.moved(places)
            own[rows] = own_places
        lifted = Intervals(ends.min(axis=0), ends.max(axis=0) + 1)
        change = lifted.lengths / spans.lengths
        return lifted, (lifted.starts != _NOWHERE) & (change > 0.5) & (change < 2)

    def lift_places(
        self, variants: pd.DataFrame, build: str
    ) -> tuple[Indices, pd.DataFrame, NDArray[np.bool_]]:
        """The rows that have a new place, those rows there, and whether they are reversed."""
        self._check(build)
        rows, places, backwards = self.moved(sites(variants) - 1)
        chromosomes, starts = np.divmod(places, CHROMOSOME_SPACING)
        moved = taken(variants, rows).assign(
            chromosome=pd.Categorical.from_codes(chromosomes, CHROMOSOMES),
            position=(starts + 1).astype(np.int32),
        )
        return rows, moved, backwards

    def lift(self, variants: pd.DataFrame, build: str, tally: Tally) -> pd.DataFrame:
        """The variants on the target, unsorted. Their alleles stay on the same strand of it."""
        rows, moved, backwards = self.lift_places(variants, build)
        moved = with_alleles(moved, allele_names(variants).union([*COMPLEMENTS]))
        names, usable = allele_names(moved), np.ones(len(moved), bool)
        for column in ALLELES:
            base, code = bases(moved, column), codes(moved, column)
            # Reversed, an indel would need the base before it, which only the genome has.
            usable &= ~backwards | (base >= 0) | np.asarray(names == "")[code]
            complement = names.get_indexer(pd.Index(list(COMPLEMENTS.values())))[base]
            moved[column] = pd.Categorical.from_codes(
                np.where(backwards & (base >= 0), complement, code), names
            )
        unplaced = codes(variants, "chromosome") < 0
        placed = len(variants) - int(unplaced.sum())
        tally.note(f"lifted from {build} to {self.target}: {usable.sum():,} of {placed:,}")
        tally.count("variants with no single place there, left out", placed - len(rows))
        tally.count("indels in reversed stretches, left out", int((~usable).sum()))
        if not usable.any():
            raise InputError(f"{self.origin} lifts none of the variants")
        parts = [taken(moved, usable), with_alleles(taken(variants, unplaced), names)]
        return pd.concat(parts, ignore_index=True)


def read_chain(path: PathLike) -> Chain:
    source = read_source(path)
    with source.text() as file:
        chains = re.split(r"^chain\s", file.read(), flags=re.MULTILINE)[1:]
    old_lengths, new_lengths, parts = {}, {}, []
    try:
        for chain in chains:
            header, _, body = re.sub("#.*", "", chain).partition("\n")
            _, old, old_length, _, start, _, new, new_length, strand, first, *_ = header.split()
            old_lengths[old], new_lengths[new] = int(old_length), int(new_length)
            if (old_axis := _axis(old)) is None:
                continue
            sizes, old_gaps, new_gaps = np.array([*body.split(), 0, 0], np.int64).reshape(-1, 3).T
            starts = old_axis + int(start) + np.cumsum(sizes + old_gaps) - sizes - old_gaps
            firsts = int(first) + np.cumsum(sizes + new_gaps) - sizes - new_gaps
            if strand == "-":
                firsts = int(new_length) - 1 - firsts
            firsts = firsts * 0 + _NOWHERE if (axis := _axis(new)) is None else firsts + axis
            parts.append([starts, starts + sizes, firsts, np.full(len(sizes), strand == "-")])
        starts, ends, firsts, backwards = map(np.concatenate, zip(*parts, strict=True))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{source.origin} is not a UCSC chain file, or is damaged") from error
    old_build, new_build = build_of_lengths(old_lengths), build_of_lengths(new_lengths)
    if not (old_build and new_build):
        raise InputError(f"{source.origin} does not lift between two of hg18, hg19 and hg38")
    blocks = Intervals(starts, ends)
    return Chain(source.origin, source.sha256, old_build, new_build, blocks, firsts, backwards)


def _axis(name: str) -> int | None:
    chromosome = known_chromosome(name)
    return None if chromosome is None else list(CHROMOSOMES).index(chromosome) * CHROMOSOME_SPACING
