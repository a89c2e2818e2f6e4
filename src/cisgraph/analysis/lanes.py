"""A running sum of matrix rows that stays in vector registers, for use in compiled functions.

Left to itself numba keeps such a sum in memory, which takes two to three times as long. A
*block* here is a C-ordered float32 matrix with LANES columns. LLVM maps the vector type to
whatever the processor has.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

LANES = 32  # a block of 13,000 genes is then 1.7 MB, and stays in cache
CACHE_LINE = 64

_FLOAT = ir.FloatType()
_VECTOR = ir.VectorType(_FLOAT, LANES)


def zero_blocks(count: int, rows: int) -> NDArray[np.float32]:
    """Blocks whose rows start on cache lines; a row that straddles one costs an extra read."""
    size = count * rows * LANES
    buffer = np.zeros(size + CACHE_LINE, np.float32)
    start = -buffer.ctypes.data % CACHE_LINE // buffer.itemsize
    return buffer[start : start + size].reshape(count, rows, LANES)


def _primitive(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast("Callable[..., Any]", intrinsic(definition))


def _as_vector(builder: Any, pointer: Any) -> Any:
    return builder.bitcast(pointer, _VECTOR.as_pointer())


def _row_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    block = context.make_array(signature.args[1])(context, builder, values[1])
    row = context.cast(builder, values[2], signature.args[2], types.intp)
    return builder.gep(_as_vector(builder, block.data), [row])


@_primitive
def new_sum(_typing: Any) -> Any:
    """A sum of zero."""

    def generate(_context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        total = cgutils.alloca_once(builder, _VECTOR)
        builder.store(_VECTOR(None), total)
        return builder.bitcast(total, _FLOAT.as_pointer())

    return types.CPointer(types.float32)(), generate


@_primitive
def add_row(_typing: Any, total: Any, block: Any, row: Any, _scale: Any) -> Any:
    """total += scale * block[row]"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = _as_vector(builder, values[0])
        first = builder.insert_element(_VECTOR(None), values[3], ir.IntType(32)(0))
        scale = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        loaded = builder.load(_row_pointer(context, builder, signature, values), align=4)
        term = builder.fmul(scale, loaded, flags=["contract"])
        builder.store(builder.fadd(builder.load(pointer), term, flags=["contract"]), pointer)

    return types.void(total, block, row, types.float32), generate


@_primitive
def store_row(_typing: Any, total: Any, block: Any, row: Any) -> Any:
    """block[row] = total"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = builder.load(_as_vector(builder, values[0]))
        builder.store(vector, _row_pointer(context, builder, signature, values), align=4)

    return types.void(total, block, row), generate


@_primitive
def squared_length(_typing: Any, total: Any) -> Any:
    """total · total"""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        vector = builder.load(_as_vector(builder, values[0]))
        add_lanes = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(_FLOAT, [_FLOAT, _VECTOR]),
            f"llvm.vector.reduce.fadd.v{LANES}f32",
        )
        squares = builder.fmul(vector, vector)
        return builder.call(add_lanes, [_FLOAT(0), squares], fastmath=("reassoc",))

    return types.float32(total), generate


@_primitive
def prefetch(_typing: Any, array: Any, _index: Any) -> Any:
    """Start to bring array.flat[index] into the cache. An index past the end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        hint = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3]),
            "llvm.prefetch.p0",
        )
        for_reading, keep_close, as_data = 0, 3, 1
        builder.call(hint, [address, *map(cgutils.int32_t, (for_reading, keep_close, as_data))])

    return types.void(array, types.intp), generate
