"""Annotations: files of regions, tables of many cell types, and tables with a row per variant."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from cisgraph.analysis.enrichment.design import VariantValues
from cisgraph.analysis.gwas.variants import sites, taken
from cisgraph.analysis.intervals import CHROMOSOME_SPACING, CHROMOSOMES, Intervals
from cisgraph.arrays import Indices
from cisgraph.errors import InputError
from cisgraph.loader.files import regions
from cisgraph.loader.files.builds import check_places
from cisgraph.loader.files.chains import Chain
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.gwas.formats import HEADINGS
from cisgraph.loader.files.sources import Source, check_name, stem
from cisgraph.loader.files.tables import ColumnTable, Table
from cisgraph.loader.files.variants import chromosome_codes, rs_numbers, variant_positions
from cisgraph.tally import Tally

Content = Intervals | VariantValues
CELL_KEYS = ["cellname", "celltype", "cellline", "biosample", "tissue", "annotation", "cell"]
POSITION_KEYS, ID_KEYS = HEADINGS["position"].split(), HEADINGS["id"].split()
NOT_ANNOTATIONS = {"", "cm", "a0", "a1", "a2", "ref", "alt", "effectallele", "otherallele"}
# LDSC keeps LD scores and counts beside its annotations.
NOT_READ = re.compile(r"\.l2\.(ldscore|M)|\.frq$|\.tbi$")
_SUFFIX = re.compile(r"(?i)(?<=.)(\.(bed|(narrow|broad|gapped)Peak|annot))+$")
_CHROMOSOME = re.compile(r"(?i)[._-](chr)?(\d\d?|X|Y)$")
COLUMNS_AT_ONCE = 16
MOST_BACKWARDS = 0.15


@dataclass(frozen=True)
class Layout:
    """`by` names the column that parts a table into annotations."""

    build: str
    by: str | None = None
    one_based: bool = False
    chain: Chain | None = None


@dataclass(frozen=True, eq=False)
class VariantPiece:
    """One file of a table of variants, which may have one for each chromosome."""

    origin: str
    variants: pd.DataFrame
    columns: dict[str, NDArray[Any]]


def annotation_name(file_name: str) -> str:
    return _SUFFIX.sub("", stem(file_name))


def read_annotation_file(
    source: Source, layout: Layout, tally: Tally
) -> dict[str, Intervals] | VariantPiece:
    name = annotation_name(source.name)
    table = _table(source, tally)
    if not regions.place_columns(table) and table.find(POSITION_KEYS) is not None:
        return _variant_piece(table, _CHROMOSOME.sub("", name), tally)
    if source.name.lower().endswith(".annot"):
        raise InputError(f"{source.origin} has no columns CHR and BP, so its variants are unknown")
    return _regions(table, name, layout, tally)


def _table(source: Source, tally: Tally) -> Table:
    if source.data[:4] != b"PAR1":
        wanted = {*POSITION_KEYS, *regions.START_KEYS}
        return read_table(source, lambda keys: bool({*keys} & wanted), tally, columns=1)
    from pyarrow import parquet

    try:
        (batch,) = parquet.read_table(io.BytesIO(source.data)).combine_chunks().to_batches()
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{source.origin} is empty, damaged or cut short: {error}") from error
    return ColumnTable(source.origin, batch.columns, np.arange(len(batch)) + 1, batch.schema.names)


def _chromosomes(table: Table, column: int) -> NDArray[np.int8]:
    codes = chromosome_codes(table.text(column))
    if (codes < 0).all():
        table.refuse(codes < 0, column, "is no chromosome")
    return codes


def _intervals(table: Table, one_based: bool, tally: Tally) -> tuple[Intervals, NDArray[np.bool_]]:
    """Each row's region, and whether it can be used."""
    if table.width < 3:
        raise table.error(0, f"{table.width} column(s), where chromosome, start and end are needed")
    chromosome, start, end = regions.place_columns(table) or [0, 1, 2]
    codes = _chromosomes(table, chromosome).astype(np.int64)
    one_based = one_based or "seqnames" in table.keys  # Bioconductor's tables count from 1
    starts, ends = table.positions(start) - one_based, table.positions(end)
    # Published files have some, from a merge of places sorted as text. Many mean another layout.
    if (backwards := ends < starts).mean() > MOST_BACKWARDS:
        table.refuse(backwards, end, "lies before the start")
    tally.count("regions that end before they start, left out", int(backwards.sum()))
    tally.count("regions on scaffolds, left out", int((codes < 0).sum()))
    advice = "equals the start, which in BED covers no base; if it counts from 1, use --one-based"
    table.refuse(ends == starts, end, advice)
    shift = codes * CHROMOSOME_SPACING
    return Intervals(starts.clip(0) + shift, ends + shift), (codes >= 0) & ~backwards


