"""A network as GraphML, which Cytoscape opens, or as a scipy matrix with its labels."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from cisgraph.network import Network

_KEYS = {
    "graph": {"tissue": "string", "relationship_type": "string", "cut": "string"},
    "node": {"name": "string", "kind": "string"},
    "edge": {"weight": "double", "interaction": "string"},
}


def _graphml(network: Network) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, keys in _KEYS.items():
        for name, kind in keys.items():
            yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
    yield f'<graph edgedefault="{"directed" if network.directed else "undirected"}">\n'
    for name, value in network.about.items():
        yield f'<data key="{name}">{escape(value)}</data>\n'
    ids = [quoteattr(label) for label in network.labels]
    for quoted, label, kind in zip(ids, network.labels, network.node_kinds(), strict=True):
        values = f'<data key="name">{escape(label)}</data><data key="kind">{kind}</data>'
        yield f"<node id={quoted}>{values}</node>\n"
    for source, target, weight, kind in network.typed_edges():
        yield (
            f'<edge source={ids[source]} target={ids[target]}><data key="weight">{weight}</data>'
            f'<data key="interaction">{kind}</data></edge>\n'
        )
    yield "</graph>\n</graphml>\n"


def write_graphml(network: Network, path: str | PathLike[str]) -> None:
    with Path(path).open("w", encoding="utf-8") as file:
        file.writelines(_graphml(network))


def write_npz(network: Network, path: str | PathLike[str]) -> None:
    """`scipy.sparse.load_npz` reads the matrix, and `numpy.load` the `labels`."""
    matrix = network.matrix
    with Path(path).open("wb") as file:
        np.savez(
            file,
            format=b"csr",
            _is_array=True,
            shape=matrix.shape,
            data=matrix.data,
            indices=matrix.indices,
            indptr=matrix.indptr,
            labels=network.labels.astype(str),
            about=np.array([*network.about.items()], str),
        )
