"""Summary statistics and reference panels: matching, quality, imputation and pruning."""
