"""What a connectivity run returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from cisgraph.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

STATISTICS = ["auc", "z", "p", "q", "auc_top", "z_top", "p_top", "q_top", "q_all"]
COLUMNS = ["trait", "tissue", "genes", *STATISTICS, "draws"]


@dataclass(frozen=True, eq=False)
class Connectivity:
    """`table` has a row for each trait and tissue, and `curves` one for each of their points."""

    table: pd.DataFrame
    curves: pd.DataFrame
    run: str | None = None

    def best_of_types(self) -> pd.DataFrame:
        """After a run by type: each trait's best network of each type, by q and then z."""
        if "type" not in self.table:
            raise InputError("this result has no types; run connectivity with by_type")
        tested = self.table.dropna(subset="q")
        ordered = tested.sort_values(["trait", "q", "z"], ascending=[True, True, False])
        counted = ordered.assign(networks=ordered.groupby(["trait", "type"])["q"].transform("size"))
        best = counted.drop_duplicates(["trait", "type"], ignore_index=True)
        return best[["trait", "type", "networks", "tissue", "z", "p", "q"]]
