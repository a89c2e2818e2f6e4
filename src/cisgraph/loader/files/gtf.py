"""Rows of a GTF or GFF3 file. It is streamed: GENCODE's is 1.5 GB."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cisgraph.errors import InputError
from cisgraph.loader.files.sources import Source


class Feature(NamedTuple):
    """`start` is 0-based."""

    chromosome: str
    start: int
    end: int
    strand: str
    attributes: dict[str, str]


def is_gtf(source: Source) -> bool:
    return bool(re.search(r"\.(gtf|gff3?)$", source.name, re.IGNORECASE))


def features(source: Source, *choices: tuple[str, ...]) -> Iterator[Feature]:
    """The rows of the first set of types that the file has."""
    for types in choices:
        found, marker = False, re.compile(f"\t({'|'.join(types)})\t")
        with source.text() as file:
            for number, line in enumerate(file, 1):
                if marker.search(line, 0, 200) and not line.startswith("#"):
                    found = True
                    yield _feature(line, f"{source.origin}, line {number}")
        if found:
            return
    wanted = " or ".join(types[0] for types in choices)
    raise InputError(f"{source.origin} has no tab-separated rows of type {wanted}")


def _feature(line: str, where: str) -> Feature:
    cells = line.rstrip().split("\t")
    if len(cells) < 9 or not (cells[3] + cells[4]).isdecimal() or "" in cells[3:5]:
        raise InputError(f"{where}: not the nine columns of a GTF row, with whole positions")
    if not 0 < int(cells[3]) <= int(cells[4]) <= 2**32:
        raise InputError(f"{where}: {cells[3]} to {cells[4]} is not a stretch of a chromosome")
    attributes = dict(re.findall(r'(\w+)[ =]"?([^";]*)', cells[8]))
    return Feature(cells[0], int(cells[3]) - 1, int(cells[4]), cells[6], attributes)
