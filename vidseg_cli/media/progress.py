"""Unfinished work on disk, from which the next run of the same job goes on."""

import shutil
import zipfile
from pathlib import Path
from typing import Any, Self

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.errors import VidsegError


class Progress:
    """A folder of work, and its last checkpoint. Work for any other `recipe` is cleared away.

    The folder is kept if the run is interrupted after a checkpoint, but not if its input is bad.
    """

    def __init__(self, folder: Path, recipe: str) -> None:
        self.folder, self._file = folder, folder / f"{recipe}.npz"
        try:
            with np.load(self._file) as saved:
                self.saved: dict[str, Array] = dict(saved)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            self.saved = {}
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, VidsegError) or not self._file.exists():
            shutil.rmtree(self.folder, ignore_errors=True)

    def checkpoint(self, state: dict[str, Any]) -> None:
        np.savez(self.folder / "next.npz", **state)
        (self.folder / "next.npz").replace(self._file)

    def forget(self) -> None:
        """Call before the work is moved out."""
        self._file.unlink(missing_ok=True)
