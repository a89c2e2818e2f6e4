"""Tables as aligned text, TSV, CSV or JSON."""

import csv
import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

Columns = Mapping[str, Sequence[Any]]
FORMATS = ("table", "tsv", "csv", "json")
_FORMULA = re.compile(r"\s*[=+@-](?!$|[\d.]+(e[-+]?\d+)?$)", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def columns_of(frame: pd.DataFrame) -> Columns:
    plain = frame.astype(object).where(frame.notna(), None)
    return {str(name): plain[name].tolist() for name in plain}


def write_table(columns: Columns, file: IO[str], table_format: str) -> None:
    if table_format == "json":
        rows = zip(*columns.values(), strict=True)
        records = [dict(zip(columns, map(_finite, row), strict=True)) for row in rows]
        file.write(json.dumps(records, indent=1, ensure_ascii=False, default=_describe) + "\n")
    elif table_format == "table":
        _write_aligned(columns, file)
    elif columns:
        writer = csv.writer(
            file, delimiter="," if table_format == "csv" else "\t", lineterminator="\n"
        )
        writer.writerow(map(_cell, columns))
        writer.writerows(zip(*map(_cells, columns.values()), strict=True))


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _describe(value: Any) -> str:
    return f"<{len(value):,} bytes>" if isinstance(value, bytes | bytearray) else str(value)


def _text(value: Any) -> str:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=_describe)
    return "" if value is None else _describe(value)


def spreadsheet_safe(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a user's text as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def _cell(value: Any) -> str:
    return spreadsheet_safe(value) if isinstance(value, str) else _text(value)


def _cells(values: Sequence[Any]) -> Sequence[Any]:
    kinds = set(map(type, values))
    if kinds <= {int, float}:
        return values
    if kinds == {str}:  # an edge list repeats a few names a million times
        return list(map({text: _cell(text) for text in set(values)}.__getitem__, values))
    return [_cell(value) for value in values]


def for_reading(value: Any) -> str:
    """Short, where a file has the exact value."""
    if isinstance(value, list) and all(isinstance(it, str) for it in value):
        return ", ".join(value)
    return f"{value:.4g}" if isinstance(value, float) else _text(value)


def _write_aligned(columns: Columns, file: IO[str]) -> None:
    padded = []
    for name, values in columns.items():
        cells = [for_reading(value) for value in values]
        cells = [_CONTROL.sub(" ", cell) for cell in [name, *cells]]
        width = max(map(len, cells))
        numeric = all(value is None or type(value) in (int, float) for value in values)
        padded.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    file.writelines("  ".join(row).rstrip() + "\n" for row in zip(*padded, strict=True))
