"""A circuit's folder: `circuit.json`, its layers as Parquet tables, and its networks as text."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cisgraph.circuit import Activities, Circuit, Elements
from cisgraph.errors import InputError
from cisgraph.home import turn
from cisgraph.schema.model import FORMAT_VERSION, check_format
from cisgraph.version import __version__

MANIFEST, LAYERS, NETWORKS = "circuit.json", "layers", "networks"
_DRAFT, _LOCK = ".cisgraph-draft", ".cisgraph-lock"


def is_circuit_folder(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def checksum(folder: Path) -> str:
    """Of the manifest, which has the checksums of all inputs and the parameters."""
    return hashlib.sha256((folder / MANIFEST).read_bytes()).hexdigest()


def check_free(folder: Path) -> None:
    if folder.exists() and not {MANIFEST, _DRAFT} & {path.name for path in folder.iterdir()}:
        taken = [name for name in (LAYERS, NETWORKS) if (folder / name).exists()]
        if taken:
            raise InputError(f"{folder / taken[0]} is not part of a circuit; choose another folder")


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A place to write a circuit, which replaces the folder's earlier one only when it is whole."""
    check_free(folder)
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / _DRAFT
    with turn(folder / _LOCK, f"writing {folder}"):
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            (folder / MANIFEST).unlink(missing_ok=True)
            for name in (LAYERS, NETWORKS, MANIFEST):
                if (folder / name).exists():
                    (folder / name).rename(draft / f"old-{name}")
                if (draft / name).exists():
                    (draft / name).rename(folder / name)
        finally:
            shutil.rmtree(draft)


def write_circuit(circuit: Circuit, folder: Path, record: Mapping[str, Any]) -> None:
    layers = folder / LAYERS
    layers.mkdir()
    circuit.isoforms.to_parquet(layers / "isoforms.parquet")
    circuit.expression.to_parquet(layers / "gene_expression.parquet", use_dictionary=False)
    for kind, elements in circuit.kinds.items():
        elements.table.to_parquet(layers / f"{kind}s.parquet")
        elements.motifs.to_parquet(layers / f"{kind}_motifs.parquet")
        elements.links.to_parquet(layers / f"{kind}_links.parquet")
        activity = pa.table(list(elements.activity), names=circuit.samples)
        pq.write_table(activity, layers / f"{kind}_activity.parquet", use_dictionary=False)
    manifest = {
        "format": FORMAT_VERSION,
        "version": __version__,
        "build": circuit.build,
        **record,
        "tfs": circuit.tfs,
        "samples": circuit.samples,
        "tissues": circuit.tissues,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n")


def read_circuit(folder: Path) -> Circuit:
    def table(name: str) -> pd.DataFrame:
        return pd.read_parquet(folder / LAYERS / f"{name}.parquet")

    def activity(kind: str) -> Activities:
        with pq.ParquetFile(folder / LAYERS / f"{kind}_activity.parquet") as file:
            values = np.empty((len(samples), file.metadata.num_rows), np.float32)
            for row, sample in zip(values, samples, strict=True):  # never the whole of it twice
                row[:] = file.read([sample], use_threads=False).column(sample).to_numpy()
        return values

    try:
        manifest = json.loads((folder / MANIFEST).read_text())
        check_format(manifest["format"], f"the circuit {folder}")
        samples = manifest["samples"]
        promoters, enhancers = (
            Elements(table(f"{it}s"), table(f"{it}_motifs"), table(f"{it}_links"), activity(it))
            for it in ("promoter", "enhancer")
        )
        circuit = Circuit(
            manifest["tfs"],
            table("isoforms"),
            promoters,
            enhancers,
            samples,
            manifest["tissues"],
            table("gene_expression"),
            manifest["build"],
        )
        _check_numbers(circuit)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"the circuit {folder} is damaged; infer it again ({error})") from error
    return circuit


def _check_numbers(circuit: Circuit) -> None:
    """Compiled code follows these numbers without a check of its own."""
    ranges = [(pd.Series(it), len(circuit.samples)) for it in circuit.tissues.values()]
    for it in circuit.kinds.values():
        size = len(it.table)
        ranges += [(it.motifs["element"], size), (it.motifs["tf"], len(circuit.tfs))]
        ranges += [(it.links["element"], size), (it.links["isoform"], len(circuit.isoforms))]
        if it.activity.shape[1] != size or not it.motifs["element"].is_monotonic_increasing:
            raise ValueError("its tables do not belong together")
    if not all(numbers.between(0, size - 1).all() for numbers, size in ranges):
        raise ValueError("a table refers to a row that is not there")
