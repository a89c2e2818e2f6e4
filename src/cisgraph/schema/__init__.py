"""Every label, key, property and relationship of the graph, declared once."""
