"""The tables that each analysis leaves in the home, under the id of its run."""

from collections.abc import Mapping

import pandas as pd

from cisgraph.errors import known_name
from cisgraph.home import Home, replacing


def save_tables(home: Home, run: str, tables: Mapping[str, pd.DataFrame]) -> None:
    for name, table in tables.items():
        with replacing(home.runs / run / f"{name}.parquet") as file:
            table.to_parquet(file)


def runs_with(home: Home, name: str = "*") -> set[str]:
    return {path.parent.name for path in home.runs.glob(f"*/{name}.parquet")}


def table_names(home: Home, run: str) -> list[str]:
    folder = home.runs / known_name("run with tables in this home", run, runs_with(home))
    return sorted(path.stem for path in folder.glob("*.parquet"))


def saved_table(home: Home, run: str, name: str) -> pd.DataFrame:
    name = known_name("table", name, table_names(home, run))
    return pd.read_parquet(home.runs / run.lower() / f"{name}.parquet")
