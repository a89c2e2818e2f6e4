"""What fine-mapping returns."""

from dataclasses import dataclass

import pandas as pd

from cisgraph.analysis.tables import Tables


@dataclass(frozen=True, eq=False)
class Finemapping(Tables):
    """`table` has a row for each variant, `sets` for each credible set and `loci` for each locus.

    `parameters` has HMC's intervals. `shared` pairs the signals of different traits, and `joint`
    has the PIPs of each pair if it is one variant. `genes` are those of the loci, for plots.
    """

    table: pd.DataFrame
    sets: pd.DataFrame
    loci: pd.DataFrame
    parameters: pd.DataFrame
    shared: pd.DataFrame
    joint: pd.DataFrame
    genes: pd.DataFrame
    run: str | None = None
