"""Delimited text as people save it: any common separator, titles, comments and empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cisgraph.errors import InputError, UnknownName
from cisgraph.loader.files.sources import Source
from cisgraph.tally import Tally

LARGEST_TEXT = 2**30
LONGEST_LINE = 100_000
LONGEST_NAME = 200
SAMPLE_LINES = 200
SPACES = " "
MISSING = ["", "NA", "N/A", "#N/A", "#NA", "NAN", "NULL", "NONE", ".", "-"]
NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_NUMBER_LIKE = re.compile(r"[-+\u2212]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_THOUSANDS = "[,.' \u00a0\u202f]"
_PREAMBLE = re.compile(r"(track|browser)\s|sep=.$")

IsHeader = Callable[[list[str]], bool]


def key(heading: str) -> str:
    """A heading without its letter case and punctuation: `P-value` is `pvalue`."""
    return re.sub("[^a-z0-9]", "", heading.lower())


def is_number(cell: str) -> bool:
    return bool(_NUMBER_LIKE.fullmatch(cell))


class Table:
    """Cells as text, with the line that each row came from."""

    def __init__(self, origin: str, rows: pa.Array, lines: NDArray[np.intp], header: list[str]):
        self.origin = origin
        self.header = header
        self.keys = [key(heading) for heading in header]
        self._rows = rows
        self._lines = lines
        self._widths = np.diff(rows.offsets.to_numpy())
        self.width = len(header) or int(np.bincount(self._widths).argmax())

    def __len__(self) -> int:
        return len(self._rows)

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.origin}, line {self._lines[row]}: {problem}")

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
        places = pa.array(self._rows.offsets.to_numpy()[:-1] + column, mask=self._widths <= column)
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
        """Floats, with NaN for missing cells. A decimal comma is understood."""
        text = self.text(column) if text is None else text
        try:
            values: NDArray[np.float64] = text.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            text = with_decimal_point(text)
            missing = is_missing(text)
            numeric = as_mask(pc.match_substring_regex(text, f"(?i)^({NUMBER}|[-+]?inf)$"))
            self.refuse(~(numeric | missing), column, "is not a number")
            values = pc.if_else(missing, "nan", text).cast(pa.float64()).to_numpy()
        return values

    def number_block(self, columns: Sequence[int]) -> NDArray[np.float32]:
        """Many columns of `numbers` at once."""
        if self._widths.min() > max(columns):
            places = self._rows.offsets.to_numpy()[:-1, None] + np.array(columns, np.int32)
            with suppress(pa.ArrowInvalid):
                values = self._rows.values.take(places.ravel()).cast(pa.float32())
                block: NDArray[np.float32] = values.to_numpy().reshape(places.shape)
                return block
        with np.errstate(over="ignore"):
            return np.column_stack([self.numbers(it) for it in columns]).astype(np.float32)

    def positions(self, column: int) -> NDArray[np.int64]:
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
        self.refuse(
            ~(whole | grouped), column, "is not a whole position; a spreadsheet may have rounded it"
        )
        digits = pc.if_else(grouped, pc.replace_substring_regex(text, _THOUSANDS, ""), text)
        positions: NDArray[np.float64] = digits.cast(pa.float64()).to_numpy()
        self.refuse(positions > 2**32, column, "lies beyond the end of any chromosome")
        return positions.astype(np.int64)

    def check_widths(self, *, exact: bool) -> None:
        """An extra cell, or a missing one between spaces, means that the columns have shifted."""
        suspects = self._widths != self.width if exact else self._widths > self.width
        for row in np.flatnonzero(suspects).tolist():
            cells = self._rows[row].as_py()
            if exact or any(cell.strip() for cell in cells[self.width :]):
                raise self.error(row, f"{len(cells)} columns, where the table has {self.width}")


def as_mask(flags: pa.Array) -> NDArray[np.bool_]:
    mask: NDArray[np.bool_] = flags.to_numpy(zero_copy_only=False)
    return mask


def is_missing(text: pa.Array) -> NDArray[np.bool_]:
    return as_mask(pc.is_in(pc.ascii_upper(text), pa.array(MISSING)))


def with_decimal_point(text: pa.Array) -> pa.Array:
    return pc.replace_substring(pc.replace_substring(text, ",", "."), "\u2212", "-")


def read_table(source: Source, is_header: IsHeader, tally: Tally, *, columns: int = 2) -> Table:
    """Read a table of at least `columns` columns.

    `is_header` gets a row's cells as keys. A first row with no number above rows with numbers
    is a header too.
    """
    lines, quoted = _lines(source)
    starts = pc.ascii_ltrim(lines, ' \t,;|"')
    filled = pc.binary_length(starts).to_numpy() > 0
    # `#` starts a comment, but `#N/A` is a spreadsheet's missing cell.
    comment = as_mask(pc.starts_with(starts, "#")) & ~as_mask(pc.starts_with(starts, "#N/A"))
    kept = np.flatnonzero(filled & ~comment)
    del starts
    while len(kept) and _PREAMBLE.match(lines[kept[0]].as_py()):
        kept = kept[1:]
    if not len(kept):
        raise InputError(f"{source.origin} has no rows")

    sample = lines.take(kept[:SAMPLE_LINES]).to_pylist()
    separator = find_separator(sample)
    head = [split_line(line, separator) for line in sample]
    start, header = _find_header(head, is_header, columns, separator)
    if not header and (above := np.flatnonzero(comment[: kept[0]])).size:
        cells = split_line(lines[above[-1]].as_py().lstrip("# "), separator)
        if is_header([key(cell) for cell in cells]) and len(cells) <= len(head[0]):
            header = cells
    elif header:
        if not is_header([key(cell) for cell in header]):
            tally.note(f"line {kept[start] + 1} taken as the header: {', '.join(header)[:80]}")
        repeats = as_mask(pc.equal(lines, sample[start]))[kept]  # in files that were joined
        repeats[: start + 1] = False
        kept = np.delete(kept, start) if not repeats.any() else np.delete(kept[~repeats], start)
    tally.count("lines above the table, passed over", start)
    kept = kept[start:]
    if not len(kept):
        raise InputError(f"{source.origin} has no rows of data with {columns} or more columns")

    rows = split_lines(source.origin, lines.take(kept), kept + 1, separator, quoted=quoted)
    if header and _has_row_names(rows, header):
        header = ["", *header]
    table = Table(source.origin, rows, kept + 1, header)
    if table.width < columns:
        raise table.error(0, f"{table.width} column(s), where at least {columns} are needed")
    table.check_widths(exact=separator == SPACES and columns > 1)
    return table


def _lines(source: Source) -> tuple[pa.Array, bool]:
    with source.text() as file:
        text = file.read(LARGEST_TEXT + 1)
    if len(text) > LARGEST_TEXT:
        raise InputError(f"{source.origin} unpacks to over the limit of {LARGEST_TEXT >> 30} GB")
    if "\0" in text:
        raise InputError(f"{source.origin} is not UTF-8 text; save it as UTF-8")
    lines = pc.split_pattern(pa.array([text], pa.string()), "\n").flatten()
    if (longest := pc.binary_length(lines).to_numpy()).max() > LONGEST_LINE:
        raise InputError(
            f"{source.origin}, line {longest.argmax() + 1}: "
            f"longer than the limit of {LONGEST_LINE:,} characters"
        )
    return lines, '"' in text


def _reader(lines: Iterable[str], separator: str) -> Any:
    if separator == SPACES:
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def split_line(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(_reader([line], separator), [])]
    except csv.Error:  # a wide row under the wrong separator is one cell, and too long for csv
        return [line]


def find_separator(sample: Sequence[str]) -> str:
    """Tabs if most lines have one; else whatever gives most lines one number of cells."""
    if 2 * sum("\t" in line.strip() for line in sample) > len(sample):
        return "\t"

    def regularity(separator: str) -> int:
        widths = Counter(len(split_line(line, separator)) for line in sample)
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(["\t", ";", ",", "|", SPACES], key=regularity)
    return best if 2 * regularity(best) >= len(sample) else "\t"


def _find_header(
    head: list[list[str]], is_header: IsHeader, columns: int, separator: str
) -> tuple[int, list[str]]:
    """The number of title rows, and the header that follows them if there is one."""
    usual = Counter(map(len, head)).most_common(1)[0][0]
    for index, cells in enumerate(head[:30]):
        fits = len(cells) >= usual - 1 and (separator != SPACES or len(cells) <= usual)
        if fits and is_header([key(cell) for cell in cells]) and not _names_genes(head, index):
            return index, cells
    for index, cells in enumerate(head):
        if sum(map(bool, cells)) >= columns and (separator != SPACES or len(cells) == usual):
            return index, cells if _heads_numbers(cells, head[index + 1 :]) else []
    return len(head), []


def _names_genes(head: list[list[str]], index: int) -> bool:
    """`ID1 ID2` could be a header, but they are also genes."""
    cells = head[index]
    symbols = [cell for cell in cells if re.fullmatch(r"[A-Z]+\d", cell)]
    return bool(symbols) and (
        any(is_number(cell) for cell in cells)
        or any(symbol in row for symbol in symbols for row in head if row != cells)
        or any(len(row) == len(cells) and all(row) for row in head[:index])
    )


def _heads_numbers(cells: list[str], below: list[list[str]]) -> bool:
    """Whether these are unknown headings, and not a row of data whose number is damaged."""
    numeric = [
        cell
        for column, cell in enumerate(cells)
        if below and all(is_number("".join(row[column:][:1])) for row in below[:5])
    ]
    return (
        any(numeric)
        and not any(is_number(cell) for cell in cells)
        and not any(cell.upper() in MISSING for cell in cells[1:])
        and not any(re.search(r"(?i)^#|^[-+]?inf|\d[^\w\s]\d", cell) for cell in numeric)
        and not any(cell in row for cell in cells if cell for row in below)
    )


def _has_row_names(rows: pa.Array, header: list[str]) -> bool:
    """R writes row names without a heading above them."""
    sample = rows[:SAMPLE_LINES].to_pylist()
    return all(len(cells) == len(header) + 1 for cells in sample) and (
        len({cells[0] for cells in sample}) == len(sample)
        and all(cells[0].isdecimal() and not cells[1].isdecimal() for cells in sample)
    )


def split_lines(
    origin: str, lines: pa.Array, numbers: NDArray[np.intp], separator: str, *, quoted: bool
) -> pa.Array:
    if not quoted:
        if separator == SPACES:
            return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        return pc.split_pattern(lines, separator)
    # Quotes need a real parser. It runs in pieces, to bound the Python objects alive at once.
    pieces = []
    for first in range(0, len(lines), 20_000):
        piece = lines[first : first + 20_000].to_pylist()
        reader = _reader(piece, separator)
        rows: list[list[str]] = []
        with suppress(csv.Error):  # a cell that grew without end; reported below
            rows.extend(
                cells for number, cells in enumerate(reader, 1) if reader.line_num == number
            )
        if len(rows) < len(piece):
            line = numbers[first + len(rows)]
            raise InputError(f"{origin}, line {line}: a quotation mark is not closed on its line")
        pieces.append(pa.array(rows, pa.list_(pa.string())))
    return pa.concat_arrays(pieces)
