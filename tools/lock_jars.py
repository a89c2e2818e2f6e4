"""Rewrite the lock of Neo4j's jars from Maven's own resolution. Needs `mvn` on the PATH."""

import hashlib
import subprocess
import tempfile
from pathlib import Path

from cisgraph.server.jars import BROWSER_VERSION, LOCK, NEO4J_VERSION

ROOTS = [
    ("org.neo4j", "neo4j", NEO4J_VERSION),
    ("org.neo4j.app", "neo4j-server", NEO4J_VERSION),
    ("org.neo4j.client", "neo4j-browser", BROWSER_VERSION),
]
COORDINATES = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"


def resolve(folder):
    dependencies = "".join(f"<dependency>{COORDINATES.format(*r)}</dependency>" for r in ROOTS)
    (folder / "pom.xml").write_text(
        f"<project><modelVersion>4.0.0</modelVersion>{COORDINATES.format('lock', 'lock', 1)}"
        f"<dependencies>{dependencies}</dependencies></project>"
    )
    options = ["includeScope=runtime", "outputAbsoluteArtifactFilename=true", "outputFile=list"]
    command = ["mvn", "-B", "-q", "dependency:list", *(f"-D{option}" for option in options)]
    subprocess.run(command, cwd=folder, check=True)
    for line in (folder / "list").read_text().splitlines():
        if ":jar:" in line:
            group, artifact, _, *classifier, version, _, path = line.split()[0].split(":")
            data = Path(path).read_bytes()
            coordinate = ":".join([group, artifact, version, *classifier])
            yield f"{coordinate} {len(data)} {hashlib.sha256(data).hexdigest()}\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        LOCK.write_text("".join(sorted(resolve(Path(scratch)))))
