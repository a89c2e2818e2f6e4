"""Genes, networks and gene scores into the graph."""
