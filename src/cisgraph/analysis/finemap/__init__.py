"""Which variants of a locus are causal (RiVIERA, stage 2)."""
