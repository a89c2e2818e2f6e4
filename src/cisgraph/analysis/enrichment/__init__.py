"""Which annotations carry a trait, and its risk loci (RiVIERA, stage 1)."""
