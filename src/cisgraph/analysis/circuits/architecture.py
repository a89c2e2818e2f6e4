"""The shape of a network and of a tissue's circuit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from cisgraph.analysis.circuits.routes import Router
from cisgraph.analysis.compiled import compiled
from cisgraph.analysis.lanes import LANES, zero_blocks
from cisgraph.analysis.sparse_rows import SparseRows
from cisgraph.arrays import Doubles, Indices
from cisgraph.errors import InputError
from cisgraph.network import Network

Matrix = sparse.csr_array
MOST_NODES = 100_000  # neighbours are bit sets, which then take 1.25 GB


def node_table(network: Network) -> tuple[pd.DataFrame, Indices]:
    """Each node's degrees, clustering and betweenness; and the number of shortest paths by length.

    Weights and self-loops are ignored. Paths follow the edges' direction, and clustering does not.
    """
    size = len(network.labels)
    if size > MOST_NODES:
        raise InputError(f"a network has {size:,} nodes, and the limit here is {MOST_NODES:,}")
    edges = network.matrix.tocoo()
    apart = edges.row != edges.col
    ones = np.ones(int(apart.sum()), np.float32)
    links = Matrix((ones, (edges.row[apart], edges.col[apart])), shape=(size, size))
    backward = Matrix(links.T)
    either = Matrix(links + backward)
    neighbours = np.diff(either.indptr)
    wedges = neighbours * (neighbours - 1.0)
    # With the hubs first, a node that touches only hubs has all its bits in a few words.
    place = np.argsort(np.argsort(-neighbours))
    betweenness, lengths = _shortest_paths(links, backward)
    table = {
        "node": network.labels,
        "regulators": np.diff(backward.indptr),
        "targets": np.diff(links.indptr),
        "clustering": _closed_wedges(either.indptr, either.indices, place) / np.maximum(wedges, 1),
        "betweenness": betweenness / max(1, (size - 1) * (size - 2)),
    }
    return pd.DataFrame(table), lengths


def network_summary(network: Network, nodes: pd.DataFrame, lengths: Indices) -> dict[str, object]:
    tfs, genes = nodes[network.is_regulator], nodes[network.is_target]
    paths = lengths.sum()
    return {
        "tfs": len(tfs),
        "genes": len(genes),
        "edges": network.edge_count,
        "tfs_per_gene": genes["regulators"].mean() if network.directed else np.nan,
        "targets_per_tf": tfs["targets"].mean(),
        "mean_degree": 2 * network.edge_count / len(nodes) if len(nodes) else np.nan,
        "clustering": nodes["clustering"].mean(),
        "path_length": lengths @ np.arange(len(lengths)) / paths if paths else np.nan,
        "diameter": len(lengths) - 1,
        "max_betweenness": nodes["betweenness"].max(),
    }


def circuit_summary(router: Router, samples: Sequence[int]) -> dict[str, object]:
    """`stability` is the share of edges that stay when one sample is left out, averaged."""
    circuit, layers = router.circuit, router.layers(samples)
    promoters, enhancers = circuit.promoters, circuit.enhancers
    initiated = promoters.links["isoform"][layers.promoter_activity[promoters.links["element"]] > 0]
    isoforms = initiated.nunique() or np.nan
    active = np.r_[layers.promoter_activity, layers.enhancer_activity] > 0
    tfs = np.concatenate(
        [
            np.bincount(it.motifs["element"], minlength=len(it.table))
            for it in (promoters, enhancers)
        ]
    )
    edges = len(router.edges(layers)[2])
    others = [[*samples[:left], *samples[left + 1 :]] for left in range(len(samples))]
    kept = [len(router.edges(router.layers(rest))[2]) / edges for rest in others if rest and edges]
    return {
        "samples": len(samples),
        "promoters": int((layers.promoter_activity > 0).sum()),
        "enhancers": int((layers.enhancer_activity > 0).sum()),
        "promoters_per_isoform": len(initiated) / isoforms,
        "enhancers_per_isoform": (layers.enhances > 0).sum() / isoforms,
        "tfs_per_element": np.median(tfs[active]) if active.any() else np.nan,
        "stability": np.mean(kept) if kept else np.nan,
    }


def _shortest_paths(
    links: Matrix[np.float32, tuple[int, int]], backward: Matrix[np.float32, tuple[int, int]]
) -> tuple[Doubles, Indices]:
    """Brandes's betweenness, a level at a time and for a block of sources at once."""
    size = links.shape[0]
    onward, back = SparseRows(backward), SparseRows(links)
    betweenness, lengths = np.zeros(size), np.zeros(size + 1, np.int64)
    sources = np.flatnonzero(np.diff(links.indptr))
    for first in range(0, len(sources), LANES):
        front, spread, paths, credit = zero_blocks(4, size)
        level = np.full((size, LANES), -1, np.int32)
        chosen = sources[first : first + LANES]
        spread[chosen, np.arange(len(chosen))] = 1
        depth = 0
        while reached := _settle(spread, level, depth, paths, front):
            lengths[depth] += reached * (depth > 0)
            onward.multiply(front, spread)
            depth += 1
        spread[:] = 0
        for farther in range(depth - 1, 0, -1):
            _pass_back(spread, level, farther, paths, credit, front)
            if farther > 1:
                back.multiply(front, spread)
        betweenness += credit.sum(axis=1, dtype=np.float64)
    return betweenness, lengths[: np.flatnonzero(lengths).max(initial=0) + 1]


Block = NDArray[np.float32]


@compiled
def _settle(arriving: Block, level: Indices, depth: int, paths: Block, front: Block) -> int:
    """Give the nodes reached for the first time their depth and number of shortest paths."""
    reached = 0
    for node in range(len(level)):
        for lane in range(LANES):
            new = (level[node, lane] < 0) & (arriving[node, lane] > 0)
            front[node, lane] = arriving[node, lane] if new else 0
            paths[node, lane] += front[node, lane]
            level[node, lane] = depth if new else level[node, lane]
            reached += new
    return reached


@compiled
def _pass_back(
    arriving: Block, level: Indices, depth: int, paths: Block, credit: Block, front: Block
) -> None:
    for node in range(len(level)):
        for lane in range(LANES):
            front[node, lane] = 0
            if level[node, lane] == depth:
                credit[node, lane] = paths[node, lane] * arriving[node, lane]
                front[node, lane] = (1 + credit[node, lane]) / paths[node, lane]


@compiled
def _closed_wedges(starts: Indices, neighbours: Indices, place: Indices) -> Doubles:
    """For each node, the ordered pairs of its neighbours that are neighbours themselves."""
    size = len(starts) - 1
    bits = np.zeros((size, size // 64 + 1), np.uint64)
    words = np.zeros(size, np.int64)
    for node in range(size):
        for other in place[neighbours[starts[node] : starts[node + 1]]]:
            bits[node, other // 64] |= np.uint64(1) << np.uint64(other % 64)
            words[node] = max(words[node], other // 64 + 1)
    closed = np.zeros(size)
    for node in range(size):
        for other in neighbours[starts[node] : starts[node + 1]]:
            if other > node:
                shared = 0
                for word in range(min(words[node], words[other])):
                    both = bits[node, word] & bits[other, word]
                    while both:  # LLVM makes one instruction of this count
                        both &= both - np.uint64(1)
                        shared += 1
                closed[node] += shared
                closed[other] += shared
    return closed
