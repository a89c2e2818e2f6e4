"""Compiler settings, declared once."""

from collections.abc import Callable
from typing import cast

import numba


def compiled[**Parameters, Returned](
    function: Callable[Parameters, Returned],
) -> Callable[Parameters, Returned]:
    """Compile with numba: cached on disk, and free of the GIL so that threads share the cores."""
    return cast("Callable[Parameters, Returned]", numba.njit(cache=True, nogil=True)(function))


def vectorised[**Parameters, Returned](
    function: Callable[Parameters, Returned],
) -> Callable[Parameters, Returned]:
    """Like `compiled`, for loops that must be SIMD: sums may be reordered, and NaN is barred."""
    freedoms = {"reassoc", "contract", "nsz", "arcp", "nnan"}
    jit = numba.njit(cache=True, nogil=True, fastmath=freedoms, error_model="numpy")
    return cast("Callable[Parameters, Returned]", jit(function))
