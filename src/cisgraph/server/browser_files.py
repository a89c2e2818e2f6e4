"""Neo4j Browser's files, served from a folder so that a home can add its own page beside them."""

import shutil
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from cisgraph.home import replacing
from cisgraph.server.jars import BROWSER_VERSION

# Browser would otherwise add every tissue's edges among the nodes that it shows. The server has a
# setting for that too, but its output would cover the first picture.
_DEFAULTS = """localStorage["neo4j.settings"] = JSON.stringify(
  { autoComplete: false, ...JSON.parse(localStorage["neo4j.settings"] ?? "{}") }
);
"""


def _root(server: Path) -> Path:
    return server / f"browser-{BROWSER_VERSION}"


def in_place_of_jar(classes: Sequence[Path], server: Path) -> list[Path]:
    """The class path, with Browser's jar unpacked in the server's folder."""
    (jar,) = (path for path in classes if "neo4j-browser" in path.name)
    root = _root(server)
    if not root.exists():
        partial = server / "browser.partial"
        shutil.rmtree(partial, ignore_errors=True)
        with zipfile.ZipFile(jar) as archive:
            wanted = (it for it in archive.namelist() if not it.startswith("browser/preview/"))
            archive.extractall(partial, wanted)
        (partial / "browser" / "defaults.js").write_text(_DEFAULTS)
        index = partial / "browser" / "index.html"
        added = b'<script src="defaults.js"></script><script'
        index.write_bytes(index.read_bytes().replace(b"<script", added, 1))
        partial.rename(root)
    return [*(path for path in classes if path != jar), root]


def publish(server: Path, pages: Mapping[str, str]) -> None:
    """These are served to anyone on this machine, without a password."""
    for name, text in pages.items():
        with replacing(_root(server) / "browser" / name) as file:
            file.write(text.encode())
