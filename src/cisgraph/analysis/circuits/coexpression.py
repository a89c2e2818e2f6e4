"""A co-expression network, the paper's baseline for a regulatory one."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from cisgraph.analysis.correlation import unit_ranks
from cisgraph.errors import InputError

FEWEST_SAMPLES = 4


def check_samples(count: int, what: str = "samples") -> None:
    if count < FEWEST_SAMPLES:
        raise InputError(f"a correlation needs at least {FEWEST_SAMPLES} {what}; there are {count}")


def coexpression(expression: pd.DataFrame, tfs: Collection[str], edges: int) -> pd.DataFrame:
    """The highest positive Spearman correlations between a TF and another gene."""
    check_samples(expression.shape[1])
    if edges < 1:
        raise InputError("the number of edges must be at least 1")
    expression = expression.sort_index()
    rows = np.flatnonzero(expression.index.isin(tfs))
    if not len(rows):
        raise InputError("none of the TFs is among the genes with expression")
    ranks = unit_ranks(expression.to_numpy())
    # Rounded, so that equal correlations tie exactly and names decide among them.
    correlations = (ranks[rows] @ ranks.T).round(6)
    correlations[np.arange(len(rows)), rows] = 0
    flat = correlations.ravel()
    lowest = np.partition(flat, -edges)[-edges] if edges < len(flat) else 0
    chosen = np.flatnonzero((flat >= lowest) & (flat > 0))
    chosen = chosen[np.argsort(-flat[chosen], kind="stable")[:edges]]
    tf, target = np.divmod(chosen, len(ranks))
    weights = np.minimum(flat[chosen].astype(np.float64).round(6), 1)
    genes = expression.index.to_numpy()
    return pd.DataFrame({"tf": genes[rows[tf]], "target": genes[target], "weight": weights})
