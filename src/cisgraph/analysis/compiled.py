"""Compiler settings, declared once."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


def compiled(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Compile with numba: cached on disk, and free of the GIL so that threads share the cores."""
    return cast("Callable[Parameters, Returned]", numba.njit(cache=True, nogil=True)(function))
