"""Compiled kernels on disk.

Numba's own cache watches only a kernel's file and not its helpers', cannot be read where it cannot
be written, and keeps an index that two processes can leave inconsistent. Here each compiled
signature is one file, which is looked for in several folders and saved in the first that allows it.
"""

import contextlib
import functools
import logging
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
import xxhash
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from vidseg_cli import __version__

_PACKAGE = Path(__file__).parent
_OWN_IMPORT = re.compile(rb"^from (vidseg_cli[.\w]+) import", re.MULTILINE)
_log = logging.getLogger(__name__)


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._module, self._name = function.__module__, function.__name__

    def load_overload(self, signature: Any, context: Any) -> Any:
        stamp = _source_digest(self._module)
        for file in self._files(signature, context.codegen()):
            with contextlib.suppress(OSError):
                saved = file.read_bytes()
                if saved[:16] == _seal(stamp, saved[16:]):
                    return CompileResult._rebuild(context, *pickle.loads(saved[16:]))
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        code = dumps(result._reduce())
        for file in self._files(signature, result.codegen):
            partial = file.with_name(uuid.uuid4().hex)
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                partial.write_bytes(_seal(_source_digest(self._module), code) + code)
                partial.replace(file)
                return
            except OSError:
                with contextlib.suppress(OSError):
                    partial.unlink()

    def _files(self, signature: Any, codegen: Any) -> list[Path]:
        target = (
            signature,
            codegen.magic_tuple(),
            numba.__version__,
            numba.config.BOUNDSCHECK,
            sys.version,
        )
        name = f"{self._module}.{self._name}-{xxhash.xxh3_64_hexdigest(repr(target).encode())}"
        return [folder / name for folder in _folders()]


def _folders() -> list[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "vidseg", __version__)]
    with contextlib.suppress(RuntimeError):  # There is no home folder.
        if (personal := platformdirs.user_cache_path("vidseg", version=__version__)).is_absolute():
            return [_PACKAGE / "__pycache__", personal]
    return [_PACKAGE / "__pycache__"]


def _seal(source_digest: bytes, code: bytes) -> bytes:
    return xxhash.xxh3_128_digest(source_digest + code)


@functools.cache
def _source_digest(module: str) -> bytes:
    """Of a module's source, and that of all our modules that it draws on."""
    file = sys.modules[module].__file__
    source = Path(file).read_bytes() if file else b""
    imported = (_source_digest(name.decode()) for name in _OWN_IMPORT.findall(source))
    return xxhash.xxh3_128_digest(b"".join([source, *imported]))


@functools.cache
def _announce_compiling() -> None:
    _log.warning("compiling for this processor, which takes up to a minute the first time")
