"""Summary statistics in any known format."""
