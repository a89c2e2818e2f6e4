"""The paper's check: are the top variants by PIP more often eQTLs, or more conserved, than by p?"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from cisgraph.arrays import Doubles
from cisgraph.circuit import Findings
from cisgraph.errors import InputError

RANKINGS = {"by_pip": "pip", "by_p": "neg_log10_p"}


def compare_rankings(
    variants: pd.DataFrame, measures: Mapping[str, Doubles], cutoffs: Sequence[int]
) -> Findings:
    """Each measure has a value for each variant, or NaN. The details have each cut-off."""
    cutoffs = [cutoff for cutoff in sorted({*cutoffs}) if 0 < cutoff < len(variants)]
    if not cutoffs:
        raise InputError(f"there are only {len(variants):,} variants; give smaller --top numbers")
    rows = []
    for name, values in measures.items():
        if not np.nansum(np.abs(values)):
            raise InputError(f"no fine-mapped variant has a value of {name}; check the builds")
        means = {}
        for ranking, column in RANKINGS.items():
            # Tied variants share their mean, so that their order does not count.
            frame = pd.DataFrame({"rank": variants[column].to_numpy(), "value": values})
            shared = frame.groupby("rank")["value"].transform("mean")[np.argsort(-frame["rank"])]
            means[ranking] = [shared.iloc[:cutoff].mean() for cutoff in cutoffs]
        rows.append(
            pd.DataFrame({"measure": name, "top": cutoffs, **means, "all": np.nanmean(values)})
        )
    details = pd.concat(rows, ignore_index=True)
    table = details.drop(columns="top").groupby("measure", sort=False).mean()
    for ranking in RANKINGS:
        table[f"enrichment_{ranking}"] = table[ranking] / table["all"]
    gaps = (details["by_pip"] - details["by_p"]).fillna(0).round(12).groupby(details["measure"])
    table["p"] = gaps.agg(
        lambda it: wilcoxon(it, alternative="greater").pvalue if it.any() else 1.0
    )
    return Findings(table.reset_index(), details)
