"""The statistics, on arrays and tables."""
