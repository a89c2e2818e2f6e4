"""Clusters of similar networks, and the ontology terms that mark each."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.fdr import benjamini_hochberg
from cisgraph.errors import InputError

NAMING_Q = 0.05
TERM_COLUMNS = ["cluster", "term", "name", "in_cluster", "cluster_size", "in_all", "p", "q"]


@dataclass(frozen=True, eq=False)
class Clustering:
    """`table` has `tissue` and `cluster` in the dendrogram's order, and `tree` is scipy's linkage.

    With an ontology, `table` also has each cluster's best `term`, and `terms` has every test.
    """

    table: pd.DataFrame
    similarity: pd.DataFrame
    tree: NDArray[np.float64]
    terms: pd.DataFrame | None = None


def check_count(clusters: int, networks: int) -> None:
    if networks < 2:
        raise InputError(f"clustering needs at least 2 networks, and there are {networks}")
    if not 1 <= clusters <= networks:
        raise InputError(f"the number of clusters must lie between 1 and the {networks} networks")


def cluster(similarity: pd.DataFrame, clusters: int, linkage: str) -> Clustering:
    """Cut the tree of 1 - similarity. Clusters are numbered along the dendrogram."""
    from scipy.cluster import hierarchy

    distances = 1 - similarity.to_numpy()[np.triu_indices(len(similarity), 1)]
    tree = hierarchy.linkage(distances, linkage, optimal_ordering=True)  # type: ignore[arg-type]
    leaves = hierarchy.leaves_list(tree)
    # Undoing the last joins gives exactly that many clusters, also where heights are tied.
    cut = np.arange(2 * len(similarity) - 1)
    for join in reversed(range(len(similarity) - clusters)):
        cut[tree[join, :2].astype(int)] = cut[len(similarity) + join]
    digits = max(2, len(str(clusters)))
    names = [f"cluster_{number + 1:0{digits}}" for number in pd.factorize(cut[leaves])[0]]
    table = pd.DataFrame({"tissue": similarity.index[leaves], "cluster": names})
    return Clustering(table, similarity, tree)


def with_terms(
    clustering: Clustering, terms_of: Mapping[str, Collection[str]], names: Mapping[str, str]
) -> Clustering:
    """Hypergeometric tests among the annotated networks, corrected over all clusters and terms."""
    from scipy.stats import hypergeom

    annotated = clustering.table[[bool(terms_of.get(it)) for it in clustering.table["tissue"]]]
    overall = Counter(term for tissue in annotated["tissue"] for term in terms_of[tissue])
    rows = []
    for number, members in annotated.groupby("cluster")["tissue"]:
        inside = Counter(term for tissue in members for term in terms_of[tissue])
        # Terms that no member has are tests too: leaving them out would shrink every q.
        rows += [
            (number, term, names[term], inside[term], len(members), count)
            for term, count in overall.items()
        ]
    terms = pd.DataFrame(rows, columns=TERM_COLUMNS[:-2])
    terms["p"] = hypergeom.sf(
        terms["in_cluster"] - 1, len(annotated), terms["in_all"], terms["cluster_size"]
    )
    terms["q"] = benjamini_hochberg(terms["p"])
    terms = terms[terms["in_cluster"] > 0].sort_values(["cluster", "p", "term"], ignore_index=True)
    best = terms[terms["q"] < NAMING_Q].groupby("cluster")["name"].first()
    table = clustering.table.assign(term=clustering.table["cluster"].map(best))
    return Clustering(table, clustering.similarity, clustering.tree, terms)
