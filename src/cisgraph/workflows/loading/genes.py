"""Gene coordinates and names into the graph."""

import numpy as np
import pandas as pd

from cisgraph.graph import Graph, Transaction
from cisgraph.loader.files.builds import known_build
from cisgraph.loader.files.networks import with_names
from cisgraph.loader.files.scores import one_score_per_gene
from cisgraph.loader.files.sources import PathLike, Paths
from cisgraph.loader.graph.circuits import follow_new_names
from cisgraph.loader.graph.genes import write_genes
from cisgraph.loader.graph.loci import link_nearest_genes
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.staging import Staged
from cisgraph.loader.graph.tissues import begin_load
from cisgraph.loader.graph.traits import mark_scores_stale, write_scores
from cisgraph.names import GeneNames, Match
from cisgraph.network import Network
from cisgraph.queries import catalogue, genes
from cisgraph.queries.networks import export_network, types_around
from cisgraph.schema.model import READY
from cisgraph.tally import Tally
from cisgraph.workflows.loading.builds import check_stored_builds
from cisgraph.workflows.reading import read_gene_table
from cisgraph.workflows.store import Store
from cisgraph.workflows.writer import Writer


def load_genes(store: Store, path: PathLike, build: str, names: Paths) -> pd.DataFrame:
    build = known_build(build)
    run = Run("load genes", {"build": build})
    table = read_gene_table(path, names, run.inputs)
    table.check_build(str(path), build)
    checksum = table.checksum(build)
    with store.writing() as writer:
        stored = writer.graph.read(genes.gene_table)
        if stored and stored["checksum"] == checksum:
            outcome = "unchanged"
        else:
            outcome = "replaced" if stored else "loaded"
            # What was loaded earlier follows the new names, so the order of loads does not matter.
            check_stored_builds(writer.graph, "these genes", build, replacing="the graph's genes")
            have_moved = _places(writer.graph.read(genes.coordinates)) != _places(table.coordinates)
            nodes = writer.graph.read(genes.stored_nodes)
            matches = {
                symbol: table.names.best_match(
                    [symbol, *(node.given_names or [])], regulator_only=not node.is_gene
                )
                for symbol, node in nodes.items()
            }
            moved = {old: match.symbol for old, match in matches.items() if match.symbol != old}
            types = writer.graph.read(types_around, [nodes[symbol].id for symbol in moved])
            networks = _renamed_networks(writer, table.names, nodes, matches, types)
            scores = _renamed_scores(writer.graph, table.names)

            def write(tx: Transaction) -> list[catalogue.Properties]:
                write_genes(tx, table, build, checksum, run)
                follow_new_names(tx, moved)
                link_nearest_genes(tx, table.coordinates)
                if have_moved:
                    mark_scores_stale(tx)
                for trait, renamed in scores.items():
                    write_scores(tx, trait, renamed, run)
                return [begin_load(tx, staged, run) for staged in networks]

            tally = Tally()
            tally.names("Tissues written again under the new names", (it.name for it in networks))
            tally.names("Traits written again under the new names", scores)
            tally.log()
            writer.finish(writer.graph.write(write))
    return pd.DataFrame({"genes": [len(table.coordinates)], "build": build, "outcome": outcome})


def _places(coordinates: pd.DataFrame) -> set[tuple[str, int, int]]:
    return set(coordinates[["chromosome", "start", "end"]].itertuples(index=False, name=None))


def _renamed_networks(
    writer: Writer,
    names: GeneNames,
    nodes: dict[str, genes.StoredNode],
    matches: dict[str, Match],
    types: set[str],
) -> list[Staged]:
    staged = []
    for name, tissue in writer.graph.read(catalogue.tissue_nodes).items():
        if tissue["state"] == READY and tissue.get("relationship_type") in types:
            old = export_network(writer.graph, tissue)
            symbols = np.array([matches[label].symbol for label in old.labels], object)
            new = Network.from_edges(symbols, *old.edge_arrays(), directed=old.directed)
            given: list[Match] = [
                matches[label]._replace(given=used)
                for label in old.labels
                for used in nodes[label].given_names or [label]
            ]
            staged.append(writer.staging.save(name, with_names(new, names, given)))
    return staged


def _renamed_scores(graph: Graph, names: GeneNames) -> dict[str, pd.DataFrame]:
    renamed = {}
    for trait in graph.read(catalogue.trait_nodes):
        scores = graph.read(genes.scores, trait)
        known_as = zip(scores["given_name"].tolist(), scores["symbol"].tolist(), strict=True)
        symbols = [names.best_match(both).symbol for both in known_as]
        if symbols != scores["symbol"].tolist():
            renamed[trait] = one_score_per_gene(scores.assign(symbol=symbols))
    return renamed
