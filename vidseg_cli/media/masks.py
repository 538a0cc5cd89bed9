"""Semantic masks: between class indices and the grey, palette or colour pictures that hold them."""

import logging
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from vidseg_cli.arrays import VOID, Array
from vidseg_cli.errors import InputError
from vidseg_cli.media import stills
from vidseg_cli.media.classes import ClassTable, is_numbering_of
from vidseg_cli.media.folders import FolderSource
from vidseg_cli.media.frames import holds_stills
from vidseg_cli.media.manifest import read_manifest
from vidseg_cli.media.settings import MaskStyle
from vidseg_cli.media.source import Source
from vidseg_cli.media.video import VideoSource, to_rgb

_UNKNOWN = -1
_MAX_UNKNOWN_SHARE = 0.01
_log = logging.getLogger(__name__)


def styled(labels: Array, table: ClassTable, style: MaskStyle) -> Array:
    """The pixels that stand for class indices in a style."""
    if style == "rgb":
        return np.frombuffer(table.palette, np.uint8).reshape(-1, 3).take(labels, axis=0)
    if style == "ids":
        void = (*table.void.values, VOID)[0]
        ids = [each.values[0] for each in table.classes] + [void] * (256 - len(table.classes))
        return np.array(ids, np.uint8 if max(ids) < 256 else np.uint16).take(labels)
    return labels


def open_masks(path: Path, table: ClassTable, threads: int = 1) -> tuple[Source, "MaskDecoder"]:
    """A source of class indices. Masks that vidseg made are read as their manifest says."""
    is_folder, manifest = holds_stills(path), read_manifest(path)
    if manifest and manifest.kind == "tubes":
        raise InputError(f"{path}: holds tubes, not classes")
    if manifest and manifest.classes and is_numbering_of(manifest.classes, table):
        decoder = MaskDecoder(path, table, by_index=True)
    elif manifest and manifest.classes:
        if manifest.classes.names != table.names:
            tables = f"'{manifest.classes.name}', which differ from those of '{table.name}'"
            raise InputError(f"{path}: holds the classes of {tables}")
        decoder = MaskDecoder(path, manifest.classes, by_index=manifest.style != "ids")
    else:
        decoder = MaskDecoder(path, table, by_index=False)
    if is_folder:
        return FolderSource(path, stills.SUFFIXES, decoder.read_still), decoder
    return VideoSource(
        path, decoder.read_frame, manifest.stems if manifest else None, threads
    ), decoder


def refuse_lossy(picture: Image.Image, path: Path) -> None:
    if picture.format == "JPEG":
        raise InputError(f"{path}: is a JPEG, which does not keep labels exactly")


def lossless_pixels(frame: av.VideoFrame, path: Path) -> Array:
    """The exact values of a frame of a label video."""
    if frame.format.name in ("gray", "gray16le"):
        return frame.to_ndarray()
    if frame.format.is_rgb or frame.format.has_palette:
        return to_rgb(frame)
    raise InputError(f"{path}: is {frame.format.name} video, which does not keep labels exactly")


