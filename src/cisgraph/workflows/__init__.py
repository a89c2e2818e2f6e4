"""The steps behind each command, joined: file, graph, analysis and back."""
