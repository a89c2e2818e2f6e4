"""Summary statistics, panels and gene scores, on files and in the graph."""
