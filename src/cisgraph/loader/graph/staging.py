"""Checked networks, saved in the home until the graph holds them whole."""

import json
import re
import uuid
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cisgraph.home import replacing
from cisgraph.loader.files.networks import ResolvedNetwork
from cisgraph.network import Network

_OWN_FILE = re.compile(r"[0-9a-f]{32}\.parquet(.*\.partial)?")


@dataclass(frozen=True)
class Staged:
    name: str
    token: str
    checksum: str
    edges: int
    directed: bool


class Staging:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, token: str) -> Path:
        return self._folder / f"{uuid.UUID(token).hex}.parquet"

    def save(self, name: str, resolved: ResolvedNetwork) -> Staged:
        network = resolved.network
        details = {
            "labels": network.labels.tolist(),
            "directed": network.directed,
            "genes": resolved.genes,
            "given": resolved.given,
        }
        edges = pa.table(
            list(network.edge_arrays()),
            names=["source", "target", "weight"],
            metadata={"cisgraph": json.dumps(details)},
        )
        token = uuid.uuid4().hex
        with replacing(self.path(token)) as file:
            pq.write_table(edges, file, use_dictionary=["source", "target"])
        return Staged(name, token, network.checksum(), network.edge_count, network.directed)

    def is_readable(self, token: str) -> bool:
        try:
            pq.read_metadata(self.path(token))
        except (OSError, pa.ArrowInvalid):
            return False
        return True

    def load(self, token: str) -> ResolvedNetwork:
        edges = pq.ParquetFile(self.path(token)).read()
        details = json.loads(edges.schema.metadata[b"cisgraph"])
        sources, targets, weights = (values.to_numpy() for values in edges.columns)
        network = Network.from_edges(
            details["labels"], sources, targets, weights, directed=details["directed"]
        )
        return ResolvedNetwork(network, details["genes"], details["given"])

    def keep_only(self, tokens: list[str]) -> None:
        needed = {self.path(token) for token in tokens}
        for path in self._folder.glob("*"):
            if _OWN_FILE.fullmatch(path.name) and path not in needed:
                path.unlink()
