"""Connectivity straight from files: no server, and nothing stored."""

from functools import partial
from threading import Lock
from typing import Unpack

from cisgraph.analysis.connectivity.options import Options, Settings
from cisgraph.analysis.connectivity.result import Connectivity
from cisgraph.analysis.connectivity.tissues import rank_tissues
from cisgraph.loader.files.networks import Layout, read_network
from cisgraph.loader.files.scores import ScoreColumns
from cisgraph.loader.files.sources import Entry, PathLike, Paths, find_files
from cisgraph.network import Network
from cisgraph.tally import Tally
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
    threads: int | None = None,
    **settings: Unpack[Settings],
) -> Connectivity:
    """Rank the networks for each file of scores. Both may be files, folders or archives.

    The arguments are those of `KnowledgeBase.connectivity` and of the three loads.
    """
    options = Options(**settings)
    layout, columns = (
        Layout(directed, target_first, weighted),
        ScoreColumns(gene_column, p_column, p_scale),
    )
    found = Tally()
    with find_files(scores, found) as score_files, find_files(network, found, match=match) as edges:
        found.log()
        table = read_gene_table(genes, names, {})
        traits = read_all_scores(score_files, table.names, columns, {})
        archive = Lock()

        def read(entry: Entry) -> Network:
            with archive:
                source = entry.read()
            tally = Tally()
            parsed = read_network(source, table.names, layout, tally).network
            tally.log(f"Read {entry.name}: {parsed.edge_count:,} edges")
            return parsed

        return rank_tissues(
            {entry.name: partial(read, entry) for entry in edges},
            {name: by_symbol(values) for name, values in traits.items()},
            without_excluded(table.coordinates, exclude, table.names, {}),
            options,
            threads,
        )
