"""Traits compared by their enrichments and by their loci."""

import numpy as np
import pandas as pd

from cisgraph.analysis.circuits.clustering import cluster
from cisgraph.analysis.enrichment.loci import region_names
from cisgraph.analysis.enrichment.options import BASELINE
from cisgraph.analysis.enrichment.result import Comparison
from cisgraph.analysis.intervals import CHROMOSOME_SPACING, Intervals
from cisgraph.errors import InputError
from cisgraph.tally import Tally

FEWEST_ANNOTATIONS = 3
WINDOW = 2_000_000  # about the size of an LD block


def compare(
    weights: pd.DataFrame,
    loci: pd.DataFrame,
    blocks: Intervals,
    by: str | None,
    clusters: int | None,
    tally: Tally,
) -> Comparison:
    """Both tables have a `trait` column, and either may be empty."""
    cell_types = weights[weights["group"] != BASELINE].dropna(subset="z")
    z = cell_types.pivot(index="trait", columns="annotation", values="z").astype(float)
    traits = sorted({*loci["trait"]})
    ppa = np.zeros((len(blocks), len(traits)))
    rows, holders = Intervals.of(loci).pairs(blocks)
    columns = pd.Index(traits).get_indexer(pd.Index(loci["trait"]))
    np.maximum.at(ppa, (holders, columns[rows]), loci["ppa"].to_numpy(float)[rows])
    matrices = {
        "enrichment": z.T.corr(min_periods=FEWEST_ANNOTATIONS),
        "blocks": pd.DataFrame(ppa, columns=traits).corr(),
    }
    everyone = pd.Index(sorted({*z.index, *traits}))
    first, second = np.triu_indices(len(everyone), 1)
    pairs = pd.DataFrame({"trait": everyone[first], "other": everyone[second]})
    for name, matrix in matrices.items():
        pairs[name] = matrix.reindex(index=everyone, columns=everyone).to_numpy(float)[
            first, second
        ]

    by = by or ("enrichment" if pairs["enrichment"].notna().any() else "blocks")
    if pairs[by].isna().all():
        needed = f"{FEWEST_ANNOTATIONS} annotations in common" if by == "enrichment" else "loci"
        raise InputError(f"no two traits have {needed}; run `enrich` or `loci` for more traits")
    known = pairs.dropna(subset=by)
    names = sorted({*known["trait"], *known["other"]})
    tally.names(f"traits that cannot be compared by {by}", {*everyone} - {*names})
    similarity = matrices[by].loc[names, names].fillna(0).rename_axis(index=None, columns=None)
    count = clusters or round(len(names) ** 0.5)
    if not 1 <= count <= len(names):
        raise InputError(f"the number of clusters must lie between 1 and the {len(names)} traits")
    tree = cluster(similarity.clip(upper=1), count, "average")
    return Comparison(
        pairs.sort_values(by, ascending=False, kind="stable", ignore_index=True),
        tree.table.rename(columns={"tissue": "trait"}),
        _shared_loci(loci),
        shared_genes(loci),
        similarity,
        tree.tree,
        z,
    )


def windows(lengths: tuple[int, ...]) -> Intervals:
    """In place of LD blocks: equal pieces of chromosomes of these lengths."""
    starts = np.concatenate(
        [n * CHROMOSOME_SPACING + np.arange(0, it, WINDOW) for n, it in enumerate(lengths)]
    )
    return Intervals(starts, starts + WINDOW)


def _listed(names: pd.Series[str]) -> str:
    return "; ".join(sorted({*names.dropna()}))


def _of_several(groups: pd.api.typing.DataFrameGroupBy) -> pd.DataFrame:  # type: ignore[type-arg]
    found = groups.agg(
        count=("trait", "nunique"), traits=("trait", _listed), genes=("gene", _listed)
    )
    return found[found["count"] > 1].sort_values("count", ascending=False, kind="stable")


def shared_genes(loci: pd.DataFrame) -> pd.DataFrame:
    """The genes nearest to the leads of two or more traits."""
    return _of_several(loci.groupby("gene")).drop(columns="genes").reset_index()


def _shared_loci(loci: pd.DataFrame) -> pd.DataFrame:
    spans = Intervals.of(loci)
    union = spans.widened(0, -1).merged().widened(0, 1)  # loci that only abut stay apart
    found = _of_several(loci.groupby(np.searchsorted(union.starts, spans.starts, "right") - 1))
    places = union[found.index.to_numpy(np.intp)].table().astype({"chromosome": str})
    named = places.assign(locus=region_names(places))[["locus", *places]]
    return named.join(found.reset_index(drop=True))
