"""Tests of a list of genes: for overlap with gene sets, and for constraint.

Genes that are nearest to leads are no random draw: long genes, and those in deserts, are nearest
to more of the genome. Given their `territories`, each test is also made against that null.
"""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from cisgraph.analysis.fdr import benjamini_hochberg
from cisgraph.errors import InputError
from cisgraph.tally import Tally

DRAWS = 10_000


def overlaps(
    genes: Collection[str],
    sets: Mapping[str, set[str]],
    background: set[str],
    sizes: tuple[int, int],
    territories: pd.Series[float] | None,
    tally: Tally,
) -> pd.DataFrame:
    """The hypergeometric test of each set whose size in the background is within `sizes`."""
    chosen = background.intersection(genes)
    tally.names("genes outside the background, left out", {*genes} - chosen)
    within = {name: own & background for name, own in sets.items()}
    within = {name: own for name, own in within.items() if sizes[0] <= len(own) <= sizes[1]}
    tally.count(f"sets of under {sizes[0]} or over {sizes[1]:,} genes", len(sets) - len(within))
    if not (chosen and within):
        lacking = "set has a size within the limits" if chosen else "gene is in the background"
        raise InputError(f"no {lacking}, so nothing can be tested")
    hits = [sorted(own & chosen) for own in within.values()]
    size, overlap = np.array([*map(len, within.values())]), np.array([*map(len, hits)])
    table = pd.DataFrame({"set": list(within), "size": size, "overlap": overlap})
    table["expected"] = size * len(chosen) / len(background)
    table["p"] = stats.hypergeom.sf(overlap - 1, len(background), size, len(chosen))
    if territories is not None:
        bases = territories[sorted(background)].to_dict()
        shares = [sum(bases[gene] for gene in sorted(own)) for own in within.values()]
        chance = (np.array(shares) / sum(bases.values())).clip(max=1)
        table["p_territory"] = stats.binom.sf(overlap - 1, len(chosen), chance)
    weaker = table.filter(regex="^p").max(axis=1)
    table = table.assign(
        q=benjamini_hochberg(weaker),
        tested=len(chosen),
        background=len(background),
        genes=[" ".join(own) for own in hits],
    )
    return table.iloc[np.lexsort((table["set"].to_numpy(), weaker))].reset_index(drop=True)


def constraint(
    lists: Mapping[str, Collection[str]],
    scores: pd.Series[float],
    territories: pd.Series[float] | None,
    seed: int,
    tally: Tally,
) -> pd.DataFrame:
    """Each list's mean score against draws, with replacement, from all scored genes.

    A list that is longer than the first is held to draws of the first's size, as if resampled.
    """
    scores = scores.sort_index()
    nulls = {"": np.full(len(scores), 1 / len(scores))}
    if territories is not None:
        bases = territories.reindex(scores.index, fill_value=0).to_numpy()
        nulls["_territory"] = bases / max(float(bases.sum()), 1)
    rng = np.random.default_rng(seed)
    rows: list[dict[str, Any]] = []
    for name, genes in lists.items():
        known = scores[scores.index.isin(list(genes))]
        tally.count(f"{name} genes without a score, left out", len({*genes}) - len(known))
        if known.empty:
            continue
        size: int = min([len(known), *(row["size"] for row in rows[:1])])
        row = {"list": name, "scored": len(known), "size": size, "mean": known.mean()}
        for suffix, chances in nulls.items():
            pieces = np.array_split(np.arange(DRAWS), size // 100 + 1)
            means = np.concatenate(
                [rng.choice(scores.to_numpy(), (len(it), size), p=chances).mean(1) for it in pieces]
            )
            row[f"expected{suffix}"] = means.mean()
            row[f"z{suffix}"] = (known.mean() - means.mean()) / max(means.std(), 1e-300)
            row[f"p{suffix}"] = (1 + (means >= known.mean() - 1e-12).sum()) / (1 + DRAWS)
        rows.append(row)
    if not rows:
        raise InputError("none of the genes has a score of constraint")
    return pd.DataFrame(rows)
