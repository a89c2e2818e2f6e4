"""PLINK's files, whose genotypes are read where they lie."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from threading import Lock

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cisgraph.analysis.gwas.genotypes import Packed, from_bed, pack
from cisgraph.arrays import Indices
from cisgraph.errors import InputError
from cisgraph.loader.files.builds import build_of_header
from cisgraph.loader.files.delimited import PIECE, Piece, read_pieces
from cisgraph.loader.files.panels.filesets import Fileset
from cisgraph.loader.files.sources import LargeSource, reading
from cisgraph.loader.files.variants import (
    Columns,
    chromosome_codes,
    encoded_alleles,
    rs_numbers,
    variant_positions,
)
from cisgraph.tally import Tally
from cisgraph.threads import ordered_map, readers

BED_MAGIC = b"\x6c\x1b\x01"
BYTES_AT_ONCE, GAP_READ_THROUGH = 2**24, 2**14
Reader = Callable[[Indices], Packed]


@dataclass(frozen=True)
class Listing:
    """The pieces have a row for each counted allele. `alternates` is their number at each site."""

    pieces: list[Columns]
    alternates: Indices
    build: str | None


def read_listing(path: Path) -> Listing:
    """A .bim or .pvar file. A .bim file's A1 and a .pvar file's ALT are the counted alleles."""
    source = LargeSource(path)
    first, rest = read_pieces(source, lambda keys: keys[:1] == ["chrom"], Tally(), columns=5)
    places: list[int] = [0, 1, first.width - 3, first.width - 2, first.width - 1]
    if first.header:
        places = [first.choose(name) for name in ("CHROM", "ID", "POS", "ALT", "REF")]
    chromosome, name, position, counted, other = places

    def parse(piece: Piece) -> tuple[Columns, Indices] | None:
        if not (table := piece()):
            return None
        table.refuse(table.widths <= max(places), 0, "begins a row that lacks its alleles")
        alleles = pc.split_pattern(table.text(counted), ",")
        alternates = np.diff(alleles.offsets.to_numpy())
        each = np.repeat(np.arange(len(table)), alternates)
        columns = {
            "chromosome": chromosome_codes(table.text(chromosome))[each],
            "position": variant_positions(table, position)[each],
            "rs": rs_numbers(table.text(name))[each],
            "effect_allele": encoded_alleles(alleles.values),
            "other_allele": encoded_alleles(table.text(other)).take(pa.array(each)),
        }
        return columns, alternates

    parsed = [it for it in ordered_map(parse, chain([lambda: first], rest), readers()) if it]
    with source.text() as file:
        build = build_of_header(file.read(PIECE)) if first.header else None
    return Listing([it[0] for it in parsed], np.concatenate([it[1] for it in parsed]), build)


def open_genotypes(
    fileset: Fileset, listing: Listing, samples: int, chosen: Indices | None
) -> Reader:
    """A function from rising rows of the listing to their genotypes."""
    if fileset.genotypes.suffix == ".pgen":
        return _open_pgen(fileset, listing, samples, chosen)
    path, width = fileset.genotypes, -(-samples // 4)
    with reading(str(path)), path.open("rb") as file:
        if file.read(3) != BED_MAGIC:
            raise InputError(f"{path} is not a PLINK .bed file with a row for each variant")
    if (size := path.stat().st_size) != (wanted := 3 + int(listing.alternates.sum()) * width):
        raise InputError(
            f"{path} has {size:,} bytes, but its {len(listing.alternates):,} variants and "
            f"{samples:,} samples take {wanted:,}; it is cut short, or belongs to other files"
        )

    def read(rows: Indices) -> Packed:
        # Plain reads, because the pages of a memory map would count as the process's memory.
        offsets = rows.astype(np.int64) * width
        apart = (np.diff(offsets) > GAP_READ_THROUGH) | (np.diff(offsets // BYTES_AT_ONCE) > 0)
        parts = []
        with path.open("rb") as file:
            for run in np.split(rows, np.flatnonzero(apart) + 1):
                file.seek(3 + int(run[0]) * width)
                block = np.frombuffer(file.read(int(run[-1] + 1 - run[0]) * width), np.uint8)
                parts.append(from_bed(block.reshape(-1, width)[run - run[0]], samples, chosen))
        return np.concatenate(parts)

    return read


def _open_pgen(fileset: Fileset, listing: Listing, samples: int, chosen: Indices | None) -> Reader:
    import pgenlib

    path, count = fileset.genotypes, samples if chosen is None else len(chosen)
    firsts = np.r_[0, np.cumsum(listing.alternates)]
    offsets = (firsts + np.arange(len(firsts))).astype(np.uintp)
    try:
        reader = pgenlib.PgenReader(
            bytes(path),
            samples,
            len(listing.alternates),
            None if chosen is None else chosen.astype(np.uint32),
            offsets if firsts[-1] > len(listing.alternates) else None,
        )
    except (RuntimeError, OSError) as error:
        raise InputError(f"{path} cannot be read with its other files: {error}") from error
    lock = Lock()

    def read_some(rows: Indices) -> Packed:
        variants = np.searchsorted(firsts, rows, "right") - 1
        alleles, dosages = rows - firsts[variants] + 1, np.empty((len(rows), count), np.int8)
        for allele in pd.unique(alleles):
            own = variants[alleles == allele].astype(np.uint32)
            part = np.empty((len(own), count), np.int8)
            with lock, reading(str(path)):
                reader.read_list(own, part, allele)
            dosages[alleles == allele] = part
        return pack(dosages)

    def read(rows: Indices) -> Packed:
        pieces = np.array_split(rows, len(rows) * count // BYTES_AT_ONCE + 1)
        return np.concatenate([read_some(piece) for piece in pieces])

    return read
