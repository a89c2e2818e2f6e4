"""Whether the graph is what the schema declares. What users have added is not judged."""

from collections.abc import Iterable, Iterator

from cisgraph.graph import Transaction, column, row, rows
from cisgraph.queries import catalogue
from cisgraph.queries.networks import types_in_use
from cisgraph.schema.model import OWNER, READY, Property
from cisgraph.schema.nodes import NODES
from cisgraph.schema.relationships import NETWORK_RELATIONSHIPS, declared_kinds

_CYPHER_TYPES = {
    "string": "STRING",
    "integer": "INTEGER",
    "float": "FLOAT",
    "boolean": "BOOLEAN",
    "bytes": "ANY",
    "list of strings": "LIST<STRING>",
}


def _typed(properties: Iterable[Property], required: Iterable[str]) -> list[str]:
    return [
        *(f"it.{item.name} IS :: {_CYPHER_TYPES[item.type]}" for item in properties),
        *(f"it.{name} IS NOT NULL" for name in required),
    ]


def node_faults(tx: Transaction) -> Iterator[str]:
    in_use = column(tx, "CALL db.labels()")
    for node in (node for node in NODES if node.label in in_use):
        right = " AND ".join([*_typed(node.properties, node.keys), "it.made_by = $owner"])
        statement = f"MATCH (it:{node.label}) WHERE NOT coalesce({right}, false) RETURN count(it)"
        if count := row(tx, statement, owner=OWNER)[0]:
            yield f"{count:,} {node.label} node(s) lack a key, or have a value of the wrong type"


def relationship_faults(tx: Transaction) -> Iterator[str]:
    networks = {it.get("relationship_type") for it in catalogue.tissue_nodes(tx).values()}
    for name in sorted(types_in_use(tx)):
        if not (name.isidentifier() and (kinds := declared_kinds(name))):
            continue
        options = []
        for kind in kinds:
            weight = [it.name for it in kind.properties if kind.type.endswith("_")]
            tests = [
                f"a:{kind.start.label} AND b:{kind.end.label}",
                *_typed(kind.properties, weight),
            ]
            options.append(" AND ".join(tests))
        is_stray = kinds[0] in NETWORK_RELATIONSHIPS and name not in networks
        statement = f"""
            MATCH (a)-[it:{name}]->(b) WHERE NOT ({"false" if is_stray else " OR ".join(options)})
            WITH a, b WHERE a.made_by = $owner AND b.made_by = $owner RETURN count(*)
        """
        if count := row(tx, statement, owner=OWNER)[0]:
            fault = "belong to no tissue" if is_stray else "have the wrong ends or values"
            yield f"{count:,} {name} relationship(s) {fault}"


def count_faults(tx: Transaction) -> Iterator[str]:
    """Tissues and traits that do not have the edges or scores that were written for them."""
    for name, tissue in catalogue.tissue_nodes(tx).items():
        if tissue["state"] != READY:
            yield f"tissue {name!r} is still {tissue['state']}"
        elif (edge := tissue.get("relationship_type", "")).isidentifier():
            (count,) = row(tx, f"MATCH ()-[r:{edge}]->(:Gene) RETURN count(r)")
            if count != tissue["edges"]:
                yield f"tissue {name!r} has {count:,} edges in place of {tissue['edges']:,}"
    statement = """
        MATCH (t:Trait) WITH t, COUNT { ()-[:SCORED_FOR]->(t) } AS count WHERE count <> t.genes
        RETURN t.name AS name, count, t.genes AS genes
    """
    for it in rows(tx, statement):
        yield f"trait {it['name']!r} has {it['count']:,} gene scores in place of {it['genes']:,}"


def index_faults(tx: Transaction) -> Iterator[str]:
    online = column(tx, "SHOW INDEXES YIELD name, state WHERE state = 'ONLINE' RETURN name")
    for node in NODES:
        for statement in node.indexes:
            if (name := statement.split()[2]) not in online:
                yield f"the index {name} is missing or has failed"


def runs_with_tables(tx: Transaction) -> list[str]:
    """The runs of current results, whose tables the home must have."""
    statement = """
        MATCH (t:Trait)
        UNWIND [t.enrichment_run, t.loci_run, t.finemap_run] + [(t)-[r:CONNECTED_IN]->() | r.run]
            AS run
        WITH DISTINCT run WHERE run IS NOT NULL RETURN run
    """
    return column(tx, statement)
