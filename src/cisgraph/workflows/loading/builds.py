"""All that a graph places on the genome is on one build."""

from cisgraph.graph import Graph
from cisgraph.loader.files.builds import check_builds
from cisgraph.queries import catalogue


def check_stored_builds(
    graph: Graph, what: str, build: str | None, *, replacing: str = "", advice: str = ""
) -> None:
    """`replacing` is as `catalogue.builds` describes it."""
    for other, stored in graph.read(catalogue.builds).items():
        if other != replacing:
            check_builds(what, build, other, stored, advice)
