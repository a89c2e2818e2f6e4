"""The managed Neo4j: install, start, stop, import and back up."""
