"""Which search a connectivity run makes, on the graph or on files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from cisgraph.analysis.connectivity import searches
from cisgraph.analysis.connectivity.options import ConnectivityOptions, Resources
from cisgraph.analysis.connectivity.result import Connectivity
from cisgraph.analysis.connectivity.tissues import rank_tissues
from cisgraph.errors import InputError
from cisgraph.workflows.circuits.opening import NetworkSet
from cisgraph.workflows.connectivity.journal import journal_in, run_key


@contextmanager
def search(
    opened: NetworkSet,
    scores: searches.Scores,
    genes: pd.DataFrame,
    options: ConnectivityOptions,
    resources: Resources,
    clusters: pd.DataFrame | None,
    by_type: bool,
    cache: Path,
    checksums: Mapping[str, str],
) -> Iterator[Connectivity]:
    """Finished pairs stay in `cache` until the block, which may store the result, has ended."""
    if clusters is not None and by_type:
        raise InputError("give --two-stage or --by-type, not both")
    networks = opened.networks
    ties = None if clusters is None else clusters[["tissue", "cluster"]].to_numpy().tolist()
    key = run_key((options, len(networks), ties), scores, genes)
    with journal_in(cache, key, len(networks) * len(scores), checksums) as journal:
        if clusters is not None:
            yield searches.two_stage(networks, clusters, scores, genes, options, resources, journal)
        else:
            result = rank_tissues(networks, scores, genes, options, resources, journal)
            yield searches.within_types(result, opened.types) if by_type else result
