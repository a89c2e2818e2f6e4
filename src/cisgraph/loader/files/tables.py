"""A table's cells, and their reading as names, numbers and positions."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cisgraph.errors import InputError, UnknownName

LONGEST_NAME = 200
MISSING = ["", "NA", "N/A", "#N/A", "#NA", "NAN", "NULL", "NONE", ".", "-"]
NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_NUMBER_LIKE = re.compile(r"[-+\u2212]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_THOUSANDS = "[,.' \u00a0\u202f]"


def key(heading: str) -> str:
    """A heading without its letter case and punctuation: `P-value` is `pvalue`."""
    return re.sub("[^a-z0-9]", "", heading.lower())


def is_number(cell: str) -> bool:
    return bool(_NUMBER_LIKE.fullmatch(cell))


class Table:
    """Cells as text, with the line that each row came from."""

    def __init__(
        self,
        origin: str,
        rows: pa.Array,
        lines: NDArray[np.intp],
        header: list[str],
        width: int = 0,
    ) -> None:
        self.origin = origin
        self.header = header
        self.keys = [key(heading) for heading in header]
        self._rows = rows
        self.lines = lines
        self.widths = np.diff(rows.offsets.to_numpy())
        self.width = width or len(header) or int(np.bincount(self.widths).argmax())

    def __len__(self) -> int:
        return len(self.lines)

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.origin}, line {self.lines[row]}: {problem}")

    def refuse(self, bad: NDArray[np.bool_], column: int, problem: str) -> None:
        """Raise for the first bad row, if there is one, quoting its cell."""
        if bad.any():
            row = int(bad.argmax())
            cell = self.text(column)[row].as_py()
            quoted = repr(cell[:40]) if cell else "the empty cell"
            raise self.error(row, f"{quoted} in {self.describe(column)} {problem}")

    def describe(self, column: int) -> str:
        named = column < len(self.header) and self.header[column]
        return f"column {self.header[column]!r}" if named else f"column {column + 1}"

    def find(self, keys: Iterable[str]) -> int | None:
        """The column with the first of these headings that the table has."""
        for wanted in keys:
            if self.keys.count(wanted) > 1:
                heading = self.header[self.keys.index(wanted)]
                raise InputError(f"{self.origin} has two columns named {heading!r}")
            if wanted in self.keys:
                return self.keys.index(wanted)
        return None

    def choose(self, column: str) -> int:
        """The column that a user names by its heading or its number."""
        if (found := self.find([key(column)])) is not None:
            return found
        if column.isdecimal() and 1 <= int(column) <= self.width:
            return int(column) - 1
        raise InputError(f"{self.origin}: {UnknownName('column', column, self.header)}")

    def text(self, column: int) -> pa.Array:
        """Trimmed cells; those past the end of a short row are empty."""
        places = pa.array(self._rows.offsets.to_numpy()[:-1] + column, mask=self.widths <= column)
        return pc.utf8_trim_whitespace(self._rows.values.take(places).fill_null(""))

    def matches(self, column: int, pattern: str) -> NDArray[np.bool_]:
        return as_mask(pc.match_substring_regex(self.text(column), f"(?i)^({pattern})$"))

    def names(self, column: int, *, optional: bool = False) -> tuple[NDArray[np.intp], list[str]]:
        """A column of gene names: each row's code, and the distinct names."""
        encoded = self.text(column).dictionary_encode()
        codes, names = encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
        # Real files have the odd name with a space, but many of them mean a wrong split.
        spaced = as_mask(pc.match_substring_regex(encoded.dictionary, r"^[^\d].* "))
        wrong = r"[\x00-\x1f]|^\D.* " if spaced.mean() > 0.2 else r"[\x00-\x1f]| [\d.]*\.\d+$"
        fraction = r"^-?\d*\.\d*[1-9]\d*([eE][-+]?\d+)?$"
        odd = pc.match_substring_regex(encoded.dictionary, f"{wrong}|{fraction}")
        unfit = as_mask(odd) | (pc.utf8_length(encoded.dictionary).to_numpy() > LONGEST_NAME)
        self.refuse(unfit[codes], column, "is not a gene name; check the columns and separator")
        missing = is_missing(encoded.dictionary)
        if not optional:
            self.refuse(missing[codes], column, "stands where a gene name should be")
        return codes, ["" if gone else name for name, gone in zip(names, missing, strict=True)]

    def name_list(self, column: int) -> list[str]:
        """Each row's gene name, or "" where it has none."""
        codes, names = self.names(column, optional=True)
        return [names[code] for code in codes.tolist()]

    def numbers(self, column: int, text: pa.Array | None = None) -> NDArray[np.float64]:
        """Doubles, with NaN for missing cells. A decimal comma is understood."""
        text = self.text(column) if text is None else text
        missing = pc.binary_length(text).to_numpy() <= max(map(len, MISSING))
        missing[missing] = is_missing(text.filter(missing))
        if missing.any():
            text = pc.if_else(missing, "nan", text)
        try:
            values: NDArray[np.float64] = text.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            text = with_decimal_point(text)
            numeric = as_mask(pc.match_substring_regex(text, f"(?i)^({NUMBER}|[-+]?inf|-?nan)$"))
            self.refuse(~numeric, column, "is not a number")
            values = text.cast(pa.float64()).to_numpy()
        return values

    def is_text(self, column: int) -> bool:
        """Whether the first cells hold words, and none a number."""
        cells = self.text(column)[:1000]
        filled = [it.lower() for it in cells.filter(~is_missing(cells)).to_pylist()]
        return bool(filled) and not any(is_number(it) or it in ("true", "false") for it in filled)

    def counts(self, column: int) -> NDArray[np.float64]:
        """Like `numbers`, but `50,000` or `50.000` is 50000 if all cells are written so."""
        text, grouped = self.text(column), rf"\d{{1,3}}({_THOUSANDS}\d{{3}})*"
        if not pc.all(pc.ascii_is_decimal(text)).as_py() and (
            (self.matches(column, grouped) | is_missing(text)).all()
        ):
            return self.numbers(column, pc.replace_substring_regex(text, _THOUSANDS, ""))
        return self.numbers(column)

    def number_block(self, columns: Sequence[int]) -> NDArray[np.float32]:
        """Many columns of `numbers` at once."""
        if len(self.widths) and self.widths.min() > max(columns):
            places = self._rows.offsets.to_numpy()[:-1, None] + np.array(columns, np.int32)
            with suppress(pa.ArrowInvalid):
                values = self._rows.values.take(places.ravel()).cast(pa.float32())
                block: NDArray[np.float32] = values.to_numpy().reshape(places.shape)
                return block
        with np.errstate(over="ignore"):
            return np.column_stack([self.numbers(it) for it in columns]).astype(np.float32)

    def positions(self, column: int, *, optional: bool = False) -> NDArray[np.int64]:
        """If they are `optional`, missing ones are 0."""
        text = self.text(column)
        if (
            pc.all(pc.ascii_is_decimal(text)).as_py()
            and pc.max(pc.binary_length(text)).as_py() < 10
        ):
            plain: NDArray[np.int64] = text.cast(pa.int64()).to_numpy()
            return plain
        grouped = self.matches(column, rf"\d{{1,3}}({_THOUSANDS}\d{{3}}){{1,3}}")
        unrounded = [rf"\d\.\d{{{power}}}e\+?0?{power}" for power in range(1, 10)]
        whole = self.matches(column, "|".join([r"\d{1,12}(\.0)?|\de\+?\d\d?", *unrounded]))
        missing = (is_missing(text) | self.matches(column, "-[19]")) & optional
        problem = "is not a whole position; a spreadsheet may have rounded it"
        self.refuse(~(whole | grouped | missing), column, problem)
        digits = pc.if_else(grouped, pc.replace_substring_regex(text, _THOUSANDS, ""), text)
        positions: NDArray[np.float64] = (
            pc.if_else(missing, "0", digits).cast(pa.float64()).to_numpy()
        )
        self.refuse(positions > 2**32, column, "lies beyond the end of any chromosome")
        return positions.astype(np.int64)

    def check_widths(self, *, exact: bool) -> None:
        """An extra cell, or a missing one between spaces, means that the columns have shifted."""
        suspects = self.widths != self.width if exact else self.widths > self.width
        for row in np.flatnonzero(suspects).tolist():
            cells = self._rows[row].as_py()
            if exact or any(cell.strip() for cell in cells[self.width :]):
                raise self.error(row, f"{len(cells)} columns, where the table has {self.width}")


