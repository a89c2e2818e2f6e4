"""The managed Neo4j: install, start and stop."""
