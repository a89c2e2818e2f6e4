"""Edge lists in the published layout: TF, target and a weight of nine digits, gzipped.

A compendium has half a billion edges, which a general writer would spend ten minutes on.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xopen import xopen

from cisgraph.analysis.compiled import compiled
from cisgraph.arrays import Indices
from cisgraph.report.tables import spreadsheet_safe

Bytes = NDArray[np.uint8]
EDGES_AT_ONCE = 2**16
LONGEST_WEIGHT = 16
ZERO, POINT, EXPONENT, MINUS, NEWLINE = b"0.E-\n"


class EdgeListWriter:
    def __init__(self, names: Iterable[str]) -> None:
        cells = [f"{spreadsheet_safe(name)}\t".encode() for name in names]
        self._letters = np.frombuffer(b"".join(cells), np.uint8)
        self._bounds = np.cumsum([0, *map(len, cells)]).astype(np.uint64)
        self._longest_line = 2 * max(map(len, cells)) + LONGEST_WEIGHT

    def write(
        self, path: Path, sources: Indices, targets: Indices, weights: NDArray[np.float64]
    ) -> None:
        """The ends index into the names. Weights lie above 0 and below 10."""
        text = np.empty(EDGES_AT_ONCE * self._longest_line, np.uint8)
        with xopen(path, "wb", compresslevel=1, threads=0) as file:
            for start in range(0, len(weights), EDGES_AT_ONCE):
                part = slice(start, start + EDGES_AT_ONCE)
                edges = sources[part], targets[part], weights[part]
                file.write(text[: _fill(text, self._letters, self._bounds, *edges)].data)


@compiled
def _fill(
    text: Bytes,
    letters: Bytes,
    bounds: Indices,
    sources: Indices,
    targets: Indices,
    weights: NDArray[np.float64],
) -> int:
    # Unsigned, so that numba leaves out its test for negative indices.
    one, ten, end = np.uint64(1), np.uint64(10), np.uint64(0)
    for edge in range(len(weights)):
        for name in (np.uint64(sources[edge]), np.uint64(targets[edge])):
            for letter in range(bounds[name], bounds[name + one]):
                text[end] = letters[letter]
                end += one
        scaled, power = weights[edge] * 1e8, 0
        while scaled < 99_999_999.95:
            scaled, power = scaled * 10, power + 1
        digits = np.uint64(scaled + 0.5)
        for place in range(9, 1, -1):
            text[end + np.uint64(place)] = ZERO + digits % ten
            digits //= ten
        text[end], text[end + one] = ZERO + digits, POINT
        end += ten
        for letter in (EXPONENT, MINUS):
            text[end] = letter
            end += np.uint64(power > 0)
        for unit in (100, 10, 1):
            if power >= unit:
                text[end] = ZERO + power // unit % 10
                end += one
        text[end] = NEWLINE
        end += one
    return int(end)
