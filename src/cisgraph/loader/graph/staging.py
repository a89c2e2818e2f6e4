"""A tissue's checked tables, saved in the home until the graph holds them whole."""

import json
import re
import shutil
import uuid
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from cisgraph.circuit import checksum_of
from cisgraph.home import Home, replacing
from cisgraph.loader.files.networks import ResolvedNetwork
from cisgraph.queries.catalogue import Properties
from cisgraph.schema.model import CIRCUIT_PART, LINKS_PART, NETWORK_PART

_OWN_FILE = re.compile(r"([0-9a-f]{32})\.\w+\.parquet(.*\.partial)?")


@dataclass(frozen=True, eq=False)
class TissueElements:
    """A tissue's share of a circuit or of ready-made links, by the ids of the nodes.

    - `active`: `element`, `is_enhancer` and, in a circuit, `activity`
    - `enhances`: `element`, `weight` and a `target`, which is an isoform or, for links, a gene
    """

    active: pd.DataFrame
    enhances: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Staged:
    """`parts` are written anew, and `values` are the Tissue's properties once that is done.

    `network_in_place` spares the edges of a network that is stored already.
    """

    name: str
    token: str
    parts: tuple[str, ...]
    values: dict[str, Any]
    relationships: int = 0
    network_in_place: bool = False

    def described(self, **values: Any) -> Staged:
        return replace(self, values=self.values | values)


class Staging:
    def __init__(self, home: Home, graph_id: str) -> None:
        self._folder, self.key = home.pending(graph_id), home.key(graph_id)
        self.import_folder = self._folder / "import"

    def _path(self, token: str, table: str) -> Path:
        return self._folder / f"{uuid.UUID(token).hex}.{table}.parquet"

    def save(self, name: str, resolved: ResolvedNetwork) -> Staged:
        """A network, which leaves the tissue's circuit as it is."""
        network = resolved.network
        details = {
            "labels": network.labels.tolist(),
            "tfs": network.labels[network.is_regulator].tolist(),
            "genes": resolved.genes,
            "given": resolved.given,
        }
        edges = pa.table(
            list(network.edge_arrays()),
            names=["source", "target", "weight"],
            metadata={"cisgraph": json.dumps(details)},
        )
        token = uuid.uuid4().hex
        with replacing(self._path(token, NETWORK_PART)) as file:
            pq.write_table(edges, file, use_dictionary=["source", "target"])
        values = {
            "checksum": network.checksum(),
            "edges": network.edge_count,
            "directed": network.directed,
        }
        return Staged(name, token, (NETWORK_PART,), values, network.edge_count)

    def save_elements(
        self, staged: Staged | str, part: str, circuit: str, elements: TissueElements
    ) -> Staged:
        """Add a circuit's part to a staged network, or save links under a tissue's name."""
        if isinstance(staged, str):
            staged = Staged(staged, uuid.uuid4().hex, (), {})
        for name, table in vars(elements).items():
            with replacing(self._path(staged.token, name)) as file:
                table.to_parquet(file)
        values = {part: circuit, f"{part}_checksum": checksum_of(circuit, *vars(elements).values())}
        count = staged.relationships + len(elements.active) + len(elements.enhances)
        return replace(staged.described(**values), parts=(*staged.parts, part), relationships=count)

    def is_readable(self, tissue: Properties) -> bool:
        parts = tissue["rewriting"]
        tables = [NETWORK_PART] if NETWORK_PART in parts else []
        if any(part in parts and part in tissue for part in (CIRCUIT_PART, LINKS_PART)):
            tables += ["active", "enhances"]
        try:
            for table in tables:
                pq.read_metadata(self._path(tissue["pending"], table))
        except OSError, pa.ArrowInvalid:
            return False
        return True

    def nodes(self, token: str) -> dict[str, Any]:
        """A network's `labels`, the `genes` and `tfs` among them, and their `given` names."""
        schema = pq.read_schema(self._path(token, NETWORK_PART))
        return dict(json.loads(schema.metadata[b"cisgraph"]))

    def edges(self, token: str) -> list[NDArray[Any]]:
        """Sources and targets, as places among the labels, and weights."""
        table = pq.ParquetFile(self._path(token, NETWORK_PART)).read(use_threads=False)
        return [values.to_numpy() for values in table.columns]

    def elements(self, token: str) -> TissueElements:
        return TissueElements(
            *(pd.read_parquet(self._path(token, it)) for it in ("active", "enhances"))
        )

    def discard(self, token: str) -> None:
        for path in self._folder.glob(f"{uuid.UUID(token).hex}.*.parquet"):
            path.unlink()

    def keep_only(self, tokens: list[str]) -> None:
        shutil.rmtree(self.import_folder, ignore_errors=True)
        for path in self._folder.glob("*"):
            if (own := _OWN_FILE.fullmatch(path.name)) and own[1] not in tokens:
                path.unlink()
