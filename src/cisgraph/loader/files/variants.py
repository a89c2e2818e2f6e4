"""The columns that name a variant, which summary statistics and panels share."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cisgraph.analysis.gwas.variants import ALLELES
from cisgraph.analysis.intervals import CHROMOSOMES
from cisgraph.errors import InputError
from cisgraph.loader.files.regions import known_chromosome
from cisgraph.loader.files.tables import MISSING, Table, as_mask

# Arrays of one length. Alleles are Arrow's dictionary arrays, and the others NumPy's.
Columns = dict[str, Any]
MOST_VARIANTS = 200_000_000
NO_CHROMOSOME, SCAFFOLD = -1, -2
LONGEST_CHROMOSOME = 2**29
_NUMBERS = {name: number for number, name in enumerate(CHROMOSOMES)}
_NO_ALLELE = pa.array([*(set(MISSING) - {"-"}), "0"])
_PSEUDOAUTOSOMAL = re.compile(r"(?i)(chr)?(XY|PAR[12])")


def chromosome_codes(text: pa.Array, twenty_five: str = "X") -> NDArray[np.int8]:
    """25 is PLINK's pseudoautosomal region, but the GWAS Catalog's mitochondrion."""

    def code(name: str) -> int:
        if name.upper() in (*MISSING, "0"):
            return NO_CHROMOSOME
        numbered = {"25": twenty_five, "26": "MT"}.get(name.lower().removeprefix("chr"), name)
        known = "X" if _PSEUDOAUTOSOMAL.fullmatch(name) else known_chromosome(numbered)
        return _NUMBERS[known] if known else SCAFFOLD

    encoded = text.dictionary_encode()
    numbers = np.array([code(name) for name in encoded.dictionary.to_pylist()], np.int8)
    found: NDArray[np.int8] = numbers[encoded.indices.to_numpy()]
    return found


def variant_positions(table: Table, column: int) -> NDArray[np.int32]:
    positions = table.positions(column, optional=True)
    table.refuse(positions >= LONGEST_CHROMOSOME, column, "lies beyond the end of any chromosome")
    return positions.astype(np.int32)


def rs_numbers(text: pa.Array) -> NDArray[np.uint32]:
    """The number of the rsID with which each cell begins, or 0."""
    numbers = np.zeros(len(text), np.uint32)
    rows = np.flatnonzero(as_mask(pc.or_(pc.starts_with(text, "r"), pc.starts_with(text, "R"))))
    named = text if len(rows) == len(text) else text.take(rows)
    digits = pc.binary_replace_slice(named, 0, 2, "")
    plain = pc.and_(pc.starts_with(named, "rs"), pc.ascii_is_decimal(digits))
    if not pc.all(plain).as_py():
        found = pc.extract_regex(named, r"^(?i)rs(?P<number>\d+)")
        digits = pc.struct_field(found, "number").fill_null("0")
    values = digits.cast(pa.float64()).to_numpy()
    numbers[rows] = np.where(values < 2**32, values, 0)
    return numbers


def encoded_alleles(text: pa.Array) -> pa.Array:
    """Bases in capitals, and "" for none. Other codes keep their case, which may tell two apart."""
    encoded = text.dictionary_encode()
    names, capitals = encoded.dictionary, pc.ascii_upper(encoded.dictionary)
    names = pc.if_else(pc.match_substring_regex(capitals, "^[ACGTN]+$"), capitals, names)
    names = pc.if_else(pc.is_in(capitals, _NO_ALLELE), "", names)
    return pa.DictionaryArray.from_arrays(encoded.indices, names)


def only(columns: Columns, kept: NDArray[np.bool_]) -> Columns:
    if kept.all():
        return columns
    return {name: it.filter(kept) if name in ALLELES else it[kept] for name, it in columns.items()}


def joined(origin: str, pieces: Iterable[Columns]) -> pd.DataFrame:
    """One table of variants. Each piece's columns are let go as they are used."""
    parts, rows = [], 0
    for piece in pieces:
        parts.append(piece)
        if (rows := rows + len(piece["rs"])) > MOST_VARIANTS:
            raise InputError(f"{origin} has more than the limit of {MOST_VARIANTS:,} variants")
    spellings = pa.concat_arrays([part[it].dictionary for it in ALLELES for part in parts])
    encoded = spellings.dictionary_encode()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    names = pd.Index(encoded.dictionary.take(order), dtype=str)
    if {"3", "4"} & {*names[:6]} and {*names[:6]} <= {*"1234", ""}:
        names = pd.Index([name.translate(str.maketrans("1234", "ACGT")) for name in names])
    ranks = np.argsort(order).astype(np.int32)[encoded.indices.to_numpy()]

    alleles, first = {}, 0
    for column in ALLELES:
        numbers = []
        for cells in (part.pop(column) for part in parts):
            numbers.append(ranks[first:][cells.indices.to_numpy()])
            first += len(cells.dictionary)
        alleles[column] = pd.Categorical.from_codes(np.concatenate(numbers), names, validate=False)
    columns = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    chromosomes = pd.Categorical.from_codes(columns.pop("chromosome"), CHROMOSOMES)
    naming = {"chromosome": chromosomes, **{it: columns.pop(it) for it in ("position", "rs")}}
    return pd.DataFrame(naming | alleles | columns, copy=False)
