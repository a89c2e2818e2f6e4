"""The graph read back, as DataFrames and scipy matrices."""
