"""The folder of a graph's summary statistics and panels."""

import re
import secrets
import shutil
from collections.abc import Collection
from pathlib import Path

from cisgraph.errors import GraphError


class Shelf:
    """Each item is a folder, written whole before a node names it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, name: str) -> Path:
        if not re.fullmatch("[0-9a-f]+", name):
            raise GraphError(f"the stored name {name!r} is not one that cisgraph makes")
        return self._folder / name

    def new_folder(self) -> Path:
        (folder := self.path(secrets.token_hex(8))).mkdir(parents=True)
        return folder

    def keep_only(self, names: Collection[str]) -> None:
        for path in self._folder.glob("*"):
            if path.name not in names:
                shutil.rmtree(path, ignore_errors=True)
