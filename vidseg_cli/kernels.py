"""The decorators through which every Numba function is compiled.

Kernels are serial and release the GIL, so ordinary threads run them side by side. They are built
without Numba's runtime: they cannot allocate, and passing arrays around costs no reference counts.
"""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code for later runs."""
    compiled = numba.njit(**_OPTIONS)(function)
    shared_folder = numba.config.CACHE_DIR
    root = Path(shared_folder or platformdirs.user_cache_dir(), "vidseg")
    numba.config.CACHE_DIR = str(root / _source_digest(Path(inspect.getfile(function)).parent))
    with contextlib.suppress(RuntimeError):  # Nowhere to write: compile on every run.
        compiled.enable_caching()
    numba.config.CACHE_DIR = shared_folder
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a small function into the kernels that call it."""
    return cast(
        Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    )


@functools.cache
def _source_digest(package: Path) -> str:
    """Numba watches only a kernel's own file, but its helpers may be anywhere in its package."""
    here = Path(__file__)
    files = [here, here.with_name("lanes.py"), here.with_name("arrays.py"), *package.glob("*.py")]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:16]
