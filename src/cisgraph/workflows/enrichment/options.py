"""What a user may state about files of annotations, and about a test of genes."""

from typing import TypedDict

from cisgraph.loader.files.sources import PathLike, Paths


class AnnotationFiles(TypedDict, total=False):
    baseline: Paths
    groups: PathLike | None
    group: str | None
    by: str | None
    one_based: bool
    chain: PathLike | None


class GeneTests(TypedDict, total=False):
    sets: Paths
    constraint: PathLike | None
    background: PathLike | None
    pleiotropic: bool
    min_size: int
    max_size: int
    seed: int