class ColumnTable(Table):
    """A table that comes as columns, which may be typed."""

    def __init__(
        self, origin: str, columns: Sequence[pa.Array], lines: NDArray[np.intp], header: list[str]
    ) -> None:
        super().__init__(origin, pa.array([], pa.list_(pa.string())), lines, header)
        self._columns = columns

    def numbers(self, column: int, text: pa.Array | None = None) -> NDArray[np.float64]:
        cells = self._columns[column]
        is_exact = pa.types.is_float64(cells.type) or pa.types.is_integer(cells.type)
        if text is None and (is_exact or pa.types.is_boolean(cells.type)):
            return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
        return super().numbers(column, text)

    def text(self, column: int) -> pa.Array:
        try:
            return self._columns[column].cast(pa.string()).fill_null("")
        except pa.ArrowException as error:
            raise InputError(
                f"{self.origin}: {self.describe(column)} holds neither text nor numbers"
            ) from error


def as_mask(flags: pa.Array) -> NDArray[np.bool_]:
    mask: NDArray[np.bool_] = flags.to_numpy(zero_copy_only=False)
    return mask


def is_missing(text: pa.Array) -> NDArray[np.bool_]:
    return as_mask(pc.is_in(pc.ascii_upper(text), pa.array(MISSING)))


def with_decimal_point(text: pa.Array) -> pa.Array:
    return pc.replace_substring(pc.replace_substring(text, ",", "."), "\u2212", "-")
