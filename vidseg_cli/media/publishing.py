"""Outputs appear whole or not at all, and never in place of a person's own files."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from vidseg_cli.errors import InputError, UsageError, blaming
from vidseg_cli.media.manifest import (
    FILE_NAME,
    PACKETS,
    Manifest,
    file_checksum,
    packet_checksum,
    read_manifest,
)

_PROGRESS = "progress"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}

Objection = Callable[[Path], str | None]
"""Says why an existing path must not be replaced, if there is a reason."""


def objection_to_replacing(path: Path) -> str | None:
    """None for an empty folder, and for a folder or video just as vidseg wrote it."""
    try:
        manifest = read_manifest(path)
        if path.is_dir() and all(file.name in _LITTER for file in path.iterdir()):
            return None
        if manifest is None:
            return "exists, and vidseg did not make it"
        if not path.is_dir():
            return (
                None if packet_checksum(path) == manifest.checksums.get(PACKETS) else "was edited"
            )
        for name, file in _files_under(path):
            if name not in manifest.checksums:
                return f"holds {name}, which vidseg did not make"
            if file_checksum(file) != manifest.checksums[name]:
                return f"holds {name}, which was edited"
    except InputError:
        return "exists, and is not an intact vidseg output"
    return None


def is_complete(path: Path, wanted: Manifest) -> bool:
    """Whether `path` is an output made as `wanted` says, with no frame missing."""
    try:
        found = read_manifest(path)
        if found is None or found.recipe() != wanted.recipe():
            return False
        if path.is_dir():
            return all((path / name).is_file() for name in found.checksums)
        return packet_checksum(path) == found.checksums.get(PACKETS)
    except InputError:
        return False


def progress_folder(staged: Path) -> Path:
    """Where to keep what a later run can resume from. It outlives only a run that fails."""
    return staged.with_name(_PROGRESS)


def seal_folder(folder: Path, manifest: Manifest) -> None:
    """Write the manifest of a finished folder, with a checksum of every file in it."""
    checksums = {name: file_checksum(file) for name, file in _files_under(folder)}
    sealed = manifest.model_copy(update={"checksums": checksums})
    (folder / FILE_NAME).write_text(sealed.to_json(), "ascii")


@contextlib.contextmanager
def publishing(
    out: Path,
    inputs: Iterable[Path],
    overwrite: bool,
    objection: Objection = objection_to_replacing,
) -> Iterator[Path]:
    """Yields a path at which to build a file or folder, which becomes `out` if all goes well."""
    with blaming(out, "cannot be written"):
        target = out.resolve()
        _check_place(out, target, inputs)
        with _workshop(out, target) as workshop:
            new, old = workshop / "new", workshop / "old"
            if old.exists() and not target.exists():  # A run was killed in the middle of the swap.
                old.rename(target)
            _remove(old)
            _remove(new)
            _check_replaceable(out, target, overwrite, objection)
            yield new
            _check_replaceable(out, target, overwrite, objection)  # It may have been edited since.
            try:
                if target.is_dir() or (target.exists() and new.is_dir()):
                    target.rename(old)
                new.replace(target)
            finally:
                if old.exists() and not target.exists():
                    old.rename(target)
            _remove(workshop / _PROGRESS)


def check_output(out: Path, inputs: Iterable[Path], overwrite: bool, objection: Objection) -> None:
    """Raise now what `publishing` would raise later."""
    with blaming(out, "cannot be written"):
        _check_place(out, out.resolve(), inputs)
        _check_replaceable(out, out.resolve(), overwrite, objection)


def _check_place(out: Path, target: Path, inputs: Iterable[Path]) -> None:
    for path in inputs:
        places = (path.resolve(), path.parent.resolve() / path.name)  # A link, and where it leads.
        if any(place.is_relative_to(target) for place in places):
            raise UsageError(f"{out}: is or contains the input {path}")
    if Path.cwd().is_relative_to(target) or os.path.ismount(target):
        raise UsageError(f"{out}: cannot be replaced while in use; name a folder inside it")
    if target.exists() and not (target.is_dir() or target.is_file()):
        raise UsageError(f"{out}: is a pipe or a device; name a file or a folder")


def _check_replaceable(out: Path, target: Path, overwrite: bool, objection: Objection) -> None:
    if not target.exists():
        return
    if not overwrite:
        if reason := objection(target):
            raise InputError(f"{out}: {reason}; name another output, or give --overwrite")
    elif (
        target.is_dir()
        and not (target / FILE_NAME).exists()
        and any(map(Path.is_dir, target.iterdir()))
    ):
        raise InputError(
            f"{out}: holds folders that vidseg did not make, so not even --overwrite replaces it"
        )


@contextlib.contextmanager
def _workshop(out: Path, target: Path) -> Iterator[Path]:
    """A hidden folder beside the target, for one run at a time."""
    new_parents = [parent for parent in target.parents if not parent.exists()]
    workshop = target.with_name(f".{target.name}.vidseg")
    lock_file = target.with_name(f".{target.name}.vidseg-lock")
    try:
        with FileLock(lock_file, timeout=0):
            try:
                workshop.mkdir(exist_ok=True)
                yield workshop
            finally:
                _remove(workshop / "new" if (workshop / _PROGRESS).exists() else workshop)
                with contextlib.suppress(OSError):  # Windows removes it on release instead.
                    lock_file.unlink()
    except Timeout:
        raise InputError(f"{out}: another vidseg is writing it") from None
    finally:
        for parent in new_parents:
            with contextlib.suppress(OSError):
                parent.rmdir()


def _files_under(folder: Path) -> Iterator[tuple[str, Path]]:
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder).as_posix()
        if (
            name != FILE_NAME
            and file.name not in _LITTER
            and (file.is_symlink() or not file.is_dir())
        ):
            yield name, file


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
