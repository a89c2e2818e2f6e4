"""A user's own statement."""

from collections.abc import Mapping
from typing import Any

from neo4j import SummaryCounters
from neo4j.graph import Entity, Path

from cisgraph.graph import Graph
from cisgraph.progress import log
from cisgraph.queries.statement import Columns


def run_cypher(
    graph: Graph, statement: str, parameters: Mapping[str, Any], *, write: bool
) -> Columns:
    def run() -> tuple[list[str], list[tuple[Any, ...]], SummaryCounters]:
        # A managed transaction would forbid CALL ... IN TRANSACTIONS, and might write twice.
        with graph.session(write=write) as session:
            result = session.run(statement, dict(parameters))
            records = [tuple(map(_plain, record)) for record in result]
            return list(result.keys()), records, result.consume().counters

    columns, records, counters = run() if write else graph.commits.between(run)
    if counters.contains_updates:
        changes = {name: n for name, n in vars(counters).items() if n and not name.startswith("_")}
        log.info(", ".join(f"{name.replace('_', ' ')}: {n:,}" for name, n in changes.items()))
    return {name: [it[place] for it in records] for place, name in enumerate(columns)}


def _plain(value: Any) -> Any:
    """Nodes and relationships become their properties, and a path the list of both in turn."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Entity | dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return _plain([value.start_node, *(part for step in steps for part in step)])
    return [_plain(item) for item in value] if isinstance(value, list) else value
