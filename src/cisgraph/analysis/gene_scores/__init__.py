"""Gene and pathway p-values from summary statistics (Lamparter et al. 2016)."""
