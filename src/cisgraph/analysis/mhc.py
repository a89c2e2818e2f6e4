"""The major histocompatibility complex, whose LD reaches over megabases."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

CHROMOSOME = "6"
# The Genome Reference Consortium's region, 1-based and inclusive.
BOUNDS = {
    "hg18": (28_585_776, 33_556_332),
    "hg19": (28_477_797, 33_448_354),
    "hg38": (28_510_120, 33_480_577),
}
# Holds the extended MHC, HIST1H2AA to KIFC1, in all three builds.
EXTENDED_START, EXTENDED_END = 25_000_000, 34_000_000


def overlaps(regions: pd.DataFrame, start: int, end: int) -> pd.Series[bool]:
    touches = (regions["end"] > start) & (regions["start"] < end)
    return (regions["chromosome"] == CHROMOSOME) & touches


def in_extended_mhc(genes: pd.DataFrame) -> pd.Series[bool]:
    return overlaps(genes, EXTENDED_START, EXTENDED_END)


def holds(variants: pd.DataFrame, first: int, last: int) -> NDArray[np.bool_]:
    inside = (variants["chromosome"] == CHROMOSOME) & variants["position"].between(first, last)
    return inside.to_numpy()
