"""What a connectivity run returns."""

from dataclasses import dataclass

import pandas as pd

STATISTICS = ["auc", "z", "p", "q", "auc_top", "z_top", "p_top", "q_top"]
COLUMNS = ["trait", "tissue", "genes", *STATISTICS, "draws"]


@dataclass(frozen=True, eq=False)
class Connectivity:
    """`table` has a row for each trait and tissue, and `curves` one for each of their points."""

    table: pd.DataFrame
    curves: pd.DataFrame
    run: str | None = None
