"""Delimited text as people save it: any common separator, titles, comments and empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cisgraph.errors import InputError
from cisgraph.loader.files.sources import LargeSource, Source
from cisgraph.loader.files.tables import MISSING, Table, as_mask, is_number, key
from cisgraph.tally import Tally

LARGEST_TEXT = 2**30
LONGEST_LINE = 100_000
MOST_ROWS = 50_000_000
PIECE = 2**22
SAMPLE_LINES = 200
SPACES = " "
_PREAMBLE = re.compile(r"(track|browser)\s|sep=.$")

IsHeader = Callable[[list[str]], bool]
# Parsing is put off, so that it can run on another thread. A piece may have no rows.
Piece = Callable[[], Table | None]


@dataclass(frozen=True)
class _Lines:
    """Whole lines of a file, of which the first has the number `first`."""

    origin: str
    text: str
    first: int = 1

    @cached_property
    def lines(self) -> pa.Array:
        if "\0" in self.text:
            raise InputError(f"{self.origin} is not UTF-8 text; save it as UTF-8")
        lines = pc.split_pattern(pa.array([self.text], pa.string()), "\n").flatten()
        if (lengths := pc.binary_length(lines).to_numpy()).max() > LONGEST_LINE:
            raise InputError(
                f"{self.origin}, line {lengths.argmax() + self.first}: "
                f"longer than the limit of {LONGEST_LINE:,} characters"
            )
        return lines

    @cached_property
    def kinds(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which lines hold something, and which of those are comments."""
        starts = pc.ascii_ltrim(self.lines, ' \t,;|"')
        filled = pc.binary_length(starts).to_numpy() > 0
        # `#` starts a comment, but `#NA` and `#N/A` are missing cells.
        comment = as_mask(pc.starts_with(starts, "#"))
        if comment.any():
            missing = pc.match_substring_regex(starts.filter(comment), r"^#N/?A\b")
            comment[comment] = ~as_mask(missing)
        return filled, comment


class _Layout:
    """How a file's lines are split, and where its rows begin."""

    def __init__(self, head: _Lines, is_header: IsHeader, tally: Tally, columns: int) -> None:
        lines, (filled, comment) = head.lines, head.kinds
        # Some files repeat a heading such as `#CHR` as the first cell of every row.
        self._has_comments = bool((filled & ~comment).any() or comment.sum() < SAMPLE_LINES)
        kept = np.flatnonzero(filled & ~(comment & self._has_comments))
        while len(kept) and _PREAMBLE.match(lines[kept[0]].as_py()):
            kept = kept[1:]
        if not len(kept):
            raise InputError(f"{head.origin} has no rows")

        sample = lines.take(kept[:SAMPLE_LINES]).to_pylist()
        self._separator = find_separator(sample)
        cells = _split_sample(sample, self._separator)
        if self._separator == "\t":
            cells = _with_spaced_header(cells, is_header)
        start, self._header = _find_header(cells, is_header, columns, self._separator)
        self._header_line = sample[start] if self._header else None
        if not self._header and (above := np.flatnonzero(comment[: kept[0]])).size:
            headings = split_line(lines[above[-1]].as_py().lstrip('# "'), self._separator)
            if is_header([key(cell) for cell in headings]) and len(headings) <= len(cells[0]):
                self._header = headings
        elif self._header and not is_header([key(cell) for cell in self._header]):
            listed = ", ".join(self._header)[:80]
            tally.note(f"line {kept[start] + 1} taken as the header: {listed}")
        tally.count("lines above the table, passed over", start)
        below = cells[start + bool(self._header_line) :]
        self._first_line = kept[start] + 1 if below else head.first + len(lines)
        if self._header and below and _has_row_names(below, self._header):
            self._header = ["", *self._header]
        self._width, self._columns = len(self._header), columns

    def table(self, piece: _Lines) -> Table | None:
        filled, comment = piece.kinds
        kept = filled & ~(comment & self._has_comments)
        kept[: max(0, self._first_line - piece.first)] = False
        if self._header_line:  # also where it recurs, in files that were joined
            kept &= ~as_mask(pc.equal(piece.lines, self._header_line))
        if not kept.any():
            return None
        lines, numbers = piece.lines.filter(kept), np.flatnonzero(kept) + piece.first
        rows = split_lines(piece.origin, lines, numbers, self._separator, quoted='"' in piece.text)
        if self._separator == SPACES and self._header:
            rows = _with_empty_cells(rows, lines, self._width)
        table = Table(piece.origin, rows, numbers, self._header, self._width)
        table.check_widths(exact=self._separator == SPACES and self._columns > 1)
        return table

    def first_table(self, head: _Lines) -> Table:
        """The rows of the first piece, which settle the width of a table without a header."""
        if (table := self.table(head)) is None:
            wanted = f"{self._columns} or more columns"
            raise InputError(f"{head.origin} has no rows of data with {wanted}")
        if table.width < self._columns:
            needed = f"at least {self._columns} are needed"
            raise table.error(0, f"{table.width} column(s), where {needed}")
        self._width = table.width
        return table


