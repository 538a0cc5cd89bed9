"""Failures that a user can put right. Each is shown as one line, with no traceback."""

import contextlib
from collections.abc import Iterator
from pathlib import Path


class VidsegError(Exception):
    status = 1


class InputError(VidsegError):
    """A file is missing, damaged or not what it should be, or cannot be written."""


class UsageError(VidsegError):
    """The options or settings are wrong, whatever the inputs hold."""

    status = 2


def explain(error: Exception) -> str:
    """Any failure as one line."""
    if isinstance(error, VidsegError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"internal fault, which -v shows in full: {error!r}"


@contextlib.contextmanager
def blaming(path: Path | str, failure: str, *kinds: type[Exception]) -> Iterator[None]:
    """Turn a library's exceptions into an `InputError` that names the file and the cause."""
    expected: tuple[type[Exception], ...] = (OSError, *kinds)
    try:
        yield
    except expected as error:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError(f"{path}: {failure}: {' '.join(cause.split())}") from error
