"""Annotations, and their values at a list of variants."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.enrichment.options import BASELINE
from cisgraph.analysis.gwas.variants import sites
from cisgraph.analysis.intervals import Intervals, Positions, runs
from cisgraph.arrays import Indices, Singles

Bits = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class VariantValues:
    """A column of a table. `variants` are sorted, and shared with the table's other columns.

    Flags are packed into bytes. Any other values are floats.
    """

    variants: pd.DataFrame
    values: NDArray[Any]

    @property
    def is_flag(self) -> bool:
        return bool(self.values.dtype == np.uint8)

    def unpacked(self) -> NDArray[Any]:
        if self.is_flag:
            return np.unpackbits(self.values, count=len(self.variants)).view(np.bool_)
        return self.values


@dataclass(frozen=True, eq=False)
class Annotation:
    """Regions are merged. `group` is `baseline`, a group of cell types, or "" for none."""

    name: str
    content: Intervals | VariantValues
    group: str = ""

    @property
    def is_baseline(self) -> bool:
        return self.group == BASELINE

    @property
    def is_flag(self) -> bool:
        return isinstance(self.content, Intervals) or self.content.is_flag


def tables_of(annotations: Sequence[Annotation]) -> list[pd.DataFrame]:
    contents = [it.content for it in annotations]
    return [
        *{id(it.variants): it.variants for it in contents if isinstance(it, VariantValues)}.values()
    ]


def rows_in(table: pd.DataFrame, site: Positions) -> Indices:
    """The table's first row at each site, or -1."""
    own = sites(table)
    rows = np.searchsorted(own, site).clip(max=len(own) - 1)
    return np.where(own[rows] == site, rows, -1)


@dataclass(frozen=True, eq=False)
class Design:
    """A row for each variant. Flags take a bit each, in the order of their names."""

    flags: list[str]
    bits: Bits
    measures: list[str]
    values: Singles

    def __len__(self) -> int:
        return len(self.bits)

    def __getitem__(self, rows: Indices | NDArray[np.bool_] | slice) -> Design:
        return replace(self, bits=self.bits[rows], values=self.values[rows])

    def mask(self, names: Sequence[str]) -> Bits:
        chosen = np.zeros(64 * self.bits.shape[1], bool)
        chosen[pd.Index(self.flags).get_indexer(pd.Index([*{*names} & {*self.flags}]))] = True
        return np.packbits(chosen, bitorder="little").view("<u8")

    def any_of(self, names: Sequence[str]) -> NDArray[np.bool_]:
        """Where one of these is positive."""
        found = np.zeros(len(self), bool)
        for word, bits in enumerate(self.mask(names)):
            if bits:
                found |= self.bits[:, word] & bits != 0
        for name in {*names} & {*self.measures}:
            found |= self.values[:, self.measures.index(name)] > 0
        return found

    def column(self, name: str) -> NDArray[Any]:
        return (
            self.values[:, self.measures.index(name)]
            if name in self.measures
            else self.any_of([name])
        )

    def with_flags(self, names: Sequence[str], rows: Sequence[Indices]) -> Design:
        """Each new flag is set in its rows."""
        flags = [*self.flags, *names]
        bits = np.pad(self.bits, [(0, 0), (0, -(-len(flags) // 64) - self.bits.shape[1])])
        for place, own in enumerate(rows, len(self.flags)):
            bits[own, place // 64] |= np.uint64(1 << place % 64)
        return replace(self, flags=flags, bits=bits)

    def with_measures(self, columns: dict[str, NDArray[Any]]) -> Design:
        values = np.column_stack([self.values, *columns.values()]).astype(np.float32, copy=False)
        return replace(self, measures=[*self.measures, *columns], values=values)


def design_at(annotations: Sequence[Annotation], site: Positions) -> Design:
    """`site` is sorted. A variant that a table lacks has 0 for its flags, and NaN otherwise."""
    table_rows = {id(table): rows_in(table, site) for table in tables_of(annotations)}
    flags = [it for it in annotations if it.is_flag]
    bits = np.zeros((len(site), -(-len(flags) // 64)), np.uint64)
    for place, annotation in enumerate(flags):
        if isinstance(content := annotation.content, Intervals):
            bounds = (np.searchsorted(site, it, "right") for it in (content.starts, content.ends))
            inside = runs(*bounds)[1]
        else:
            rows = table_rows[id(content.variants)]
            inside = np.flatnonzero(content.unpacked()[rows] & (rows >= 0))
        bits[inside, place // 64] |= np.uint64(1 << place % 64)
    measures = {
        it.name: it.content
        for it in annotations
        if isinstance(it.content, VariantValues) and not it.is_flag
    }
    values = np.empty((len(site), len(measures)), np.float32)
    for place, column in enumerate(measures.values()):
        rows = table_rows[id(column.variants)]
        values[:, place] = np.where(rows >= 0, column.values[rows], np.nan)
    return Design([it.name for it in flags], bits, list(measures), values)
