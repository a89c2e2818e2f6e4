"""Half-open intervals, with all chromosomes laid on one axis."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.arrays import Indices

Positions = NDArray[np.int64]
CHROMOSOMES = pd.Index([*map(str, range(1, 23)), "X", "Y", "MT"])
CHROMOSOME_SPACING = 2**40  # out of each other's reach


def runs(starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every pair (i, j) with starts[i] <= j < stops[i]."""
    lengths = np.maximum(stops - starts, 0)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners]


@dataclass(frozen=True, eq=False)
class Intervals:
    starts: Positions
    ends: Positions

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """From the columns `chromosome`, `start` and `end`."""
        codes, names = pd.factorize(table["chromosome"])
        shift = CHROMOSOMES.get_indexer(pd.Index(names))[codes] * CHROMOSOME_SPACING
        return cls(
            table["start"].to_numpy(np.int64) + shift, table["end"].to_numpy(np.int64) + shift
        )

    @classmethod
    def joined(cls, parts: Iterable[Intervals]) -> Self:
        starts, ends = zip(*((part.starts, part.ends) for part in parts), strict=True)
        return cls(np.concatenate(starts), np.concatenate(ends))

    def table(self) -> pd.DataFrame:
        """The inverse of `of`."""
        codes, starts = np.divmod(self.starts, CHROMOSOME_SPACING)
        chromosomes = pd.Categorical.from_codes(codes, CHROMOSOMES)
        return pd.DataFrame(
            {"chromosome": chromosomes, "start": starts, "end": starts + self.lengths}
        )

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Indices | NDArray[np.bool_]) -> Intervals:
        return Intervals(self.starts[rows], self.ends[rows])

    @property
    def lengths(self) -> Positions:
        return self.ends - self.starts

    def widened(self, left: int | Positions, right: int | Positions) -> Intervals:
        return Intervals(self.starts - left, self.ends + right)

    def pairs(self, other: Intervals) -> tuple[Indices, Indices]:
        """The rows of both in each pair that shares a base."""
        # One of the two starts inside the other, and those that do are a run once sorted.
        mine, theirs = np.argsort(self.starts), np.argsort(other.starts)
        a, b = self[mine], other[theirs]
        i, j = runs(np.searchsorted(b.starts, a.starts), np.searchsorted(b.starts, a.ends))
        k, m = runs(np.searchsorted(a.starts, b.starts, "right"), np.searchsorted(a.starts, b.ends))
        return mine[np.r_[i, m]], theirs[np.r_[j, k]]

    def merged(self) -> Intervals:
        ordered = self[np.argsort(self.starts)]
        reach = np.maximum.accumulate(ordered.ends)
        opens = np.r_[True, ordered.starts[1:] > reach[:-1]][: len(self)]
        return Intervals(ordered.starts[opens], reach[np.roll(opens, -1)])

    def touches(self, other: Intervals) -> NDArray[np.bool_]:
        """Which of these share a base with any of the others."""
        union = other.merged()
        begun = np.searchsorted(union.starts, self.ends)
        touching: NDArray[np.bool_] = begun > np.searchsorted(union.ends, self.starts, "right")
        return touching

    def distances_to(self, other: Intervals) -> Positions:
        """Row by row, how far the other lies to the right: 0 if they overlap, 1 if they abut."""
        right, left = other.starts - self.ends + 1, self.starts - other.ends + 1
        distances: Positions = np.maximum(right, 0) - np.maximum(left, 0)
        return distances

    def shuffled(self, within: Intervals, rng: np.random.Generator) -> Intervals:
        """The same lengths, with midpoints spread evenly over the union of `within`."""
        union = within.merged()
        reach = np.cumsum(union.lengths)
        offsets = rng.integers(0, reach[-1], len(self))
        pieces = np.searchsorted(reach, offsets, "right")
        starts = union.ends[pieces] - (reach[pieces] - offsets) - self.lengths // 2
        return Intervals(starts, starts + self.lengths)
