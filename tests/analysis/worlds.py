"""Small random networks and genomes."""

import numpy as np
import pandas as pd

from cisgraph import Network
from cisgraph.analysis.connectivity.options import ConnectivityOptions
from cisgraph.analysis.connectivity.wiring import Selection, Wiring, rankable_genes

KINDS = ["regulatory", "regulatory with TFs ranked", "protein", "TF to TF"]


def genome(size, rng):
    starts = rng.integers(0, size * 1_000_000, size)
    return pd.DataFrame(
        {
            "symbol": [f"G{number}" for number in range(size)],
            "chromosome": rng.choice(["1", "2", "10", "22"], size),
            "start": starts,
            "end": starts + np.exp(rng.uniform(5, 15, size)).astype(int),
        }
    )


def wired(kind, size, rng, *, edges_per_gene=4, distance=ConnectivityOptions.neighbour_distance):
    """A network with self-loops and edges both ways, and the product's view of it."""
    genes = genome(size, rng)
    count = size * edges_per_gene
    sources = rng.integers(0, size // 5 if kind.startswith("regulatory") else size, count)
    network = Network.from_edges(
        genes["symbol"].tolist(),
        sources,
        rng.integers(0, size, count),
        rng.uniform(0.01, 2, count),
        directed=kind != "protein",
    )
    options = ConnectivityOptions(keep_tfs="TFs ranked" in kind)
    selection = Selection(network, rankable_genes(genes, options), options)
    assert selection.factored == (kind == "regulatory")
    return network, Wiring(selection, distance, threads=2)
