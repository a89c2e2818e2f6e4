"""Networks of the published size, and larger, on the real genes."""

import numpy as np
import pandas as pd

from . import data

TFS = 643


def write_network(path, edges, *, genes=14_168, tfs=TFS, seed=0):
    """A TF-gene network in the published layout, in which `genes` genes can be ranked."""
    rng = np.random.default_rng(seed)
    placed = pd.read_table(data.GENES, header=None)
    scored = pd.read_table(data.magnum_scores("rheumatoid_arthritis"), dtype=str).to_numpy().ravel()
    rankable = placed[~placed[0].isin(["chrX", "chrY", "chr6"]) & placed[3].isin(scored)]
    targets = rng.choice(rankable[3].unique(), genes, replace=False)
    pairs = np.sort(rng.choice(tfs * genes, edges, replace=False))
    table = pd.DataFrame(
        {
            "tf": np.array([f"MOTIF{number}" for number in range(tfs)])[pairs // genes],
            "target": targets[pairs % genes],
            "weight": rng.lognormal(-5, 1.5, edges),
        }
    )
    table.to_csv(path, sep="\t", header=False, index=False, float_format="%.8E")
    return path
