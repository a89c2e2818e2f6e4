"""The major histocompatibility complex, whose LD reaches over megabases."""

import pandas as pd

CHROMOSOME = "6"
# The Genome Reference Consortium's region, 1-based and inclusive.
BOUNDS = {
    "hg18": (28_585_776, 33_556_332),
    "hg19": (28_477_797, 33_448_354),
    "hg38": (28_510_120, 33_480_577),
}
# Holds the extended MHC, HIST1H2AA to KIFC1, in all three builds.
EXTENDED_START, EXTENDED_END = 25_000_000, 34_000_000


def in_extended_mhc(genes: pd.DataFrame) -> "pd.Series[bool]":
    overlaps = (genes["end"] > EXTENDED_START) & (genes["start"] < EXTENDED_END)
    return (genes["chromosome"] == CHROMOSOME) & overlaps
