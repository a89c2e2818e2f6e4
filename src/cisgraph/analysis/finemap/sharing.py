"""Whether signals of two traits are one variant, as in coloc. The samples must not overlap."""

import numpy as np
import pandas as pd

# The prior of being causal for both traits, over the product of those for each: coloc's defaults.
SHARING_ODDS = 1e-5 / (1e-4 * 1e-4)
SIGNAL, OTHER = (["trait", "locus", "credible_set"], ["other", "other_locus", "other_set"])
SHARED = [*SIGNAL, *OTHER, "probability", "lead", "joint_pip", "joint_size"]
JOINT = [*SIGNAL, *OTHER, "variant", "joint_pip"]


def shared_signals(signals: pd.DataFrame, coverage: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each pair of signals with a possible variant in common, and its variants' joint PIPs."""
    others = signals.rename(columns=dict(zip(SIGNAL, OTHER, strict=True))).drop(columns="variant")
    both = signals.merge(others, on="key", suffixes=("", "_other"))
    pairs, joint = [], [pd.DataFrame(columns=JOINT)]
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
    return pd.DataFrame(pairs, columns=SHARED), pd.concat(joint[bool(pairs) :], ignore_index=True)
