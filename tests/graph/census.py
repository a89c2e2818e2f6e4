"""What a graph holds, in a form that can be compared."""


def census(kb):
    """Nodes by their labels, and relationships by type with the sum of their values."""
    nodes = kb.cypher("MATCH (n:!Run) RETURN labels(n) AS labels, count(*)")
    edges = kb.cypher(
        """
        MATCH ()-[r]->()
        RETURN type(r), count(*), round(sum(coalesce(r.weight, r.confidence, r.activity, 0)), 5)
        """
    )
    return {":".join(sorted(labels)): count for labels, count in nodes.to_numpy()} | {
        name: tuple(totals) for name, *totals in edges.to_numpy()
    }


def everything(kb):
    """Every node and relationship with its values, but for the ids that are drawn at random."""

    def plain(values):
        random = ("run", "circuit", "circuit_checksum", "started", "names")
        return sorted((name, it) for name, it in values.items() if name not in random)

    name = "coalesce({0}.symbol, {0}.name, {0}.id)".format
    nodes = kb.cypher("MATCH (n:!Run&!Cisgraph&!Circuit) RETURN labels(n), n")
    edges = kb.cypher(f"MATCH (a)-[r]->(b) RETURN {name('a')}, type(r), {name('b')}, r")
    indexes = kb.cypher("SHOW INDEXES YIELD type, labelsOrTypes, properties, state")
    return (
        sorted(repr((sorted(labels), plain(values))) for labels, values in nodes.to_numpy()),
        sorted(repr((*ends, plain(values))) for *ends, values in edges.to_numpy()),
        sorted(map(repr, indexes.to_numpy().tolist())),
    )
