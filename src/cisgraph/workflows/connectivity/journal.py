"""The finished pairs of a connectivity run, kept on disk until the whole run is done.

A run has a folder, named by a hash of its settings, genes and scores. In it, each network has a
file with a line for each pair. A line that a kill has cut short is passed over.
"""

import base64
import hashlib
import json
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

import numpy as np
import pandas as pd

from cisgraph.analysis.connectivity.enrichment import Measurement, Outcome, Untestable
from cisgraph.analysis.connectivity.searches import Scores
from cisgraph.network import Network
from cisgraph.version import __version__

FEWEST_PAIRS = 20
KEPT_SECONDS = 30 * 86_400


def run_key(settings: object, scores: Scores, genes: pd.DataFrame) -> str:
    digest = hashlib.sha256(repr((__version__, settings, list(scores))).encode())
    tables: list[pd.DataFrame | pd.Series[float]] = [genes.set_index("symbol"), *scores.values()]
    for table in tables:
        digest.update(np.sort(pd.util.hash_pandas_object(table).to_numpy()).tobytes())
    return digest.hexdigest()[:32]


class FileJournal:
    """`checksums` are those of the networks that need not be fetched to be known."""

    def __init__(self, folder: Path, checksums: Mapping[str, str]) -> None:
        self._folder, self._checksums = folder, checksums
        self._files: dict[str, Path] = {}
        self._lock = Lock()

    def finished(self, tissue: str, network: Callable[[], Network]) -> dict[str, Outcome]:
        checksum = self._checksums.get(tissue) or network().checksum()
        name = hashlib.sha256(f"{checksum}{tissue}".encode()).hexdigest()[:32]
        path = self._files[tissue] = self._folder / name
        outcomes = {}
        for line in path.read_bytes().splitlines() if path.exists() else []:
            with suppress(ValueError):
                trait, outcome = json.loads(line)
                outcomes[trait] = _decoded(outcome)
        return outcomes

    def add(self, tissue: str, trait: str, outcome: Outcome) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock, self._files[tissue].open("ab") as file:
            file.write(b"\n" + json.dumps([trait, _encoded(outcome)]).encode())


def _encoded(outcome: Outcome) -> object:
    if isinstance(outcome, Untestable):
        return str(outcome)
    curve = {name: base64.b64encode(it.tobytes()).decode() for name, it in outcome.curve.items()}
    pairs = (outcome.auc, outcome.z, outcome.p)
    return [outcome.genes, outcome.draws, [it.tolist() for it in pairs], curve]


def _decoded(saved: str | tuple[int, int, list[list[float]], dict[str, str]]) -> Outcome:
    if isinstance(saved, str):
        return Untestable(saved)
    genes, draws, pairs, curve = saved
    auc, z, p = np.array(pairs)
    points = {name: np.frombuffer(base64.b64decode(it)) for name, it in curve.items()}
    return Measurement(genes, draws, auc, z, p, points)


@contextmanager
def journal_in(
    cache: Path, key: str, pairs: int, checksums: Mapping[str, str]
) -> Iterator[FileJournal | None]:
    """It is deleted if the block succeeds. A run of a few pairs has none."""
    if pairs < FEWEST_PAIRS:
        yield None
        return
    for abandoned in (cache / "unfinished").glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - abandoned.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(abandoned)
    folder = cache / "unfinished" / key
    yield FileJournal(folder, checksums)
    shutil.rmtree(folder, ignore_errors=True)
