"""The `circuits` commands on files, for Python users. They need no server and store nothing."""

from typing import Unpack

from cisgraph.analysis.circuits.clustering import Clustering
from cisgraph.analysis.circuits.options import LINKAGES
from cisgraph.circuit import Findings
from cisgraph.loader.files.sources import PathLike, Paths
from cisgraph.network import Network
from cisgraph.workflows.circuits import compare
from cisgraph.workflows.circuits.infer import infer
from cisgraph.workflows.circuits.opening import NetworkFiles, network_files
from cisgraph.workflows.circuits.studies import coexpression, distance, windows
from cisgraph.workflows.circuits.validate import against_rnaseq, validate_chip, validate_eqtl

__all__ = [
    "cluster",
    "coexpression",
    "distance",
    "infer",
    "merge",
    "stats",
    "validate_chip",
    "validate_eqtl",
    "validate_rnaseq",
    "windows",
]


def cluster(
    network: Paths,
    clusters: int,
    *,
    linkage: str = LINKAGES[0],
    ontology: Paths = (),
    terms: Paths = (),
    **reading: Unpack[NetworkFiles],
) -> Clustering:
    """Cluster edge lists or a circuit's tissues by the extended Jaccard similarity of weights.

    `reading` takes `genes`, `names`, `match`, `directed`, `target_first` and `weighted`.
    """
    with network_files(network, **reading) as opened:
        return compare.cluster_networks(opened, clusters, linkage, ontology, terms)


def merge(network: Paths, **reading: Unpack[NetworkFiles]) -> Network:
    """The union of networks, with each edge's strongest weight."""
    with network_files(network, **reading) as opened:
        return compare.merge_networks(opened, opened.networks)


def stats(network: Paths, **reading: Unpack[NetworkFiles]) -> Findings:
    """Each network's architecture and, for a circuit, its stability. The details have each node."""
    with network_files(network, **reading) as opened:
        return compare.describe_networks(opened)


def validate_rnaseq(
    network: Paths, expression: PathLike, *, seed: int = 0, **reading: Unpack[NetworkFiles]
) -> Findings:
    """Each gene's weighted in-degree against its expression, across tissues."""
    with network_files(network, **reading) as opened:
        return against_rnaseq(opened, expression, seed)
