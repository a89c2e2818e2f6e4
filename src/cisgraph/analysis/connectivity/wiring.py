"""One network, made ready to test any number of traits."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.connectivity.kernels import (
    DenseKernel,
    FactoredKernel,
    Kernel,
    Orders,
    normalised_adjacency,
)
from cisgraph.analysis.connectivity.neighbours import Neighbours
from cisgraph.analysis.connectivity.options import ConnectivityOptions
from cisgraph.analysis.mhc import in_extended_mhc
from cisgraph.arrays import Doubles, Indices
from cisgraph.errors import InputError
from cisgraph.network import Network

MOST_FACTORED_REGULATORS = 3_000  # past this the factor is no faster than K itself
MOST_GENES = 65_000  # orders are 16-bit
MOST_DENSE_GENES = 32_000  # K then takes 4 GB


def rankable_genes(genes: pd.DataFrame, options: ConnectivityOptions) -> pd.DataFrame:
    """The genes outside the regions that are left out, in genome order."""
    left_out = pd.Series(False, genes.index)
    if not options.keep_mhc:
        left_out |= in_extended_mhc(genes)
    if not options.keep_xy:
        left_out |= genes["chromosome"].isin(["X", "Y"])
    return genes[~left_out].sort_values(["chromosome", "start", "end", "symbol"])


class Selection:
    """The genes of a network that can be ranked, and the form of kernel that they need."""

    def __init__(self, network: Network, genes: pd.DataFrame, options: ConnectivityOptions) -> None:
        if (negative := int((network.matrix.data < 0).sum())) > 0:
            raise InputError(
                f"the network has negative weights ({negative:,}), which a random walk cannot "
                "follow; use their absolute values, or remove those edges"
            )
        self.network = network
        is_regulator = network.is_regulator
        self.mostly_regulators = is_regulator.mean() > 0.5
        nodes = pd.Index(network.labels).get_indexer(pd.Index(genes["symbol"]))
        kept = nodes >= 0
        if not (options.keep_tfs or self.mostly_regulators):
            kept &= ~is_regulator[nodes]
        self.genes = genes[kept]
        self.nodes = nodes[kept]
        self.factored = (
            0 < is_regulator.sum() <= MOST_FACTORED_REGULATORS
            and not is_regulator[self.nodes].any()
        )
        limit = MOST_GENES if self.factored else MOST_DENSE_GENES
        if len(self.nodes) > limit:
            raise InputError(
                f"{len(self.nodes):,} genes could be ranked, and the limit for this type of "
                f"network is {limit:,}; use coordinates of protein-coding genes only"
            )


class Wiring:
    """Mean K among sets of genes, with neighbouring pairs ignored."""

    def __init__(self, selection: Selection, neighbour_distance: int, threads: int) -> None:
        self.genes = selection.genes
        adjacency = normalised_adjacency(selection.network)
        self._kernel: Kernel = (
            FactoredKernel(adjacency, selection.network.is_regulator, selection.nodes)
            if selection.factored
            else DenseKernel(adjacency, selection.nodes, threads)
        )
        self._neighbours = Neighbours(self.genes, neighbour_distance, self._kernel)
        self._last_centrality: tuple[NDArray[np.bool_], Doubles] | None = None

    def sums_to(self, chosen: NDArray[np.bool_]) -> tuple[Doubles, Doubles]:
        """Each gene's sum of K to the chosen genes that lie apart from it, and their number."""
        near_sums, near_counts = self._neighbours.sums_to(chosen)
        return self._kernel.sums_to(chosen) - near_sums, chosen.sum() - chosen - near_counts

    def centrality(self, ranked: NDArray[np.bool_]) -> Doubles:
        """Each ranked gene's mean K to the other ranked genes."""
        last = self._last_centrality  # traits that one tool has scored often rank the same genes
        if last is None or not np.array_equal(last[0], ranked):
            sums, counts = self.sums_to(ranked)
            means = np.divide(sums, counts, out=np.zeros_like(sums), where=counts > 0)
            last = self._last_centrality = ranked.copy(), means
        return last[1][ranked]

    def among(self, rows: Indices, columns: Indices) -> Doubles:
        """That block of K, with 0 for a gene and itself or its neighbour."""
        first, second = (it.ravel() for it in np.meshgrid(rows, columns, indexing="ij"))
        values = self._kernel.entries(first.astype(np.uint16), second.astype(np.uint16))
        apart = self._neighbours.apart(first, second)
        return np.where(apart, values, 0.0).reshape(len(rows), len(columns))

    def curves(self, orders: Orders, points: Indices) -> Doubles:
        """Mean K among the top genes at each point; NaN where all of them are neighbours."""
        near_sums, near_counts = self._neighbours.pair_sums(orders, points)
        sums = self._kernel.pair_sums(orders, points) - near_sums
        counts = points * (points - 1) / 2 - near_counts
        means: Doubles = np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)
        return means