def read_table(source: Source, is_header: IsHeader, tally: Tally, *, columns: int = 2) -> Table:
    """Read a table of at least `columns` columns.

    `is_header` gets a row's cells as keys. A first row with no number above rows with numbers
    is a header too.
    """
    with source.text() as file:
        whole = _Lines(source.origin, file.read(LARGEST_TEXT + 1))
    if len(whole.text) > LARGEST_TEXT:
        raise InputError(f"{source.origin} unpacks to over the limit of {LARGEST_TEXT >> 30} GB")
    if len(whole.text) > MOST_ROWS and whole.text.count("\n") > MOST_ROWS:
        raise InputError(f"{source.origin} has over the limit of {MOST_ROWS:,} rows")
    return _Layout(whole, is_header, tally, columns).first_table(whole)


def read_pieces(
    source: LargeSource, is_header: IsHeader, tally: Tally, *, columns: int = 2
) -> tuple[Table, Iterator[Piece]]:
    """Like `read_table` for a file of any size: its first rows, and the pieces that follow."""
    pieces = _cut(source)
    head = next(pieces, _Lines(source.origin, ""))
    layout = _Layout(head, is_header, tally, columns)

    def checked(table: Table, piece: _Lines) -> Table:
        usual = table.widths[-2] if len(table) > 1 else table.width
        if not piece.text.endswith("\n") and table.widths[-1] < usual:
            raise table.error(-1, "the file ends within this row, so it has been cut short")
        return table

    def parse(piece: _Lines) -> Table | None:
        table = layout.table(piece)
        return table and checked(table, piece)

    return checked(layout.first_table(head), head), (partial(parse, piece) for piece in pieces)


def _cut(source: LargeSource) -> Iterator[_Lines]:
    first = 1
    with source.text() as file:
        while text := file.read(PIECE):
            text += file.readline(LONGEST_LINE + 1)
            yield _Lines(source.origin, text, first)
            first += text.count("\n")


def _split_sample(sample: list[str], separator: str) -> list[list[str]]:
    cells = [split_line(line, separator) for line in sample]
    if separator == SPACES and len({line.count(" ") for line in sample[-20:]}) == 1:
        # Single spaces part the cells if one row shows that, and a gap is then an empty cell.
        width = sample[-1].count(" ") + 1
        if any(len(row) == width for row in cells):
            return [
                line.split(" ") if len(row) < width == line.count(" ") + 1 else row
                for line, row in zip(sample, cells, strict=True)
            ]
    return cells


def _with_spaced_header(cells: list[list[str]], is_header: IsHeader) -> list[list[str]]:
    """Some published files have spaces in their header, and tabs in their rows."""
    for index, row in enumerate(cells[:30]):
        words = row[0].split() if len(row) == 1 else []
        if len(words) == len(cells[-1]) > 2 and is_header([key(word) for word in words]):
            return [*cells[:index], words, *cells[index + 1 :]]
    return cells


def _with_empty_cells(rows: pa.Array, lines: pa.Array, width: int) -> pa.Array:
    """Split a short row at each single space, if that gives it the table's width."""
    short = np.diff(rows.offsets.to_numpy()) < width
    if not short.any():
        return rows
    exact = pc.split_pattern(pc.replace_substring(lines, '"', ""), " ")
    return pc.if_else(short & (np.diff(exact.offsets.to_numpy()) == width), exact, rows)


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


def _has_row_names(sample: list[list[str]], header: list[str]) -> bool:
    """R writes row names without a heading above them."""
    return all(len(cells) == len(header) + 1 for cells in sample) and (
        len({cells[0] for cells in sample}) == len(sample)
        and all(cells[0].isdecimal() and not cells[1].isdecimal() for cells in sample)
    )


def _has_only_plain_quotes(lines: pa.Array, separator: str) -> bool:
    """Whether quotation marks merely enclose cells that would do without them, as R's do."""
    marks = r" \t" if separator == SPACES else re.escape(separator)
    cell = f'("[^"{marks}]{"+" if separator == SPACES else "*"}"|[^"{marks}]*)'
    return bool(pc.all(pc.match_substring_regex(lines, f"^{cell}([{marks}]{cell})*$")).as_py())


def split_lines(
    origin: str, lines: pa.Array, numbers: NDArray[np.intp], separator: str, *, quoted: bool
) -> pa.Array:
    if quoted and _has_only_plain_quotes(lines, separator):
        lines, quoted = pc.replace_substring(lines, '"', ""), False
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
