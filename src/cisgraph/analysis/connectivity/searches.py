"""The paper's two ways through many networks: clusters first, and one type at a time."""

from collections.abc import Callable, Mapping

import pandas as pd

from cisgraph.analysis.connectivity.options import ConnectivityOptions, Resources
from cisgraph.analysis.connectivity.result import Connectivity
from cisgraph.analysis.connectivity.tissues import Journal, rank_tissues
from cisgraph.analysis.fdr import benjamini_hochberg
from cisgraph.network import Network
from cisgraph.progress import log

FIRST_STAGE_Q = 0.1
Networks = Mapping[str, Callable[[], Network]]
Scores = Mapping[str, "pd.Series[float]"]


def two_stage(
    networks: Networks,
    clusters: pd.DataFrame,
    scores: Scores,
    genes: pd.DataFrame,
    options: ConnectivityOptions,
    resources: Resources | None = None,
    journal: Journal | None = None,
) -> Connectivity:
    """Test each `cluster`, and then each `tissue` of those with q below 0.1.

    A member resembles its cluster, so it is chosen for its own p. Its q therefore counts all
    members as tests, the untested ones with p = 1.
    """
    wholes = {name: networks[name] for name in sorted(set(clusters["cluster"]))}
    stages = [rank_tissues(wholes, scores, genes, options, resources, journal)]
    passed = stages[0].table.query(f"q < {FIRST_STAGE_Q}")[["trait", "tissue"]]
    pairs = passed.rename(columns={"tissue": "cluster"}).merge(clusters, on="cluster")
    log.info(f"Pairs of a trait and a cluster with q below {FIRST_STAGE_Q}: {len(passed):,}")
    if len(pairs):
        traits_of = {str(name): it.tolist() for name, it in pairs.groupby("tissue")["trait"]}
        members = {name: networks[name] for name in traits_of}
        stages.append(
            rank_tissues(
                members,
                scores,
                genes,
                options,
                resources,
                journal,
                traits_of=traits_of,
                tests=len(clusters),
            )
        )
    table = pd.concat(it.table.assign(stage=number) for number, it in enumerate(stages, 1))
    places = {trait: place for place, trait in enumerate(scores)}
    table = table.sort_values(
        "trait", key=lambda it: it.map(places), kind="stable", ignore_index=True
    )
    return Connectivity(table, pd.concat((it.curves for it in stages), ignore_index=True))


def within_types(result: Connectivity, types: Mapping[str, str]) -> Connectivity:
    """The result with each network's `type`, and q taken within each trait and type."""
    table = result.table.assign(type=result.table["tissue"].map(types))
    for p, q in [("p", "q"), ("p_top", "q_top")]:
        table[q] = table.groupby(["trait", "type"])[p].transform(benjamini_hochberg)
    return Connectivity(table, result.curves)
