"""Users' names as the stems of files."""

import re
from collections.abc import Iterable


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """Safe on every system, and distinct even where letter case does not count."""
    stems: dict[str, str] = {}
    taken = set()
    for name in names:
        plain = re.sub(r"[^\w.+-]+", "_", name).strip("._-")
        stem = plain.encode()[:200].decode(errors="ignore") or "unnamed"
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        stems[name] = stem
    return stems
