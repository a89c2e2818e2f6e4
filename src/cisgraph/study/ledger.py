"""Which steps of a study are done. It is a cache: without it, steps are only done again."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from cisgraph.home import Home, replacing
from cisgraph.knowledge_base import KnowledgeBase
from cisgraph.queries.stamps import STAMPS
from cisgraph.version import __version__


class Ledger:
    """A step is done if it ran on these very inputs, and the graph still holds what it made."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._folder = kb, Home(kb.home).cache / "steps"
        self.stamps = self._read_stamps()

    def _read_stamps(self) -> dict[str, str]:
        return dict(self._kb.cypher(STAMPS).to_numpy().tolist())

    def key(self, settings: object, files: Iterable[Path], needs: Iterable[str]) -> str:
        """`needs` names the stamps of the stored things that the step reads."""
        sizes = [(str(it), (status := it.stat()).st_size, status.st_mtime_ns) for it in files]
        read = [(name, self.stamps.get(name)) for name in sorted(needs)]
        return hashlib.sha256(repr((__version__, settings, sizes, read)).encode()).hexdigest()

    def done(self, key: str) -> list[str] | None:
        """The names of the stamps of what the step made, if it is done."""
        if not (path := self._folder / key).exists():
            return None
        made = json.loads(path.read_bytes())
        holds = all(stamp and self.stamps.get(name) == stamp for name, stamp in made.items())
        return list(made) if holds else None

    def record(self, key: str, made: list[str]) -> None:
        self.stamps = self._read_stamps()
        with replacing(self._folder / key) as file:
            file.write(json.dumps({name: self.stamps.get(name) for name in made}).encode())
