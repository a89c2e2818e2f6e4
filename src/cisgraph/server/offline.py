"""What Neo4j can do only while its server is stopped: import, dump, load and check."""

import math
import os
import re
import shutil
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from cisgraph.errors import ServerError
from cisgraph.progress import log
from cisgraph.server.java import Admin
from cisgraph.server.settings import MB

DATABASE = "neo4j"
# The importer links as many types in one pass as its memory allows. Its time for an edge grows
# with their number, and each pass reads the whole store, so the best number grows as the root of
# all types: about 11 of 32, and 38 of 394.
TYPES_PER_ROOT = 1.9
DENSE_DEGREE = 50  # a node with as many relationships has them grouped by type
_OWN_CACHE, _PER_NODE, _PER_NODE_AND_TYPE = 1020 * MB, 10, 39
_STAGE = re.compile(r"^\((\d/\d)\) ([A-Za-z ]+) \d{4}-", re.MULTILINE)


def import_store(
    admin: Admin,
    into: Path,
    nodes: Sequence[Path],
    relationships: Sequence[tuple[str, Path]],
    node_count: int,
    dense_nodes: int,
) -> None:
    """Build a store in the Neo4j folder `into`."""
    into.mkdir(parents=True, exist_ok=True)
    in_a_pass = math.ceil(TYPES_PER_ROOT * math.sqrt(len({name for name, _ in relationships})))
    memory = _OWN_CACHE + _PER_NODE * node_count + _PER_NODE_AND_TYPE * in_a_pass * dense_nodes
    arguments = [
        *("database", "import", "full", "--input-type=parquet", "--id-type=actual"),
        *("--path-pattern-style=none", f"--max-off-heap-memory={memory}", "--bad-tolerance=0"),
        # Relative, since the tool would split the home's path at a comma.
        *(f"--nodes={os.path.relpath(path, into)}" for path in nodes),
        *(f"--relationships={name}={os.path.relpath(path, into)}" for name, path in relationships),
        *("--", DATABASE),
    ]
    with admin.running("import the edges", arguments, on=into, quick=False) as process:
        told = 0
        while process.poll() is None:
            time.sleep(0.1)
            for step, name in _STAGE.findall(admin.log.read_text(errors="replace"))[told:]:
                log.info(f"  {step}: {name.lower()}")
                told += 1


def dump_store(admin: Admin, file: IO[bytes]) -> None:
    arguments = ["database", "dump", "--to-stdout", DATABASE]
    with admin.running("dump its store", arguments, stdout=subprocess.PIPE) as process:
        assert process.stdout
        shutil.copyfileobj(process.stdout, file)


def load_store(admin: Admin, into: Path, dump: IO[bytes]) -> None:
    arguments = ["database", "load", "--from-stdin", DATABASE]
    with admin.running("read the dump", arguments, on=into, stdin=subprocess.PIPE) as process:
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin:  # its own message says more
            shutil.copyfileobj(dump, process.stdin)


def inconsistency(admin: Admin) -> str | None:
    """What Neo4j's consistency check finds wrong, if anything."""
    arguments = ["database", "check", "--report-path=logs", "--max-off-heap-memory=50%", DATABASE]
    try:
        with admin.running("confirm that the store is whole", arguments, quick=False):
            return None
    except ServerError as error:
        return str(error)
