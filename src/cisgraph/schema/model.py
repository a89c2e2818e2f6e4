"""The terms in which the graph is declared. Constraints, checks and the schema page follow."""

import re
from dataclasses import dataclass

from cisgraph.errors import GraphError

FORMAT_VERSION = 1
OWNER = "cisgraph"
READY, LOADING, REMOVING = "ready", "loading", "removing"
# What a tissue can have. Each is written whole, and apart from the others.
NETWORK_PART, CIRCUIT_PART, LINKS_PART = PARTS = "network", "circuit", "links"
# Why a tissue has members.
CLUSTER, PUBLISHED, CUSTOM = "cluster", "published", "custom"


VALUE_TYPES: dict[str, type] = {
    "string": str,
    "integer": int,
    "float": float,
    "boolean": bool,
    "bytes": bytes,
    "list of strings": list,
}


@dataclass(frozen=True)
class Property:
    name: str
    type: str
    meaning: str


@dataclass(frozen=True)
class Node:
    """The first `key_size` properties are unique together. `indexed` ones are searched by."""

    label: str
    meaning: str
    properties: tuple[Property, ...]
    key_size: int = 1
    indexed: tuple[str, ...] = ()

    @property
    def keys(self) -> list[str]:
        return [item.name for item in self.properties[: self.key_size]]

    @property
    def indexes(self) -> list[str]:
        """The statements that create its constraint and its index."""
        return [
            f"CREATE {kind} {OWNER}_{self.label.lower()}_{'_'.join(keys)} IF NOT EXISTS "
            f"FOR (node:{self.label}) " + clause.format(", ".join(f"node.{key}" for key in keys))
            for kind, keys, clause in [
                ("CONSTRAINT", self.keys, "REQUIRE ({}) IS UNIQUE"),
                ("INDEX", self.indexed, "ON ({})"),
            ]
            if keys
        ]


@dataclass(frozen=True)
class Relationship:
    """A type that ends in an underscore is completed by a tissue's suffix."""

    type: str
    start: Node
    end: Node
    meaning: str
    properties: tuple[Property, ...]

    def of(self, suffix: str) -> str:
        """One tissue's type: the only text that is ever put into a statement, so it is checked."""
        if not re.fullmatch(r"[A-Z0-9_]+", suffix):
            raise GraphError(f"the stored tissue suffix {suffix!r} is not one that cisgraph makes")
        return self.type + suffix


def check_format(stored: object, holder: str) -> None:
    if not isinstance(stored, int) or stored > FORMAT_VERSION:
        raise GraphError(
            f"{holder} has format version {stored}, and this cisgraph knows versions up to "
            f"{FORMAT_VERSION}; upgrade to a newer cisgraph"
        )
