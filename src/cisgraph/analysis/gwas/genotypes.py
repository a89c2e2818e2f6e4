"""Genotypes at two bits each, in PLINK's codes.

A row is a variant. 0 is two counted alleles, 1 is missing, 2 is one, and 3 is none. Rows are
padded with missing calls to whole words.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cisgraph.arrays import Indices

Packed = NDArray[np.uint64]
MISSING_CODE, MISSING_BYTE = 1, 0x55
LOW_BITS = np.uint64(0x5555_5555_5555_5555)
_SHIFTS = np.array([0, 2, 4, 6], np.uint8)
_CODES_OF_BYTE = np.arange(256, dtype=np.uint8)[:, None] >> _SHIFTS & 3
_DOSAGES_OF_BYTE = np.array([2, np.nan, 1, 0], np.float32)[_CODES_OF_BYTE]


def pack(dosages: NDArray[np.integer[Any]]) -> Packed:
    """From counts of the allele. A negative count is a missing call."""
    codes = np.array([3, 2, 0, MISSING_CODE], np.uint8)[dosages.clip(-1)]
    return _pack_codes(codes)


def _pack_codes(codes: NDArray[np.integer[Any]]) -> Packed:
    padded = np.pad(codes, [(0, 0), (0, -codes.shape[1] % 32)], constant_values=MISSING_CODE)
    fours = np.ascontiguousarray(padded).view("<u4")
    joined: NDArray[np.uint32] = fours | fours >> 6 | fours >> 12 | fours >> 18
    return joined.astype(np.uint8).view("<u8")


def from_bed(rows: NDArray[np.uint8], samples: int, chosen: Indices | None) -> Packed:
    """From rows of a .bed file, for all its samples or some."""
    if chosen is not None:
        return _pack_codes(rows[:, chosen // 4] >> _SHIFTS[chosen % 4] & 3)
    padded = np.pad(rows, [(0, 0), (0, -rows.shape[1] % 8)], constant_values=MISSING_BYTE)
    if used := 2 * (samples % 4):
        last = padded[:, samples // 4]
        last[:] = last & (1 << used) - 1 | MISSING_BYTE >> used << used
    return padded.view("<u8")


def to_bed(packed: Packed, samples: int) -> bytes:
    return packed.view(np.uint8)[:, : -(-samples // 4)].tobytes()


def counts(packed: Packed) -> tuple[Indices, Indices, Indices]:
    """The samples that have two, one and none of the counted allele."""
    low, high = packed & LOW_BITS, packed >> 1 & LOW_BITS
    two, one, none = (
        np.bitwise_count(bits).sum(axis=1, dtype=np.int64)
        for bits in (~(low | high) & LOW_BITS, high & ~low, high & low)
    )
    return two, one, none


def frequencies(packed: Packed) -> NDArray[np.float64]:
    """Of the counted allele, among the samples with a call."""
    two, one, none = counts(packed)
    return np.asarray((2 * two + one) / np.maximum(2 * (two + one + none), 1), np.float64)


def minor_frequencies(packed: Packed) -> NDArray[np.float64]:
    """0 where the genotypes do not vary, even if all are heterozygous."""
    two, one, none = counts(packed)
    called = two + one + none
    minor = (2 * np.minimum(two, none) + one) / np.maximum(2 * called, 1)
    return np.where(one < called, minor, 0.0)


def standardised(packed: Packed, samples: int) -> NDArray[np.float32]:
    """Rows centred and of unit length, so that their products are correlations.

    A missing call takes the variant's mean.
    """
    two, one, none = counts(packed)
    called = two + one + none
    mean = (2 * two + one) / np.maximum(called, 1)
    length = np.sqrt(np.maximum(4 * two + one - called * mean**2, 1e-9))
    dosages = _DOSAGES_OF_BYTE.take(packed.view(np.uint8), axis=0)
    dosages = dosages.reshape(len(packed), 32 * packed.shape[1])[:, :samples]
    rows: NDArray[np.float32] = dosages - mean.astype(np.float32)[:, None]
    rows *= (1 / length).astype(np.float32)[:, None]
    incomplete = np.flatnonzero(called < samples)
    rows[incomplete] = np.nan_to_num(rows[incomplete])
    return rows


def patterns(packed: Packed) -> tuple[Indices, Packed]:
    """Each row's number among the distinct rows, and those. Alleles may be swapped."""
    homozygous = ~(packed ^ packed >> 1) & LOW_BITS
    swap = (frequencies(packed) > 0.5).astype(np.uint64)[:, None]
    minor = np.ascontiguousarray(packed ^ homozygous * 3 * swap)
    rows = pa.FixedSizeBinaryArray.from_buffers(
        pa.binary(8 * packed.shape[1]), len(packed), [None, pa.py_buffer(minor)]
    )
    numbers = rows.dictionary_encode().indices.to_numpy()
    return numbers, minor[np.unique(numbers, return_index=True)[1]]
