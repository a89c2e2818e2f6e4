"""Named queries: from the names that users type to a statement, its answer and its graph."""