def _regions(table: Table, name: str, layout: Layout, tally: Tally) -> dict[str, Intervals]:
    spans, kept = _intervals(table, layout.one_based, tally)
    # Files widened by a flank may reach a little past a chromosome's end.
    check_places(table.origin, layout.build, np.sort(spans.starts[kept]))
    if layout.chain:
        spans, lifted = layout.chain.lift_regions(spans, layout.build)
        tally.count("regions that cannot be lifted whole, left out", int((kept & ~lifted).sum()))
        kept &= lifted
    column = table.choose(layout.by) if layout.by else table.find(CELL_KEYS)
    if column is None:
        return {name: spans[kept].merged()}
    table.refuse(~table.matches(column, ".+"), column, "stands where a cell type should be")
    cells = table.text(column).dictionary_encode()
    spellings, codes = cells.dictionary.to_pylist(), cells.indices.to_numpy()
    # Spellings that differ only in case are one cell type, under the commonest.
    kinds = pd.factorize(pd.Index([normalize("NFKC", it).casefold() for it in spellings]))[0]
    ranked = pd.DataFrame({"kind": kinds, "rows": -np.bincount(codes), "name": spellings})
    names = ranked.sort_values(["rows", "name"]).groupby("kind")["name"].first().tolist()
    numbers = np.where(kept, kinds[codes], -1)
    order = np.argsort(numbers, kind="stable")
    parts = np.split(order, np.searchsorted(numbers[order], np.arange(len(names))))[1:]
    tally.note(f"{len(names):,} annotation(s), by {table.describe(column)}")
    return {check_name(it): spans[rows].merged() for it, rows in zip(names, parts, strict=True)}


def _variant_piece(table: Table, name: str, tally: Tally) -> VariantPiece:
    chromosome, position = table.find(regions.CHROMOSOME_KEYS), table.find(POSITION_KEYS)
    if chromosome is None or position is None:
        raise InputError(f"{table.origin} has positions, but no column of chromosomes")
    codes, ids = _chromosomes(table, chromosome), table.find(ID_KEYS)
    variants = pd.DataFrame(
        {
            "chromosome": pd.Categorical.from_codes(codes.clip(-1), CHROMOSOMES),
            "position": variant_positions(table, position),
            "rs": np.uint32(0) if ids is None else rs_numbers(table.text(ids)),
        }
    )
    naming = {*NOT_ANNOTATIONS, *regions.CHROMOSOME_KEYS, *POSITION_KEYS, *ID_KEYS}
    wanted = [column for column, key in enumerate(table.keys) if key not in naming]
    texts = [it for it in wanted if table.is_text(it)]
    tally.names("columns of text, passed over", (table.header[it] for it in texts))
    wanted = [it for it in wanted if it not in texts]
    if not wanted or len({table.header[it] for it in wanted}) < len(wanted):
        raise InputError(f"{table.origin} needs a column, with its own name, for each annotation")
    placed, columns = (codes >= 0) & (variants["position"].to_numpy() > 0), {}
    for first in range(0, len(wanted), COLUMNS_AT_ONCE):
        some = wanted[first : first + COLUMNS_AT_ONCE]
        for column, values in zip(some, table.number_block(some).T.copy(), strict=True):
            table.refuse(~np.isfinite(values), column, "is no number, and annotations need one")
            is_flag = ((values == 0) | (values == 1)).all()
            own = name if table.keys[column] == "annot" else table.header[column]
            columns[check_name(own)] = values[placed].astype(bool if is_flag else np.float32)
    return VariantPiece(table.origin, taken(variants, placed), columns)


def joined_tables(
    pieces: Iterable[VariantPiece], layout: Layout
) -> list[tuple[str, VariantValues]]:
    """Files with the same columns are one table."""
    tables = defaultdict(list)
    for piece in pieces:
        tables[frozenset(piece.columns)].append(piece)
    found = []
    for parts in tables.values():
        covered = [it for part in parts for it in part.variants["chromosome"].unique()]
        if len(covered) > len({*covered}):
            raise InputError(
                f"{parts[0].origin} and another file have the same annotations on one chromosome"
            )
        variants = pd.concat([part.variants for part in parts], ignore_index=True)
        check_places(parts[0].origin, layout.build, np.sort(sites(variants)))
        rows: Indices = np.arange(len(variants))
        if layout.chain:
            rows, variants, _ = layout.chain.lift_places(variants, layout.build)
        if variants.empty:
            raise InputError(f"{parts[0].origin} has no variant with a place")
        order = np.lexsort((variants["rs"].to_numpy(), sites(variants)))
        variants, rows = taken(variants, order), rows[order]
        for name in list(parts[0].columns):
            values = np.concatenate([part.columns.pop(name) for part in parts])[rows]
            packed = np.packbits(values) if values.dtype == bool else values
            found.append((name, VariantValues(variants, packed)))
    return found


def read_blocks(source: Source, build: str, tally: Tally) -> pd.DataFrame:
    """LD blocks, which must not overlap. Each starts at the end of the one before, as in BED."""
    blocks = regions.read_regions(source, tally, zero_based=True)[["chromosome", "start", "end"]]
    spans = Intervals.of(blocks)
    order = np.argsort(spans.starts)
    if (spans.starts[order][1:] < spans.ends[order][:-1]).any():
        raise InputError(f"{source.origin} has regions that overlap, so they are no LD blocks")
    check_places(source.origin, build, spans.ends[order])
    return blocks.take(order).reset_index(drop=True)
