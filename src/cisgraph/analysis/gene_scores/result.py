"""What gene scoring returns."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class GeneScores:
    """`table` has a row for each gene, the strongest first, and `pathways` one for each pathway."""

    table: pd.DataFrame
    pathways: pd.DataFrame | None = None
    run: str | None = None
