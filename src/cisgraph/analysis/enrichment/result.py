"""What enrichment, loci and the comparison of traits return."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.checks import check_choice
from cisgraph.analysis.enrichment.options import MODELS
from cisgraph.analysis.tables import Tables, stacked

WEIGHTS = ["annotation", "group", "weight", "se", "z", "p", "q", "variants", "scale"]
PATH = ["sparsity", "group", "active", "score", "likelihood"]
PAIRS = ["model", "annotation", "other", "covariance", "partial_correlation"]
LOCI = [
    *("locus", "chromosome", "start", "end", "lead", "position", "neg_log10_p", "ppa", "leads"),
    *("gene", "distance", "block"),
]


@dataclass(frozen=True, eq=False)
class Enrichment(Tables):
    """Each table begins with `trait`. A trait with no signal has a row in `summary` alone.

    `table`, `groups` and `sparse` hold the weights of the three models, and `path` each group's
    score at each sparsity. `pairs` has the covariance and partial correlation of any two weights.
    """

    table: pd.DataFrame
    groups: pd.DataFrame
    sparse: pd.DataFrame
    path: pd.DataFrame
    pairs: pd.DataFrame
    summary: pd.DataFrame
    run: str | None = None

    def weights(self, model: str) -> pd.DataFrame:
        check_choice("model", model, MODELS)
        return self.tables()["table" if model == "ridge" else model]

    @classmethod
    def joined(cls, parts: Iterable[Enrichment], run: str | None = None) -> Self:
        tables = [part.tables() for part in parts]
        return cls(**{name: stacked([it[name] for it in tables]) for name in tables[0]}, run=run)


@dataclass(frozen=True, eq=False)
class Loci:
    """`table` has a row for each locus. For one trait, `variants` has the `ppa` of each."""

    table: pd.DataFrame
    variants: pd.DataFrame | None = None
    run: str | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    """`pairs` has both similarities. `clusters` follows `tree`, scipy's linkage of `similarity`.

    `loci` and `genes` are those of two or more traits, and `z` is traits by annotations.
    """

    pairs: pd.DataFrame
    clusters: pd.DataFrame
    loci: pd.DataFrame
    genes: pd.DataFrame
    similarity: pd.DataFrame
    tree: NDArray[np.float64]
    z: pd.DataFrame
    run: str | None = None
