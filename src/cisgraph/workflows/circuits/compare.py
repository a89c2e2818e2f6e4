"""Networks compared, clustered, merged and described, whether they come from files or the graph."""

from collections.abc import Collection, Iterable, Iterator

import pandas as pd
from threadpoolctl import threadpool_limits

from cisgraph.analysis.checks import check_choice
from cisgraph.analysis.circuits import clustering, similarity
from cisgraph.analysis.circuits.options import LINKAGES
from cisgraph.circuit import Findings
from cisgraph.errors import InputError
from cisgraph.loader.files.groups import Ontology, read_clusters, read_tissue_terms
from cisgraph.loader.files.sources import PathLike, Paths, as_paths, read_source
from cisgraph.names import match_loosely
from cisgraph.network import Network
from cisgraph.progress import bar
from cisgraph.tally import Tally
from cisgraph.threads import available_cores, ordered_map, readers
from cisgraph.workflows.circuits.opening import NetworkSet
from cisgraph.workflows.reading import read_file

MOST_CLUSTERED = 5_000


def fetched(opened: NetworkSet, tissues: Iterable[str]) -> Iterator[Network]:
    return ordered_map(lambda name: opened.networks[name](), tissues, readers())


def cluster_networks(
    opened: NetworkSet, clusters: int, linkage: str, ontology: Paths, terms: Paths
) -> clustering.Clustering:
    check_choice("linkage", linkage, LINKAGES)
    clustering.check_count(clusters, len(opened.networks))
    if len(opened.networks) > MOST_CLUSTERED:
        raise InputError(f"at most {MOST_CLUSTERED:,} networks can be clustered")
    annotations = _annotations(list(opened.networks), ontology, terms)
    # An archive is read fastest in its own order, and the result should not depend on that.
    with threadpool_limits(1), bar("Reading networks", len(opened.networks)) as advance:
        networks = (advance(1) or network for network in fetched(opened, opened.networks))
        matrix = similarity.extended_jaccard(networks, available_cores())
    names, in_order = list(opened.networks), sorted(opened.networks)
    table = pd.DataFrame(matrix, names, names).loc[in_order, in_order]
    found = clustering.cluster(table, clusters, linkage)
    return clustering.with_terms(found, *annotations) if annotations else found


def _annotations(
    tissues: list[str], ontology: Paths, terms: Paths
) -> tuple[dict[str, set[str]], dict[str, str]] | None:
    """Each tissue's terms with their ancestors, and the terms' names."""
    if bool(as_paths(ontology)) != bool(as_paths(terms)):
        raise InputError("to name clusters, give both --ontology and --terms")
    if not as_paths(ontology):
        return None
    tally = Tally()
    tree = Ontology(map(read_source, as_paths(ontology)))
    listed = read_tissue_terms(map(read_source, as_paths(terms)), tally)
    known = listed["tissue"].map(match_loosely(listed["tissue"].unique(), tissues))
    terms_of = {str(name): tree.naming_terms(set(it)) for name, it in listed["term"].groupby(known)}
    if not any(terms_of.values()):
        raise InputError(
            f"no network, such as {tissues[0]!r}, has a term of the ontology in --terms"
        )
    tally.names("networks without terms", (name for name in tissues if not terms_of.get(name)))
    tally.log("Read the ontology")
    return terms_of, tree.names


def known_clusters(
    path: PathLike, members: Collection[str], wholes: Collection[str], checksums: dict[str, str]
) -> pd.DataFrame:
    """A file's `tissue` and `cluster`, spelled as the networks are, without absent tissues."""
    listed, tally = read_file(read_clusters, path, checksums), Tally()
    table = listed.assign(
        tissue=listed["tissue"].map(match_loosely(listed["tissue"], members)),
        cluster=listed["cluster"].replace(match_loosely(listed["cluster"], wholes)),
    )
    absent = table["tissue"].isna()
    if absent.all():
        raise InputError(
            f"no tissue of {path}, such as {listed['tissue'][0]!r}, has a network here"
        )
    tally.names("Tissues without a network here, left out", listed["tissue"][absent])
    tally.log()
    table = table[~absent].drop_duplicates()
    if (twice := table["tissue"].duplicated() | table["tissue"].isin(table["cluster"])).any():
        name = table["tissue"][twice].iloc[0]
        raise InputError(f"{path}: {name!r} is in two clusters, or both a cluster and in one")
    return table


def merge_networks(opened: NetworkSet, tissues: Iterable[str]) -> Network:
    return similarity.merge(fetched(opened, tissues))


def describe_networks(opened: NetworkSet) -> Findings:
    from cisgraph.analysis.circuits import architecture

    def describe(tissue: str) -> tuple[dict[str, object], pd.DataFrame]:
        network = opened.networks[tissue]()
        nodes, lengths = architecture.node_table(network)
        summary = {"tissue": tissue, **architecture.network_summary(network, nodes, lengths)}
        if router := opened.routers.get(tissue):
            summary |= architecture.circuit_summary(router, router.circuit.tissues[tissue])
        nodes.insert(0, "tissue", tissue)
        advance(1)
        return summary, nodes

    with bar("Describing networks", len(opened.networks)) as advance:
        rows, nodes = zip(*ordered_map(describe, opened.networks, readers()), strict=True)
    return Findings(pd.DataFrame(rows), pd.concat(nodes, ignore_index=True))
