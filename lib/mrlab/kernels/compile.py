"""How kernels are compiled, and the few machine operations that numba has no name for."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from mrlab.machine import cache_folder

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
SETTINGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first call, and keep the machine code on disk."""
    try:
        return numba.njit(cache=True, **SETTINGS)(function)
    except RuntimeError:  # neither the installation nor the home folder can be written
        numba.config.CACHE_DIR = str(cache_folder() / "kernels")
        return numba.njit(cache=True, **SETTINGS)(function)


def inline(function: Function) -> Function:
    """A part of other kernels. Keep it in their file: numba's cache notices changes to that file alone."""
    return numba.njit(forceinline=True, **SETTINGS)(function)


@intrinsic
def load8(_: Any, data: Any, position: Any) -> Any:
    """Eight bytes from any position of a byte array, as one little-endian number. All eight must be there."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.load(builder.bitcast(builder.gep(start, [arguments[1]]), ir.IntType(64).as_pointer()), align=1)

    return types.uint64(data, types.int64), generate


@intrinsic
def popcount(_: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])
