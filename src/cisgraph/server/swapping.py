"""A new store, built beside the home's and then put in its place, all or nothing.

It is built in `incoming.partial`. Renaming that to `incoming` decides the swap, which `settle`
then carries out, if need be for a later command. Call both only while the server is stopped.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cisgraph.home import Home

STORE = "server/data/databases/neo4j"
_PARTS = (STORE, "server/data/transactions/neo4j", "runs", "shelf", "pending")


@contextmanager
def incoming(home: Home) -> Iterator[Path]:
    """A folder laid out like the home. Each part that the block leaves there replaces its twin."""
    folder = home.path / "incoming.partial"
    folder.mkdir()
    try:
        yield folder
        for part in _PARTS:
            for path in filter(Path.is_file, (folder / part).rglob("*")):
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
        folder.rename(folder.with_suffix(""))
    finally:
        settle(home)


def settle(home: Home) -> None:
    decided = home.path / "incoming"
    for part in _PARTS:
        new, old = decided / part, home.path / part
        if new.exists():
            if old.exists():
                shutil.rmtree(old)
            old.parent.mkdir(parents=True, exist_ok=True)
            new.rename(old)
    for folder in (decided, decided.with_suffix(".partial")):
        shutil.rmtree(folder, ignore_errors=True)
