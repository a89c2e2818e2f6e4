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
