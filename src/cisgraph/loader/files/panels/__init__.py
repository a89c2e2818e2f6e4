"""Reference genotypes: PLINK 1, PLINK 2 and VCF."""
