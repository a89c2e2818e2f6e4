"""Annotations, enrichment, loci and what follows from them, on files and in the graph."""
