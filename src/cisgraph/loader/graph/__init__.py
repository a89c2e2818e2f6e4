"""Checked tables, written to the graph."""
