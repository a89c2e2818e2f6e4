"""Precision and recall of scored edges, and the comparison of methods."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.arrays import Mask

Scores = NDArray[np.floating] | Mask
COLUMNS = ["edges", "case", "method", "candidates", "positives", "aupr", "f_score"]


def precision_and_recall(scores: Scores, truth: Mask) -> tuple[float, float]:
    """The area under the curve as average precision, and the best F-score along it.

    Tied scores enter together, so neither depends on the order of the candidates.
    """
    order = np.argsort(-scores.astype(np.float64))
    ends = np.r_[np.flatnonzero(scores[order][1:] != scores[order][:-1]), len(scores) - 1]
    found, taken = np.cumsum(truth[order])[ends], ends + 1
    area = np.diff(found, prepend=0) @ (found / taken) / found[-1]
    return float(area), float((2 * found / (taken + found[-1])).max())


def assess(
    edges: str, case: str, methods: Mapping[str, Scores], truth: Mask
) -> Iterator[tuple[object, ...]]:
    """A row of COLUMNS for each method; none if nothing is true."""
    if truth.any():
        for method, scores in methods.items():
            accuracy = precision_and_recall(scores, truth)
            yield edges, case, method, len(truth), int(truth.sum()), *accuracy


def compare_methods(table: pd.DataFrame) -> pd.DataFrame:
    """Medians over the cases, and one-sided rank-sum tests that the first method does better."""
    from scipy.stats import mannwhitneyu

    rows = []
    for edges, cases in table.groupby("edges", sort=False):
        tested = cases["method"].iloc[0]
        for method, results in cases.groupby("method", sort=False):
            own = cases[(cases["method"] == tested) & cases["case"].isin(results["case"])]
            row = {"edges": edges, "method": method, "cases": len(results)}
            for measure in ("aupr", "f_score"):
                test = mannwhitneyu(own[measure], results[measure], alternative="greater")
                row[f"median_{measure}"] = results[measure].median()
                row[f"p_{measure}"] = np.nan if method == tested else test.pvalue
            rows.append(row)
    return pd.DataFrame(rows)
