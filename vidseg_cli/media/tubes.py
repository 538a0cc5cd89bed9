"""Tube masks, whose colours are ids (R + 256 G + 65536 B), and the table beside them."""

import os
import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.errors import InputError
from vidseg_cli.media import stills
from vidseg_cli.media.folders import FolderSource
from vidseg_cli.media.frames import holds_stills
from vidseg_cli.media.manifest import file_checksum, read_manifest
from vidseg_cli.media.masks import lossless_pixels, refuse_lossy
from vidseg_cli.media.source import Source
from vidseg_cli.media.video import VideoSource

TABLE_NAME = "tubes.csv"
MAX_TUBES = (1 << 24) - 1
_SPREAD = 0x9E3779
"""Odd, so that multiplying by it permutes the 24-bit numbers."""


def tube_ids(tubes: Array, origin: str) -> Array:
    """The id of each tube number. No id is 0, and consecutive tubes get unlike colours."""
    if tubes.max(initial=0) >= MAX_TUBES:
        advice = "split the video with --start and --end, or raise crf.tube_size"
        raise InputError(f"{origin}: has run out of the {MAX_TUBES:,} tube ids; {advice}")
    return ((tubes.astype(np.int64) + 1) * _SPREAD & MAX_TUBES).astype("<u4")


def ids_as_colours(ids: Array) -> Array:
    return cv2.cvtColor(ids.view(np.uint8).reshape(*ids.shape, 4), cv2.COLOR_RGBA2RGB)


def pixels_as_ids(pixels: Array) -> Array:
    """int32 (height, width), from colours or from grey values."""
    if pixels.ndim == 2:
        return pixels.astype(np.int32)
    ids: Array = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA).view("<i4")[..., 0] & MAX_TUBES
    return ids


def open_ids(path: Path, threads: int = 1) -> Source:
    """Masks of any tool, as plain numbers: grey values, palette indices, or colours as ids."""
    if holds_stills(path):
        return FolderSource(path, stills.SUFFIXES, _read_ids)
    manifest = read_manifest(path)
    convert = partial(lossless_pixels, path=path)
    stems = manifest.stems if manifest else None
    return VideoSource(path, lambda frame: pixels_as_ids(convert(frame)), stems, threads)


def table_beside(video: Path) -> Path:
    return video.with_suffix(f".{TABLE_NAME}")


def objection_to_replacing_table(path: Path, video: Path) -> str | None:
    """A table is vidseg's own if its video's manifest has its checksum."""
    manifest = read_manifest(video)
    if manifest and path.is_file() and manifest.checksums.get(TABLE_NAME) == file_checksum(path):
        return None
    return f"exists, and is not the table of {video} as vidseg wrote it"


class TableFile:
    """A CSV of integers that grows row by row, and can be cut back to an earlier length."""

    def __init__(self, path: Path, columns: Iterable[str], length: int) -> None:
        self.path = path
        if length:
            os.truncate(path, length)
        else:
            path.write_text(",".join(columns) + "\n")

    @property
    def length(self) -> int:
        return self.path.stat().st_size

    def append(self, rows: Array) -> None:
        if len(rows):
            line = ",".join(["%d"] * rows.shape[1]) + "\n"
            with self.path.open("a") as file:
                file.write(line * len(rows) % tuple(rows.ravel().tolist()))

    def move(self, destination: Path) -> None:
        shutil.move(self.path, destination)


def _read_ids(path: Path) -> Array:
    with stills.open_upright(path) as picture:
        refuse_lossy(picture, path)
        is_plain = picture.mode in ("1", "L", "P") or picture.mode.startswith("I")
        return pixels_as_ids(np.asarray(picture if is_plain else picture.convert("RGB")))
