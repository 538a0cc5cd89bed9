"""Opening a video or a folder of pictures as RGB frames."""

from pathlib import Path

from vidseg_cli.errors import InputError
from vidseg_cli.media import stills
from vidseg_cli.media.folders import FolderSource
from vidseg_cli.media.source import Source
from vidseg_cli.media.video import VideoSource


def open_frames(path: Path, threads: int = 1, allow_truncated: bool = False) -> Source:
    if holds_stills(path):
        return FolderSource(path, stills.SUFFIXES, stills.read_frame)
    return VideoSource(path, threads=threads, allow_truncated=allow_truncated)


def holds_stills(path: Path) -> bool:
    """Whether a path that must exist is a folder or one picture, rather than a video."""
    require(path)
    return path.is_dir() or (
        path.suffix.lower() in stills.SUFFIXES and path.suffix.lower() != ".gif"
    )


def require(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"{path}: is a pipe or a device; give a file or a folder")
