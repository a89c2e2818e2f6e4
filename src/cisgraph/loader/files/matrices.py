"""Expression matrices: a row for each element or gene, and a column for each sample.

They are read in pieces, because FANTOM5's is 3 GB of text.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cisgraph.errors import InputError
from cisgraph.loader.files import regions
from cisgraph.loader.files.delimited import SPACES, find_separator, split_line, split_lines
from cisgraph.loader.files.name_tables import NAME_KEYS
from cisgraph.loader.files.sources import Source
from cisgraph.loader.files.tables import MISSING, Table, is_number, key

CHARACTERS_PER_PIECE = 2**23
LONGEST_LINE = 4_000_000
MOST_SAMPLES = 20_000
ROW_KEYS = {*NAME_KEYS, "peak", "peakid", "element", "region"}
ANNOTATION_KEYS = {
    *ROW_KEYS,
    *(*regions.CHROMOSOME_KEYS, *regions.START_KEYS, *regions.END_KEYS),
    *("", "strand", "length", "width", "description"),
}
_LIBRARY = re.compile(r"CNhs\d+", re.IGNORECASE)
_FILLER = ' \t,;|"\n'


def sample_name(text: str) -> str:
    """FANTOM5 spells a sample in several ways, which all hold its library id."""
    library = _LIBRARY.search(text)
    return "CNhs" + library[0][4:] if library else text


def _annotates(heading: str) -> bool:
    return heading.isascii() and key(heading) in ANNOTATION_KEYS


def _is_remark(cells: list[str]) -> bool:
    """Whether a column holds words, and not numbers or signs of missing ones."""
    return not any(map(is_number, cells)) and not {*map(str.upper, cells)} <= {*MISSING}


def _column_of_names(header: list[str], row: list[str]) -> int:
    """The first; but where that holds a sample or row numbers, the one headed as names."""
    if row and is_number(row[0]) and not (header[0] and _annotates(header[0])):
        headed = (column for column, heading in enumerate(header) if key(heading) in ROW_KEYS)
        return next(headed, 0)
    return 0


class Matrix:
    def __init__(self, source: Source) -> None:
        self.source = source
        head = list(islice(self._lines(), 50))
        if len(head) < 2:
            raise InputError(f"{source.origin} has no rows of data under a header")
        self._separator = find_separator([line for _, line in head])
        rows = [self._cells(line) for _, line in head]
        width = len(rows[-1])
        fits = (len(cells) in (width - 1, width) for cells in rows[:-1])
        place = next((index for index, fit in enumerate(fits) if fit), 0)
        header = rows[place]
        self._header_line, self._header_text = head[place]
        self._header = [""] * (width - len(header)) + header  # R heads no row names
        self._loci = regions.heads_places([key(cell) for cell in self._header[:3]])
        self._names = _column_of_names(self._header, rows[-1])

        # In FANTOM5's annotated layout, whatever names no library describes the peak.
        libraries = 2 * sum(bool(_LIBRARY.search(cell)) for cell in header) > len(header)
        self._columns: dict[str, int] = {}
        for column, heading in enumerate(self._header):
            is_sample = _LIBRARY.search(heading) if libraries else not _annotates(heading)
            cells = [row[column] for row in rows[place + 1 :] if column < len(row)]
            if is_sample and column != self._names and not _is_remark(cells):
                self._columns.setdefault(sample_name(heading), column)
                if self._columns[sample_name(heading)] != column and not is_number(heading):
                    raise InputError(f"{source.origin} has two columns of sample {heading!r}")
        self.samples = list(self._columns)
        if all(map(is_number, self.samples)) and key(self._header[0]) not in ANNOTATION_KEYS:
            raise InputError(f"{source.origin} has no header that names its samples")
        if not 0 < len(self.samples) <= MOST_SAMPLES:
            raise InputError(f"{source.origin} must have 1 to {MOST_SAMPLES:,} columns of samples")

    def _cells(self, line: str) -> list[str]:
        return split_line(line.lstrip("#").rstrip().rstrip(self._separator), self._separator)

    def _lines(self) -> Iterator[tuple[int, str]]:
        with self.source.text() as file:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
                if "\0" in line[:200]:
                    raise InputError(f"{self.source.origin} is not UTF-8 text; save it as UTF-8")
                if len(line) == LONGEST_LINE:
                    raise InputError(
                        f"{self.source.origin}, line {number}: "
                        f"longer than the limit of {LONGEST_LINE:,} characters"
                    )
                start = line.lstrip(_FILLER)
                marked = re.match(r"#(\w*)", start)  # a comment, unless it is like `#chr start`
                if start and (not marked or (marked[1] and _annotates(marked[1]))):
                    yield number, line.rstrip("\n")

    def _tables(self) -> Iterator[Table]:
        lines = (
            (number, line)
            for number, line in self._lines()
            if number > self._header_line and line != self._header_text
        )
        size = max(1, CHARACTERS_PER_PIECE // (8 * len(self._header)))
        while piece := list(islice(lines, size)):
            numbers, texts = zip(*piece, strict=True)
            quoted = any('"' in text for text in texts)
            origin = self.source.origin
            rows = split_lines(
                origin, pa.array(texts), np.array(numbers), self._separator, quoted=quoted
            )
            table = Table(origin, rows, np.array(numbers), self._header)
            table.check_widths(exact=self._separator == SPACES)
            yield table

    def pieces(
        self, samples: Sequence[str], highest: float = np.inf
    ) -> Iterator[tuple[pa.Array, NDArray[np.float32]]]:
        """The names of some rows, and their values in these samples."""
        columns = [self._columns[sample] for sample in samples]
        for table in self._tables():
            values = table.number_block(columns)
            data = ~table.matches(self._names, r"\d\dSTAT:.*")  # FANTOM5's two rows of totals
            bad = ~(np.isfinite(values) & (values >= 0) & (values <= highest)) & data[:, None]
            if bad.any():
                column = int(bad[bad.any(axis=1).argmax()].argmax())
                wanted = "an activity from 0 to 1" if highest == 1 else "an expression of 0 or more"
                table.refuse(bad[:, column], columns[column], f"is not {wanted}")
            names = table.text(self._names)
            if self._loci:
                span = pc.binary_join_element_wise(table.text(1), table.text(2), "-")
                names = pc.binary_join_element_wise(names, span, ":")
            yield names.filter(data), values[data]
