"""Whether signals of two traits are one variant, as in coloc. The samples must not overlap."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cisgraph.analysis.finemap.locus import variant_keys
from cisgraph.analysis.finemap.mapping import Mapped, Signal
from cisgraph.analysis.tables import stacked

# The prior of being causal for both traits, over the product of those for each: coloc's defaults.
SHARING_ODDS = 1e-5 / (1e-4 * 1e-4)
SIGNAL, OTHER = (["trait", "locus", "credible_set"], ["other", "other_locus", "other_set"])
SHARED = [*SIGNAL, *OTHER, "probability", "lead", "joint_pip", "joint_size"]
JOINT = [*SIGNAL, *OTHER, "variant", "joint_pip"]
_NO_PAIRS, _NO_JOINT = pd.DataFrame(columns=SHARED), pd.DataFrame(columns=JOINT)


def _rows(trait: str, signal: Signal) -> pd.DataFrame:
    kept = signal.chances > 1e-12
    variants = signal.variants[kept]
    names: dict[str, Any] = dict(
        zip(SIGNAL, (trait, signal.locus, signal.credible_set), strict=True)
    )
    values = {"chance": signal.chances[kept], "prior": signal.prior[kept]}
    return variants[["variant"]].assign(key=variant_keys(variants), **names, **values)


def shared_signals(
    traits: Mapping[str, Mapped], coverage: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each pair of signals with a possible variant in common, and its variants' joint PIPs."""
    if sum(bool(mapped.signals) for mapped in traits.values()) < 2:
        return _NO_PAIRS.copy(), _NO_JOINT.copy()
    signals = pd.concat([_rows(trait, it) for trait, own in traits.items() for it in own.signals])
    others = signals.rename(columns=dict(zip(SIGNAL, OTHER, strict=True))).drop(columns="variant")
    both = signals.merge(others, on="key", suffixes=("", "_other"))
    pairs, joint = [], [_NO_JOINT]
    for names, rows in both[both["trait"] < both["other"]].groupby([*SIGNAL, *OTHER]):
        products = (rows["chance"] * rows["chance_other"]).to_numpy(np.float64)
        one = min(1.0, float(products.sum()))
        priors = (rows["prior"] + rows["prior_other"]).to_numpy(np.float64) / 2
        pips = products * np.exp(priors - priors.max())
        ranked = rows.assign(joint_pip=pips / pips.sum())
        ranked = ranked.sort_values(["joint_pip", "key"], ascending=[False, True])[JOINT]
        size = int(np.searchsorted(np.cumsum(ranked["joint_pip"]), coverage)) + 1
        probability = SHARING_ODDS * one / (SHARING_ODDS * one + 1 - one)
        pairs.append((*names, probability, *ranked.iloc[0][["variant", "joint_pip"]], size))
        joint.append(ranked[ranked["joint_pip"] > 1e-4])
    return pd.DataFrame(pairs, columns=SHARED), stacked(joint)
