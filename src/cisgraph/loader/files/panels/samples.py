"""A panel's samples, and the choice among them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cisgraph.arrays import Indices
from cisgraph.errors import InputError, UnknownName
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.sources import PathLike, read_source
from cisgraph.loader.files.tables import Table, as_mask
from cisgraph.tally import Tally

FEWEST_SAMPLES, MOST_SAMPLES = 20, 20_000
ID_KEYS = ["iid", "sample", "sampleid", "samplename", "individualid", "id"]


def _read(path: PathLike) -> Table:
    return read_table(
        read_source(path), lambda keys: bool({*keys} & {*ID_KEYS}), Tally(), columns=1
    )


def sample_ids(path: Path) -> list[str]:
    """From a .fam or .psam file."""
    table = _read(path)
    column = table.find(ID_KEYS)
    ids: list[str] = table.text(1 if column is None else column).to_pylist()
    return ids


@dataclass(frozen=True)
class Choice:
    """The samples in a list or table, or only those of its rows that name one of `populations`."""

    path: PathLike | None = None
    populations: Sequence[str] = ()

    def among(self, ids: list[str], own_table: Path | None, tally: Tally) -> list[str] | None:
        """`own_table` is a .psam file, which may have the populations itself."""
        if self.path is None and not self.populations:
            return None
        if (path := self.path or own_table) is None:
            raise InputError("--population needs a table of sample and population, in --samples")
        table, known = _read(path), pa.array(ids)
        if (column := table.find(ID_KEYS)) is None:  # PLINK's lists have the family first
            found = [as_mask(pc.is_in(table.text(it), known)).sum() for it in (0, 1)]
            column = int(found[1] > 0 and found[1] >= found[0])
        listed = table.text(column)
        if self.populations:
            listed = listed.filter(self._in_populations(table, column))
        chosen = {*listed.to_pylist()} - {""}
        if chosen.isdisjoint(ids):
            raise InputError(f"{path} names none of the panel's samples, such as {ids[0]!r}")
        tally.names("listed samples that the panel lacks", chosen - {*ids})
        return sorted(chosen & {*ids})

    def _in_populations(self, table: Table, ids: int) -> pa.Array:
        columns = [pc.utf8_upper(table.text(it)) for it in range(table.width) if it != ids]
        groups = {
            it for cells in columns if len(own := cells.unique()) < 200 for it in own.tolist()
        }
        for name in self.populations:
            if name.upper() not in groups:
                raise UnknownName("population", name, groups - {""})
        wanted = pa.array([name.upper() for name in self.populations])
        return pa.array(np.any([as_mask(pc.is_in(cells, wanted)) for cells in columns], axis=0))


def chosen_rows(origin: Path, ids: list[str], chosen: Collection[str] | None) -> Indices | None:
    """None stands for all."""
    wanted = None if chosen is None else set(chosen)
    rows = np.flatnonzero([wanted is None or name in wanted for name in ids])
    if not FEWEST_SAMPLES <= len(rows) <= MOST_SAMPLES:
        raise InputError(
            f"{origin} gives {len(rows):,} samples, and a panel needs {FEWEST_SAMPLES} to "
            f"{MOST_SAMPLES:,}; choose them with --samples"
        )
    return None if len(rows) == len(ids) else rows
