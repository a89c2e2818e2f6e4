"""Summary statistics as tables of text, whatever holds them: text, VCF, Parquet or JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cisgraph.errors import InputError
from cisgraph.loader.files.builds import build_of_header, known_build
from cisgraph.loader.files.delimited import PIECE, IsHeader, Piece, read_pieces
from cisgraph.loader.files.sources import LargeSource, read_source
from cisgraph.loader.files.tables import ColumnTable, Table
from cisgraph.tally import Tally

VCF_FIELDS = ["ES", "SE", "LP", "AF", "SS", "EZ", "SI"]
LARGEST_JSON = 2**28


@dataclass(frozen=True)
class Opened:
    """The first rows, the pieces after them, and what the file states about itself."""

    first: Table
    rest: Iterator[Piece]
    build: str | None = None
    forward_strand: bool = False
    origin_shift: int = 0


def open_statistics(
    source: LargeSource, is_header: IsHeader, study: str | None, tally: Tally
) -> Opened:
    with source.raw() as file:
        if file.read(4) == b"PAR1":
            return _parquet(source)
    with source.text() as file:
        head = file.read(PIECE)
    if re.match(r'\s*\{\s*"', head):
        return Opened(_json(source), iter(()))
    first, rest = read_pieces(source, is_header, tally)
    if first.keys[:2] == ["chrom", "pos"] and first.keys[8:9] == ["format"]:
        fields = partial(_vcf_fields, _study_column(first, study))
        pieces = (partial(lambda it: (table := it()) and fields(table), piece) for piece in rest)
        return Opened(fields(first), pieces, build_of_header(head))
    return Opened(first, rest, **_sidecar(source, tally))


def _parquet(source: LargeSource) -> Opened:
    from pyarrow import parquet

    def tables() -> Iterator[Table]:
        first = 1
        try:
            for batch in parquet.ParquetFile(source.path).iter_batches(2**16):
                rows = np.arange(first, first := first + len(batch))
                yield ColumnTable(source.origin, batch.columns, rows, batch.schema.names)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{source.origin} is damaged or cut short: {error}") from error

    found = tables()
    if not (first := next(found, None)):
        raise InputError(f"{source.origin} has no rows")
    return Opened(first, (partial(lambda it: it, table) for table in found))


def _json(source: LargeSource) -> Table:
    """LocusZoom's answers: under `data`, a list for each column or an object for each row."""
    with source.text() as file:
        text = file.read(LARGEST_JSON + 1)
    if len(text) > LARGEST_JSON:
        raise InputError(f"{source.origin} is over the limit of {LARGEST_JSON >> 20} MB for JSON")
    try:
        content = json.loads(text, parse_float=str, parse_int=str)  # keeps 1e-400
        data = content.get("data", content)
        table = pa.table(data) if isinstance(data, dict) else pa.Table.from_pylist(data)
        (batch,) = table.combine_chunks().to_batches()
    except (ValueError, TypeError, AttributeError, RecursionError, pa.ArrowException) as error:
        raise InputError(f"{source.origin} is not JSON that holds a table: {error}") from error
    return ColumnTable(source.origin, batch.columns, np.arange(len(batch)) + 1, table.column_names)


def _study_column(table: Table, study: str | None) -> int:
    if study is not None:
        return table.choose(study)
    if table.width != 10:
        raise InputError(
            f"{table.origin} holds {table.width - 9} studies or samples; "
            "if they are studies, name one with --column study=NAME"
        )
    return 9


def _vcf_fields(study: int, table: Table) -> Table:
    """A column for each field, in whatever order each row's FORMAT gives them."""
    layouts = table.text(8).dictionary_encode()
    orders = [layout.split(":") for layout in layouts.dictionary.to_pylist()]
    values = pc.split_pattern(table.text(study), ":")
    offsets = values.offsets.to_numpy()
    several = pc.match_substring(table.text(4), ",").to_numpy(zero_copy_only=False)
    columns = [table.text(column) for column in range(5)]
    for name in VCF_FIELDS:
        places = np.array([it.index(name) if name in it else len(it) + 99 for it in orders])
        place = offsets[:-1] + places[layouts.indices.to_numpy()]
        columns.append(values.values.take(pa.array(place, mask=(place >= offsets[1:]) | several)))
    return ColumnTable(table.origin, columns, table.lines, [*table.header[:5], *VCF_FIELDS])


def _sidecar(source: LargeSource, tally: Tally) -> dict[str, Any]:
    """GWAS-SSF keeps the build and the first position in a YAML file beside the table."""
    names = [source.path.name + "-meta.yaml", source.path.name + ".gz-meta.yaml"]
    path = next((it for name in names if (it := source.path.with_name(name)).is_file()), None)
    if path is None:
        return {}
    import yaml

    try:
        with read_source(path).text() as file:
            stated = dict(yaml.safe_load(file))
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise InputError(f"{path} is not GWAS-SSF metadata") from error
    build, zero_based = stated.get("genome_assembly"), stated.get("coordinate_system") == "0-based"
    tally.note(f"read {path.name}" + ": positions count from 0" * zero_based)
    return {
        "build": known_build(str(build)) if build else None,
        "forward_strand": stated.get("is_harmonised") is True,
        "origin_shift": int(zero_based),
    }
