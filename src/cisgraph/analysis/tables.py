"""Results that are tables."""

from dataclasses import dataclass, fields

import pandas as pd


@dataclass(frozen=True, eq=False)
class Tables:
    """A result that consists of tables and the id of its `run`."""

    def tables(self) -> dict[str, pd.DataFrame]:
        return {it.name: getattr(self, it.name) for it in fields(self) if it.name != "run"}


def stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """An empty table has no types of its own to lend."""
    filled = [it for it in tables if len(it)] or tables[:1]
    return (
        pd.concat(filled, ignore_index=True)
        if len(filled) > 1
        else filled[0].reset_index(drop=True)
    )
