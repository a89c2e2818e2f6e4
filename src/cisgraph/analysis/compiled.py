"""Compiler settings, declared once."""

from collections.abc import Callable
from typing import cast

import numba


def compiled[**Parameters, Returned](
    function: Callable[Parameters, Returned],
) -> Callable[Parameters, Returned]:
    """Compile with numba: cached on disk, and free of the GIL so that threads share the cores."""
    return cast("Callable[Parameters, Returned]", numba.njit(cache=True, nogil=True)(function))
