"""The folder that holds the managed server's store, saved tables and locks."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs
from filelock import FileLock, Timeout

from cisgraph.errors import GraphError
from cisgraph.progress import log
from cisgraph.schema.model import FORMAT_VERSION, check_format


class Home:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        chosen = path or os.environ.get("CISGRAPH_HOME") or platformdirs.user_data_dir("cisgraph")
        self.path = Path(chosen).expanduser().resolve()
        self.server = self.path / "server"
        self.runs = self.path / "runs"
        self.write_lock = self.path / "write.lock"
        self._format = self.path / "cisgraph-format"

    def pending(self, graph_id: str) -> Path:
        """Where checked networks wait to be written. One home can serve several graphs."""
        return self.path / "pending" / graph_id

    def shelf(self, graph_id: str) -> Path:
        """Where a graph's summary statistics and panels are kept."""
        return self.path / "shelf" / graph_id

    def exists(self) -> bool:
        return self._format.exists()

    def prepare(self) -> None:
        """Make the home, or check that this version may use it."""
        if self.exists():
            stored = self._format.read_text().strip()
            check_format(int(stored) if stored.isdecimal() else stored, f"the home {self.path}")
            return
        taken = [folder for folder in (self.server, self.runs) if folder.exists()]
        if taken and not self.exists():  # again, as another command may just have made the home
            raise GraphError(f"{taken[0]} was not made by cisgraph; choose another home")
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(self._format) as file:
            file.write(f"{FORMAT_VERSION}\n".encode())


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that only the user can read. It appears whole, and on disk, or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=path.name, suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)


@contextmanager
def turn(lock_file: Path, waiting_for: str) -> Iterator[None]:
    """Hold a lock that ends with its process, and say so if that means waiting."""
    lock = FileLock(lock_file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info(f"Waiting for another command to finish {waiting_for} ...")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
