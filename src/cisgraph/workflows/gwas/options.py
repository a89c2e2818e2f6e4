"""What a user may state about a file of summary statistics."""

from collections.abc import Mapping
from typing import TypedDict

from cisgraph.loader.files.sources import PathLike


class Reading(TypedDict, total=False):
    build: str | None
    chain: PathLike | None
    columns: Mapping[str, str] | None
    p_scale: str | None
    n: float | None
    forward_strand: bool
