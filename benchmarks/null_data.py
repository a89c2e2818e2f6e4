"""Gene scores with no signal, made from real ones so that they keep one nuisance each."""

import numpy as np

from cisgraph.analysis.connectivity.options import ConnectivityOptions
from cisgraph.analysis.connectivity.wiring import Selection, Wiring, rankable_genes
from cisgraph.loader.files.networks import Layout, read_network
from cisgraph.loader.files.scores import ScoreColumns, read_scores
from cisgraph.loader.files.sources import read_source
from cisgraph.tally import Tally
from cisgraph.workflows.reading import by_symbol, read_gene_table

from . import data

PAIRS = [
    ("10_lymphocytes", "rheumatoid_arthritis"),
    ("03_adult_forebrain", "schizophrenia"),
    ("09_connective_tissue_integumental_cells", "height"),
]
KINDS = ["free", "length", "rotated", "centrality"]
SIMILAR_GENES = 100


class NullData:
    """One real network and trait, with the genes that the default options rank."""

    def __init__(self, tissue, trait):
        table = read_gene_table(data.GENES, data.HGNC, {})
        source = read_source(data.network_file(tissue))
        self.network = network = read_network(source, table.names, Layout(), Tally()).network
        source = read_source(data.magma_file(trait))
        scores = by_symbol(read_scores(source, table.names, ScoreColumns(), Tally()))
        genes = rankable_genes(table.coordinates, ConnectivityOptions())
        selection = Selection(
            network, genes[genes["symbol"].isin(scores.index)], ConnectivityOptions()
        )
        self.wiring = Wiring(selection, ConnectivityOptions.neighbour_distance, threads=1)
        self.scores = scores[self.wiring.genes["symbol"]].to_numpy()
        self._similar = {
            "length": (self.wiring.genes["end"] - self.wiring.genes["start"]).to_numpy(),
            "centrality": self.wiring.centrality(np.ones(len(self.scores), bool)),
        }

    def draw(self, kind, rng):
        if kind == "free":
            return rng.permutation(self.scores)
        if kind == "rotated":
            margin = len(self.scores) // 50  # a small turn would keep the signal
            return np.roll(self.scores, rng.integers(margin, len(self.scores) - margin))
        shuffled = self.scores.copy()
        by_value = np.argsort(self._similar[kind], kind="stable")
        for group in np.array_split(by_value, len(by_value) // SIMILAR_GENES):
            shuffled[group] = self.scores[rng.permutation(group)]
        return shuffled
