"""Whether a database is cisgraph's to change."""

import uuid

from cisgraph.errors import GraphError
from cisgraph.graph import Graph, Transaction, change, column, row
from cisgraph.queries import catalogue
from cisgraph.schema.model import FORMAT_VERSION, OWNER, check_format
from cisgraph.schema.nodes import CIRCUIT_NODES, NODES


def graph_id(tx: Transaction) -> str | None:
    """The graph's id, or None in a database that cisgraph has not written to."""
    return identity_of(catalogue.marker(tx) or {})


def identity_of(marker: catalogue.Properties) -> str | None:
    if "format" not in marker:
        return None
    check_format(marker["format"], "the graph")
    return str(marker["id"])


def refuse_foreign_nodes(tx: Transaction, quick: bool = False) -> None:
    """`quick` passes over a circuit's many nodes, which are only ever found by their circuit."""
    labels = "|".join(node.label for node in NODES if not (quick and node in CIRCUIT_NODES))
    foreign = column(
        tx,
        f"MATCH (n:{labels}) WHERE n.made_by IS NULL OR n.made_by <> $owner "
        "RETURN labels(n) LIMIT 1",
        owner=OWNER,
    )
    if foreign:
        label = next(node.label for node in NODES if node.label in foreign[0])
        raise GraphError(
            f"the database holds :{label} nodes that cisgraph did not make, and cisgraph uses that "
            "label itself; give it a database of its own, or relabel those nodes"
        )


def claim(graph: Graph) -> str:
    """Create the constraints and indexes, and then the marker that says they are there."""

    def constrain(tx: Transaction) -> None:
        for node in NODES:
            for statement in node.indexes:
                change(tx, statement)

    graph.write(constrain, unread=True)
    graph.read(change, "CALL db.awaitIndexes()")
    (identity,) = graph.write(
        lambda tx: row(
            tx,
            """
            MERGE (marker:Cisgraph {name: 'graph'})
            ON CREATE SET marker.format = $format, marker.id = $id, marker.made_by = $owner
            SET marker.indexed = true
            RETURN marker.id
            """,
            format=FORMAT_VERSION,
            id=uuid.uuid4().hex,
            owner=OWNER,
        )
    )
    return str(identity)


def refuse_foreign_links(tx: Transaction, label: str, name: str, own_types: list[str]) -> None:
    """Deleting a node would take with it whatever another program has tied to it."""
    foreign = column(
        tx,
        f"MATCH (:{label} {{name: $name}})-[r]-() WHERE NOT type(r) IN $own "
        "RETURN DISTINCT type(r)",
        name=name,
        own=own_types,
    )
    if foreign:
        raise GraphError(
            f"{label.lower()} {name!r} has {foreign[0]} relationships that cisgraph did not make; "
            "delete those first"
        )
