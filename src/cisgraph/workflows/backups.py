"""The whole home in one file: a zip of Neo4j's dump, the tables, and a list of both."""

import json
import os
import re
import shutil
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cisgraph.errors import InputError
from cisgraph.home import Home, gigabytes, require_disk, turn
from cisgraph.loader.files.sources import PathLike, reading
from cisgraph.progress import log
from cisgraph.queries import catalogue
from cisgraph.schema.model import FORMAT_VERSION, check_format
from cisgraph.server import jars, offline, swapping
from cisgraph.version import __version__
from cisgraph.workflows.store import Store

MANIFEST, DUMP, FOLDERS = "cisgraph-backup.json", "neo4j.dump", ("runs", "shelf")
MOST_MEMBERS, LARGEST_MANIFEST = 1_000_000, 2**28
DUMP_SHARE = 0.4  # of the store's size; about 0.3 as measured
_TABLE = re.compile(r"(runs|shelf)(/\w[\w.+-]*){2,3}")


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _tables(home: Home) -> dict[str, Path]:
    paths = (path for folder in FOLDERS for path in sorted((home.path / folder).rglob("*")))
    return {
        path.relative_to(home.path).as_posix(): path
        for path in paths
        if path.is_file() and path.suffix != ".partial" and not path.name.startswith(".")
    }


def backup(store: Store, path: PathLike, replace: bool) -> None:
    server, home = store.connection.own_server("back it up"), store.home
    path = Path(path).expanduser().absolute()
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} must be a file in a folder that exists")
    if path.exists() and not replace:
        raise InputError(f"{path} exists; give --replace to overwrite it")
    if not home.exists():
        raise InputError(f"there is no home at {home.path}")
    with store.recovered() as writer:
        panels, tables = writer.graph.read(catalogue.panel_nodes), _tables(home)
        sizes = {name: it.stat().st_size for name, it in tables.items()}
        # One name for every attempt, so that those which are killed do not pile up.
        partial = path.with_name(f"{path.name}.partial")
        partial.unlink(missing_ok=True)
        needed = DUMP_SHARE * _size(home.path / swapping.STORE) + sum(sizes.values())
        require_disk(path.parent, needed, "The backup")
        partial.touch(0o600, exist_ok=False)
        try:
            with server.paused(), partial.open("wb") as file:
                with zipfile.ZipFile(file, "w") as archive:
                    with archive.open(DUMP, "w", force_zip64=True) as dump:
                        offline.dump_store(server.admin, dump)
                    for name, table in tables.items():
                        archive.write(table, name)
                    manifest = {
                        "format": FORMAT_VERSION,
                        "cisgraph": __version__,
                        "neo4j": jars.NEO4J_VERSION,
                        "made": datetime.now(UTC).isoformat(timespec="seconds"),
                        "store": _size(home.path / swapping.STORE),
                        "members": {it.filename: it.file_size for it in archive.infolist()},
                    }
                    archive.writestr(MANIFEST, json.dumps(manifest))
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    log.info(
        f"Wrote {path} ({gigabytes(path.stat().st_size)}): the graph and {len(tables):,} tables"
    )
    if panels:
        log.info("A panel's PLINK files lie outside the home, and are not in the backup")


def _manifest(archive: zipfile.ZipFile, path: Path) -> dict[str, Any]:
    """The list of a backup's content, once the members agree with it."""
    members = {it.filename: it.file_size for it in archive.infolist()}
    if len(members) > MOST_MEMBERS:
        raise InputError(f"{path} holds more than the limit of {MOST_MEMBERS:,} files")
    try:
        if members.pop(MANIFEST) > LARGEST_MANIFEST:
            raise ValueError
        manifest = dict(json.loads(archive.read(MANIFEST)))
        check_format(manifest["format"], f"the backup {path}")
        listed, manifest["store"] = manifest["members"], int(manifest["store"])
    except KeyError, TypeError, ValueError:
        raise InputError(f"{path} is not a file that `cisgraph db backup` wrote") from None
    if listed != members or DUMP not in members:
        raise InputError(f"{path} is damaged: its files are not those that it lists")
    if strays := [name for name in members if name != DUMP and not _TABLE.fullmatch(name)]:
        raise InputError(f"{path} holds {strays[0]!r}, which has no place in a home")
    return manifest


def restore(store: Store, path: PathLike, replace: bool) -> None:
    server, home = store.connection.own_server("restore to it"), store.home
    path = Path(path).expanduser()
    with reading(str(path)):
        archive = zipfile.ZipFile(path)
    with archive:
        with reading(str(path)):
            manifest = _manifest(archive, path)
        tables = {name: size for name, size in manifest["members"].items() if name != DUMP}
        nearest = next(it for it in (home.path, *home.path.parents) if it.exists())
        require_disk(nearest, manifest["store"] + sum(tables.values()), "The restored home")
        with reading(str(path)):
            if damaged := archive.testzip():
                raise InputError(f"{path} is damaged: {damaged} fails its checksum")
        home.prepare()
        with turn(home.write_lock, "writing"):
            parts = (swapping.STORE, "incoming", *FOLDERS)
            if not replace and any((home.path / part).exists() for part in parts):
                raise InputError(
                    f"the home {home.path} has a graph; choose a new --home, or give --replace "
                    "to delete that graph and its tables"
                )
            with server.paused(), swapping.incoming(home) as new_home:
                for folder in (*FOLDERS, "pending"):
                    (new_home / folder).mkdir()
                for name in tables:
                    (new_home / name).parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(name) as table, (new_home / name).open("wb") as file:
                        shutil.copyfileobj(table, file)
                with archive.open(DUMP) as dump:
                    offline.load_store(server.admin, new_home / "server", dump)
    log.info(f"Restored the backup of {manifest.get('made')} to {home.path}")
