"""How kernels are compiled, and the few machine operations that numba has no name for."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba.extending
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numpy.typing import NDArray

from mrlab.machine import cache_folder

Array = NDArray[Any]
Whole = int | np.integer[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
njit: Any = numba.njit  # its private settings, and what it does to a signature, have no types
intrinsic: Any = numba.extending.intrinsic
SETTINGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class QuickCache(FunctionCache):
    """numba's own cache first imports its whole compiler and SciPy, which takes longer than a small job."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(signature, context)
            # Two processes that compile at once can leave one's code under the other's signature.
            return found if found and found.signature.args == tuple(signature) else None


def kernel(function: Function, **settings: Any) -> Function:
    """Compile on first call, and keep the machine code on disk."""
    compiled = njit(**SETTINGS, **settings)(function)
    try:
        compiled._cache = QuickCache(function)
    except RuntimeError:  # neither the installation nor the home folder can be written
        numba.config.CACHE_DIR = str(cache_folder() / "kernels")  # type: ignore[attr-defined]
        compiled._cache = QuickCache(function)
    return compiled


def lean_kernel(function: Function) -> Function:
    """A kernel that makes no arrays, so that slices and calls need no atomic reference counts, which are slow."""
    return kernel(function, _nrt=False)


def inline(function: Function) -> Function:
    """A part of other kernels. Keep it in their file: numba's cache notices changes to that file alone."""
    return njit(forceinline=True, _nrt=False, no_cpython_wrapper=True, **SETTINGS)(function)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    """Of the element that the first two arguments name, as a pointer to `kind`."""
    start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(start, [arguments[1]]), kind.as_pointer())


@intrinsic
def load8(_: Any, data: Any, position: Any) -> Any:
    """Eight bytes from any position of a byte array, as one little-endian number. All eight must be there."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, ir.IntType(64)), align=1)

    return types.uint64(data, types.int64), generate


@intrinsic
def popcount(_: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@intrinsic
def prefetch(_: Any, values: Any, position: Any) -> Any:
    """Start loading an element into the cache. A position past the end is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, number = _address(context, builder, signature, arguments, ir.IntType(8)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), [address, *map(number, (0, 3, 1))]
        )

    return types.void(values, types.int64), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set; 64 if none is."""
    return types.uint64(types.uint64), lambda _c, builder, _s, arguments: builder.cttz(arguments[0], ir.IntType(1)(0))


@intrinsic
def highest_bit(_: Any, bits: Any) -> Any:
    """The place of the highest bit that is set. One must be."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.xor(builder.ctlz(arguments[0], ir.IntType(1)(1)), ir.IntType(64)(63))

    return types.uint64(types.uint64), generate


@intrinsic
def bytes_at_least(_: Any, data: Any, position: Any, least: Any) -> Any:
    """A bit for each of 64 bytes, set where it is at least `least`. All of them must be there."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64)
        loaded = builder.load(_address(context, builder, signature, arguments, vector), align=1)
        spread = builder.insert_element(vector(ir.Undefined), arguments[2], ir.IntType(32)(0))
        spread = builder.shuffle_vector(spread, spread, ir.VectorType(ir.IntType(32), 64)(None))
        return builder.bitcast(builder.icmp_unsigned(">=", loaded, spread), ir.IntType(64))

    return types.uint64(data, types.int64, types.uint8), generate
