"""Neo4j's jars: fetched from its makers' Maven artifacts on first use, and checked against a lock.

They are GPL-3, so the package ships none of them.
"""

import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from cisgraph.errors import ServerError
from cisgraph.home import cache_folder, turn
from cisgraph.progress import bar, log
from cisgraph.threads import ordered_map

NEO4J_VERSION = "2026.08.1"
BROWSER_VERSION = "5.24.0"
LOCK = Path(__file__).with_name("jars.lock")
DOWNLOAD_THREADS = 8
ATTEMPTS = 3


@dataclass(frozen=True)
class Jar:
    coordinate: str  # group:artifact:version[:classifier]
    size: int
    sha256: str

    @property
    def filename(self) -> str:
        return self.coordinate.replace(":", "-") + ".jar"

    def is_at(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def locked_jars() -> list[Jar]:
    entries = (line.split() for line in LOCK.read_text().splitlines())
    return [Jar(coordinate, int(size), sha256) for coordinate, size, sha256 in entries]


def jar_folder() -> Path:
    return cache_folder() / f"neo4j-{NEO4J_VERSION}"


def install(jars: list[Jar], folder: Path) -> list[Path]:
    """The jars' paths. Each is checked on every call, and fetched if missing or damaged."""

    def lacking(candidates: list[Jar]) -> list[Jar]:
        return [jar for jar in candidates if not jar.is_at(folder / jar.filename)]

    if missing := lacking(jars):
        folder.mkdir(parents=True, exist_ok=True)
        with turn(folder / "download.lock", "downloading Neo4j"):
            if missing := lacking(missing):
                _download(missing, folder)
    return [folder / jar.filename for jar in jars]


def _download(jars: list[Jar], folder: Path) -> None:
    from jgo.maven import MavenContext

    scratch = folder / "partial"
    shutil.rmtree(scratch, ignore_errors=True)
    mirror = os.environ.get("CISGRAPH_MAVEN_MIRROR", "").rstrip("/")
    maven = MavenContext(
        repo_cache=scratch,
        local_repos=[],
        remote_repos={"mirror": mirror} if mirror else None,
        timeout=60,
    )

    def fetch(jar: Jar) -> int:
        group, name, version, *classifier = jar.coordinate.split(":")
        artifact = maven.project(group, name).at_version(version).artifact(*classifier)
        for _ in range(ATTEMPTS):
            try:
                path = artifact.resolve()
                if jar.is_at(path):
                    path.replace(folder / jar.filename)
                    return jar.size
                problem = "its checksum is not the locked one"
            except (OSError, RuntimeError) as error:
                problem = str(error)
            if artifact.cached_path:
                artifact.cached_path.unlink(missing_ok=True)
        raise ServerError(
            f"could not download {jar.coordinate}: {problem}. Run the command again to go on "
            "from here, or set CISGRAPH_MAVEN_MIRROR to a Maven repository that you can reach"
        )

    total = sum(jar.size for jar in jars)
    log.info(f"Downloading Neo4j {NEO4J_VERSION} ({total / 1e6:.0f} MB, once) to {folder}")
    try:
        with bar("Downloading Neo4j", total) as advance:
            for size in ordered_map(fetch, jars, DOWNLOAD_THREADS):
                advance(size)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