class MaskDecoder:
    """Turns pictures into class indices. A few unknown values become void; many are an error."""

    def __init__(self, path: Path, table: ClassTable, by_index: bool) -> None:
        self.path, self.table = path, table
        self._strays: list[int] = []
        self._of_value = np.full(1 << 16, _UNKNOWN, np.int16)
        self._of_colour: dict[tuple[int, ...], int] = {}
        for label, codes in (*enumerate(table.classes), (VOID, table.void)):
            self._of_value[[label] if by_index else list(codes.values)] = label
            self._of_colour |= dict.fromkeys(codes.colours, label)

    def read_still(self, path: Path) -> Array:
        with stills.open_upright(path) as picture:
            if not self.table.soft_edges:
                refuse_lossy(picture, path)
            if picture.mode == "P":
                return self._settle(self._from_palette(picture), np.asarray(picture), path)
            if picture.mode in ("1", "LA"):
                return self.decode(np.asarray(picture.convert("L")), path)
            is_grey = picture.mode == "L" or picture.mode.startswith("I")
            return self.decode(np.asarray(picture if is_grey else picture.convert("RGB")), path)

    def read_frame(self, frame: av.VideoFrame) -> Array:
        lossy = self.table.soft_edges and not frame.format.name.startswith("gray")
        return self.decode(to_rgb(frame) if lossy else lossless_pixels(frame, self.path), self.path)

    def decode(self, pixels: Array, path: Path) -> Array:
        """Class indices from grey (height, width) or RGB (height, width, 3)."""
        if self.table.soft_edges:
            labels = _two_tone(pixels.max(axis=2) if pixels.ndim == 3 else pixels)
        else:
            labels = self._from_colours(pixels) if pixels.ndim == 3 else self._from_values(pixels)
        return self._settle(labels, pixels, path)

    def warn_of_strays(self) -> None:
        if self._strays:
            counts = f"{sum(self._strays)} pixels in {len(self._strays)} masks"
            _log.warning(f"{self.path}: {counts} are not in the class table, and count as void")

    def _from_values(self, values: Array) -> Array:
        if values.dtype == np.uint8:
            return cv2.LUT(values, self._of_value[:256])
        return self._of_value.take(values, mode="clip")

    def _from_colours(self, pixels: Array) -> Array:
        """By colour, unless it is a grey mask that was saved with three channels."""
        packed = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA).view(np.uint32).ravel()
        starts = np.flatnonzero(np.append(True, packed[1:] != packed[:-1]))
        distinct, colour_of_run = np.unique(packed[starts], return_inverse=True)
        colours = distinct.view(np.uint8).reshape(-1, 4)[:, :3]
        labels = self._look_up(colours)
        if (colours == colours[:, :1]).all():
            labels = min(labels, self._of_value[colours[:, 0]], key=lambda found: sum(found < 0))
        runs = np.diff(starts, append=len(packed))
        return np.repeat(labels[colour_of_run], runs).reshape(pixels.shape[:2])

    def _from_palette(self, picture: Image.Image) -> Array:
        """By index, unless the palette is of the table's colours: editors reorder palettes."""
        indices, palette = np.asarray(picture), bytes(picture.getpalette() or ())
        colours = np.frombuffer(palette, np.uint8).reshape(-1, 3)
        by_colour = self._look_up(colours)
        is_grey = (colours == colours[:, :1]).all()
        if palette == self.table.palette:
            known = np.r_[: len(self.table.classes), VOID]
            by_colour = np.where(np.isin(np.arange(256), known), np.arange(256), _UNKNOWN)
        elif self.table.soft_edges:
            return _two_tone(np.asarray(picture.convert("L")) if is_grey else indices)
        elif is_grey and len(colours) > 2 and (self._of_value[colours[:, 0]] >= 0).all():
            by_colour = self._of_value[colours[:, 0]]
        elif not self._are_ours(colours):
            return self._from_values(indices)
        return by_colour.take(indices, mode="clip")

    def _are_ours(self, colours: Array) -> bool:
        """Whether most of a palette is in the table. Black pads palettes, so it counts once."""
        distinct = np.unique(colours, axis=0)
        known, is_black = self._look_up(distinct) >= 0, ~distinct.any(axis=1)
        return bool(colours.any() and known.sum() > (~known & ~is_black).sum())

    def _look_up(self, colours: Array) -> Array:
        return np.array(
            [self._of_colour.get(tuple(c), _UNKNOWN) for c in colours.tolist()], np.int16
        )

    def _settle(self, labels: Array, pixels: Array, path: Path) -> Array:
        if strays := np.count_nonzero(labels < 0):
            if strays > _MAX_UNKNOWN_SHARE * labels.size:
                example = pixels[labels < 0][0].tolist()
                raise InputError(
                    f"{path}: {strays / labels.size:.0%} of the mask, such as {example}, is not in "
                    f"the class table '{self.table.name}'; give the right one with --classes"
                )
            self._strays.append(int(strays))
        return labels.astype(np.uint8)  # _UNKNOWN wraps to VOID.


def _two_tone(levels: Array) -> Array:
    """0 and 1, or dark and bright. Levels between are fine on edges, and unknown as flat areas."""
    if levels.max() > 255:
        levels = levels >> 8
    levels = levels.astype(np.uint8)
    if levels.max() < 128:
        return np.where(levels > 1, _UNKNOWN, levels.astype(np.int16))
    is_flat = cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0
    return np.where(
        is_flat & (levels > 31) & (levels < 224), _UNKNOWN, levels.astype(np.int16) >> 7
    )
