"""Two of SciPy's LAPACK routines, called so that threads share the cores.

The wrappers of NumPy and SciPy hold the GIL during these calls; ctypes releases it.
"""

import ctypes
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cython_lapack
from threadpoolctl import ThreadpoolController

from cisgraph.arrays import Singles

_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _routine(name: str, count: int) -> Callable[..., int]:
    """A function of the routine's arguments but the last, `info`, which it returns."""
    capsule = vars(cython_lapack)["__pyx_capi__"][name]
    function = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * count)(
        _address_of(capsule, _name_of(capsule))
    )

    def pointer(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return value.ctypes.data
        return value if isinstance(value, bytes) else ctypes.byref(ctypes.c_int(value))

    def call(*arguments: Any) -> int:
        info = ctypes.c_int()
        function(*map(pointer, arguments), ctypes.byref(info))
        return info.value

    return call


_ssyev, _spstrf = _routine("ssyev", 9), _routine("spstrf", 9)


def eigenvalues(symmetric: Singles) -> Singles:
    """In rising order. The matrix is overwritten."""
    size, matrix = len(symmetric), np.ascontiguousarray(symmetric, np.float32)
    values, work = np.empty(size, np.float32), np.empty(66 * size, np.float32)
    if _ssyev(b"N", b"L", size, matrix, size, values, work, len(work)):
        raise np.linalg.LinAlgError("the eigenvalues did not converge")
    return values


def square_root(symmetric: Singles) -> tuple[Singles, NDArray[np.intp]]:
    """A lower triangle F with as few columns as the rank, and each row's place in it.

    F[places] times its transpose is the matrix, which is overwritten.
    """
    size, matrix = len(symmetric), np.ascontiguousarray(symmetric, np.float32)
    pivots, rank = np.empty(size, np.intc), np.empty(1, np.intc)
    tolerance, work = np.array([1e-5], np.float32), np.empty(2 * size, np.float32)
    _spstrf(b"U", size, matrix, size, pivots, rank, tolerance, work)  # Fortran's upper is our lower
    return np.tril(matrix[:, : rank[0]]), np.argsort(pivots)


# Finding the libraries takes longer than mapping a small locus, so it is done once.
_LIBRARIES = ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """For work that spreads itself over the cores."""
    return cast("AbstractContextManager[object]", _LIBRARIES.limit(limits=1))
