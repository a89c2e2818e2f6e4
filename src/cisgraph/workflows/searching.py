"""Which search a connectivity run makes, on the graph or on files."""

import pandas as pd

from cisgraph.analysis.connectivity import searches
from cisgraph.analysis.connectivity.options import Options
from cisgraph.analysis.connectivity.result import Connectivity
from cisgraph.analysis.connectivity.tissues import rank_tissues
from cisgraph.errors import InputError
from cisgraph.workflows.circuits.opening import NetworkSet


def search(
    opened: NetworkSet,
    scores: searches.Scores,
    genes: pd.DataFrame,
    options: Options,
    threads: int | None,
    clusters: pd.DataFrame | None,
    by_type: bool,
) -> Connectivity:
    if clusters is not None:
        if by_type:
            raise InputError("give --two-stage or --by-type, not both")
        return searches.two_stage(opened.networks, clusters, scores, genes, options, threads)
    result = rank_tissues(opened.networks, scores, genes, options, threads)
    return searches.within_types(result, opened.types) if by_type else result
