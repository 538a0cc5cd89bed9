"""The decorators through which every Numba function is compiled.

Kernels are serial and release the GIL, so ordinary threads run them side by side. They are built
without Numba's runtime: they cannot allocate, and passing arrays around costs no reference counts.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from vidseg_cli.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code for later runs."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a small function into the kernels that call it."""
    return cast(
        Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    )
