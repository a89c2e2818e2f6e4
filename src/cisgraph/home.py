"""The folder that holds the managed server's store, saved tables and locks."""

import hashlib
import os
import shutil
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs
from filelock import FileLock, Timeout

from cisgraph.errors import GraphError, InputError
from cisgraph.progress import log
from cisgraph.schema.model import FORMAT_VERSION, check_format


class Home:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        chosen = path or os.environ.get("CISGRAPH_HOME") or platformdirs.user_data_dir("cisgraph")
        self.path = Path(chosen).expanduser().resolve()
        self.server = self.path / "server"
        self.runs = self.path / "runs"
        self.cache = self.path / "cache"
        self.write_lock = self.path / "write.lock"
        self._format = self.path / "cisgraph-format"

    def pending(self, graph_id: str) -> Path:
        """Where checked networks wait to be written. One home can serve several graphs."""
        return self.path / "pending" / graph_id

    def key(self, graph_id: str) -> str:
        """Tells this home's unfinished work from that of another home on the same graph."""
        place = f"{socket.gethostname()}{self.pending(graph_id)!a}"
        return hashlib.sha256(place.encode()).hexdigest()[:16]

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


def cache_folder() -> Path:
    """What all homes share, and can be made again."""
    cache = os.environ.get("CISGRAPH_CACHE") or platformdirs.user_cache_dir("cisgraph")
    return Path(cache).expanduser().resolve()


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{max(1, size / 1e6):,.0f} MB"


def require_disk(folder: Path, size: float, task: str, advice: str = "") -> str:
    """Refuse unless `size` bytes are free. Returns both figures, to tell the user."""
    free = shutil.disk_usage(folder).free
    figures = f"{task} needs {gigabytes(size)} of disk, and {folder} has {gigabytes(free)} free"
    if size > free:
        raise InputError(f"{figures}; nothing was changed{advice}")
    return figures


class Commits:
    """Neo4j lets a reader see a part of a commit. So a read that one overlaps is repeated."""

    def __init__(self, home: Home) -> None:
        self._lock = FileLock(home.path / "commit.lock", poll_interval=0.002)
        self._stamp = home.path / "commit.stamp"

    @contextmanager
    def committing(self) -> Iterator[None]:
        with self._lock:
            self._stamp.write_bytes(os.urandom(8))
            yield

    def _last(self) -> bytes:
        return self._stamp.read_bytes() if self._stamp.exists() else b""

    def between[Outcome](self, read: Callable[[], Outcome]) -> Outcome:
        for _ in range(2):
            with self._lock:
                before = self._last()
            outcome = read()
            if self._last() == before:
                return outcome
        with self._lock:
            return read()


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
