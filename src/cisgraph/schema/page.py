"""The schema's reference page."""

from collections.abc import Iterable

from cisgraph.schema.model import FORMAT_VERSION, Property, Relationship
from cisgraph.schema.nodes import MADE_BY, NODES
from cisgraph.schema.relationships import RELATIONSHIPS


def _pattern(relationship: Relationship) -> str:
    name = relationship.type + ("<TISSUE>" if relationship.type.endswith("_") else "")
    return f"(:{relationship.start.label})-[:{name}]->(:{relationship.end.label})"


def _section(title: str, meaning: str, properties: Iterable[Property]) -> list[str]:
    rows = [f"| `{item.name}` | {item.type} | {item.meaning} |" for item in properties]
    table = ["| Property | Type | Meaning |", "|---|---|---|", *rows, ""] if rows else []
    return [f"### {title}", "", meaning, "", *table]


def schema_page() -> str:
    lines = ["# Schema", "", f"Format version {FORMAT_VERSION}.", "", "```"]
    lines += [*map(_pattern, RELATIONSHIPS), "```", ""]
    lines += ["`<TISSUE>` is the Tissue node's `suffix`.", ""]
    lines += [f"`{MADE_BY.name}` is {MADE_BY.meaning}.", "", "## Nodes", ""]
    for node in NODES:
        key = f" Key: `{'`, `'.join(node.keys)}`." if node.keys else ""
        key += f" Indexed: `{'`, `'.join(node.indexed)}`." if node.indexed else ""
        lines += _section(node.label, node.meaning + key, node.properties)
    lines += ["## Relationships", ""]
    for edge in RELATIONSHIPS:
        lines += _section(f"`{_pattern(edge)}`", edge.meaning, edge.properties)
    return "\n".join(lines)
