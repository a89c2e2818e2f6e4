"""Connectivity straight from files: no server, and nothing stored."""

from functools import partial
from typing import Unpack

import pandas as pd

from cisgraph.analysis.connectivity.options import (
    MEMORY_GB,
    ConnectivityOptions,
    ConnectivitySettings,
    Resources,
)
from cisgraph.analysis.connectivity.result import Connectivity
from cisgraph.errors import InputError
from cisgraph.home import cache_folder
from cisgraph.loader.files.networks import Layout
from cisgraph.loader.files.scores import ScoreColumns
from cisgraph.loader.files.sources import PathLike, Paths, find_files
from cisgraph.tally import Tally
from cisgraph.workflows.circuits.compare import known_clusters, merge_networks
from cisgraph.workflows.circuits.opening import NetworkSet, open_networks
from cisgraph.workflows.connectivity.searching import search
from cisgraph.workflows.reading import (
    by_symbol,
    read_all_scores,
    read_gene_table,
    without_excluded,
)


def connectivity(
    scores: Paths,
    network: Paths,
    genes: PathLike,
    *,
    names: Paths = (),
    exclude: Paths = (),
    match: str | None = None,
    directed: bool | None = None,
    target_first: bool | None = None,
    weighted: bool = True,
    gene_column: str | None = None,
    p_column: str | None = None,
    p_scale: str | None = None,
    two_stage: bool = False,
    clusters: PathLike | None = None,
    by_type: bool = False,
    threads: int | None = None,
    memory_gb: float = MEMORY_GB,
    **settings: Unpack[ConnectivitySettings],
) -> Connectivity:
    """Rank the networks for each file of scores. Both may be files, folders or archives.

    The arguments are those of `KnowledgeBase.connectivity` and of the three loads. A two-stage
    search needs the table of `clusters`. For `by_type`, each path in `network` is a type.
    """
    options, resources = ConnectivityOptions(**settings), Resources(threads, memory_gb)
    layout, columns = (
        Layout(directed, target_first, weighted),
        ScoreColumns(gene_column, p_column, p_scale),
    )
    if two_stage != (clusters is not None):
        raise InputError("on files, --two-stage and --clusters go together")
    found = Tally()
    with find_files(scores, found) as score_files:
        found.log()
        table = read_gene_table(genes, names, {})
        traits = read_all_scores(score_files, table.names, columns, {})
    with (
        open_networks(network, table.names, layout, match) as opened,
        search(
            opened,
            {name: by_symbol(values) for name, values in traits.items()},
            without_excluded(table.coordinates, exclude, table.names, {}),
            options,
            resources,
            _with_clusters(opened, clusters) if clusters else None,
            by_type,
            cache_folder(),
            {},
        ) as result,
    ):
        return result


def _with_clusters(opened: NetworkSet, path: PathLike) -> pd.DataFrame:
    """Read the clusters, and add a merged network for each that has no file."""
    table = known_clusters(path, opened.networks, opened.networks, {})
    for name, members in table.groupby("cluster")["tissue"]:
        opened.networks.setdefault(str(name), partial(merge_networks, opened, members.tolist()))
    return table
