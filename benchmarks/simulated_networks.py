"""Simulated genes, tissue networks and gene scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

TISSUES = ("blood", "brain", "heart", "kidney", "liver", "lung", "muscle", "skin")
PLANTED = "liver"


@dataclass(frozen=True, eq=False)
class World:
    genes: pd.DataFrame
    networks: dict[str, pd.DataFrame]
    scores: pd.DataFrame

    def write(self, folder: Path) -> None:
        """Write `genes.bed`, `scores.tsv` and `networks/<tissue>.tsv`."""
        (folder / "networks").mkdir(parents=True, exist_ok=True)
        self.genes.to_csv(folder / "genes.bed", sep="\t", header=False, index=False)
        self.scores.to_csv(folder / "scores.tsv", sep="\t", index=False)
        for tissue, edges in self.networks.items():
            edges.to_csv(folder / "networks" / f"{tissue}.tsv", sep="\t", index=False)


def simulate(
    seed: int = 0,
    *,
    genes: int = 3_000,
    tfs: int = 80,
    tfs_per_gene: int = 8,
    module: int = 90,
    tissues: Sequence[str] = TISSUES,
    planted: str = PLANTED,
) -> World:
    """Each tissue has a module of genes that share three TFs. One module carries the trait.

    As in real data, long genes score higher, scores run in streaks along the genome, and the
    tissues share most of their wiring.
    """
    rng = np.random.default_rng(seed)
    symbols = np.array(
        [f"TF{n + 1}" for n in range(tfs)] + [f"GENE{n + 1}" for n in range(genes - tfs)]
    )
    slots = rng.permutation(genes)
    lengths = np.exp(rng.normal(10, 1, genes)).astype(int) + 200
    starts = slots // 22 * 300_000 + rng.integers(1, 100_000, genes)
    coordinates = pd.DataFrame(
        {
            "chromosome": [f"chr{slot % 22 + 1}" for slot in slots],
            "start": starts,
            "end": starts + lengths,
            "symbol": symbols,
        }
    )

    popularity = rng.gamma(1.5, size=tfs)

    def random_edges(count: int) -> pd.DataFrame:
        regulators = rng.choice(tfs, count, p=popularity / popularity.sum())
        weights = rng.beta(1, 5, count).round(4) + 0.01
        return pd.DataFrame(
            {"tf": regulators, "target": rng.integers(0, genes, count), "weight": weights}
        )

    z = rng.normal(size=genes + 22)
    z = (0.9 * z[slots] + 0.44 * z[slots + 22]) + 0.2 * (np.log(lengths) - 10)
    shared = random_edges(genes * tfs_per_gene // 2)
    networks = {}
    for tissue in tissues:
        members = tfs + rng.choice(genes - tfs, module, replace=False)
        drivers = rng.choice(tfs, 3, replace=False)
        wired = pd.DataFrame(
            {"tf": np.repeat(drivers, module), "target": np.tile(members, 3), "weight": 0.3}
        )
        edges = pd.concat([wired, shared, random_edges(len(shared))]).drop_duplicates(
            ["tf", "target"]
        )
        networks[tissue] = edges.assign(
            tf=symbols[edges["tf"]],
            target=symbols[edges["target"]],
            weight=edges["weight"].round(4),
        )
        if tissue == planted:
            z[members] += 1.5
    return World(coordinates, networks, pd.DataFrame({"gene": symbols, "p": ndtr(-z)}))
