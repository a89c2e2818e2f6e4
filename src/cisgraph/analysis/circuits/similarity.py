"""How alike networks are, and the network that merges several."""

from collections.abc import Iterable
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cisgraph.arrays import Indices
from cisgraph.errors import InputError
from cisgraph.network import Network
from cisgraph.threads import ordered_map

EDGE = np.dtype([("target", np.int32), ("weight", np.float32)])
EDGES_KEPT_IN_MEMORY = 2**25


@dataclass(frozen=True)
class _Shelved:
    """Where each source's edges lie in the scratch file, by the source's common number."""

    starts: Indices
    stops: Indices


def _shelve(network: Network, numbers: dict[str, int], file: IO[bytes]) -> _Shelved:
    common = np.array(
        [numbers.setdefault(label, len(numbers)) for label in network.labels], np.int32
    )
    edges = np.empty(network.matrix.nnz, EDGE)
    edges["target"], edges["weight"] = common[network.matrix.indices], network.matrix.data
    bounds = network.matrix.indptr.astype(np.int64) * EDGE.itemsize + file.tell()
    file.write(edges.data)
    starts, stops = np.zeros((2, len(numbers)), np.int64)
    starts[common], stops[common] = bounds[:-1], bounds[1:]
    return _Shelved(starts, stops)


def extended_jaccard(networks: Iterable[Network], threads: int) -> NDArray[np.float64]:
    """f(a, b) = a·b / (|a|² + |b|² - a·b) for every pair of networks' edge weights.

    Each network is needed once. Their edges wait in a scratch file, and come back one source
    at a time, as a dense block whose product with itself adds to all the dot products.
    """
    numbers: dict[str, int] = {}
    with SpooledTemporaryFile(EDGES_KEPT_IN_MEMORY * EDGE.itemsize) as file:
        shelves = [_shelve(network, numbers, file) for network in networks]
        starts, stops = np.zeros((2, len(numbers), len(shelves)), np.int64)
        for column, shelf in enumerate(shelves):
            known = len(shelf.starts)
            starts[:known, column], stops[:known, column] = shelf.starts, shelf.stops
        sizes = stops - starts

        def fetch(source: int) -> tuple[Indices, bytes]:
            pieces = []
            for start, size in zip(starts[source].tolist(), sizes[source].tolist(), strict=True):
                file.seek(start)
                pieces.append(file.read(size))
            return sizes[source] // EDGE.itemsize, b"".join(pieces)

        def products(fetched: tuple[Indices, bytes]) -> NDArray[np.float32]:
            counts, edges = fetched[0], np.frombuffer(fetched[1], EDGE)
            targets = edges["target"].astype(np.intp)
            used = np.zeros(len(numbers), bool)
            used[targets] = True
            columns = np.cumsum(used, dtype=np.int32) - 1
            rows = (edges["weight"].copy(), columns[targets], np.r_[0, np.cumsum(counts)])
            block = sparse.csr_array(rows, shape=(len(counts), int(columns[-1]) + 1)).toarray()
            return np.asarray(block @ block.T, np.float32)

        dots = np.zeros((len(shelves), len(shelves)))
        sources = np.flatnonzero(sizes.any(axis=1)).tolist()
        for product in ordered_map(products, map(fetch, sources), threads):
            dots += product
    either = np.add.outer(dots.diagonal(), dots.diagonal()) - dots
    similarity: NDArray[np.float64] = np.divide(
        dots, either, out=np.ones_like(dots), where=either > 0
    )
    return np.minimum(similarity, 1)


def merge(networks: Iterable[Network]) -> Network:
    """The union, with each edge's strongest weight."""
    merged: Network | None = None
    for network in networks:
        if merged is not None and merged.directed != network.directed:
            raise InputError("directed and undirected networks cannot be merged")
        merged = network if merged is None else _union(merged, network)
    if merged is None:
        raise InputError("there is no network to merge")
    return merged


def _union(first: Network, second: Network) -> Network:
    labels = np.array(sorted({*first.labels, *second.labels}), object)
    number = {label: index for index, label in enumerate(labels)}

    def widened(network: Network) -> sparse.csr_array[np.float64, tuple[int, int]]:
        places = np.array([number[label] for label in network.labels], np.int32)
        counts = np.zeros(len(labels) + 1, np.int32)
        counts[places + 1] = np.diff(network.matrix.indptr)
        rows = (network.matrix.data, places[network.matrix.indices], counts.cumsum(dtype=np.int32))
        return sparse.csr_array(rows, shape=(len(labels), len(labels)))

    a, b = widened(first), widened(second)
    strongest = sparse.csr_array(a.maximum(b))
    if min(a.data.min(initial=0), b.data.min(initial=0)) < 0:
        lowest = sparse.csr_array(a.minimum(b))
        negative = (strongest + lowest) < 0
        strongest = sparse.csr_array(strongest - strongest * negative + lowest * negative)
    return Network(strongest, labels, first.directed)
