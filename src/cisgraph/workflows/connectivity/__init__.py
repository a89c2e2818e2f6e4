"""Ranking tissues, on files and in the graph."""
