"""CVAT's "Segmentation mask 1.1" archive."""

import os
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.media import stamps
from vidseg_cli.media.classes import ClassTable
from vidseg_cli.media.stills import encode_png

_BACKGROUND, _BLACK = "background", (0, 0, 0)


class CvatLabels:
    """A class table as CVAT needs it. Void becomes the background, which is black."""

    def __init__(self, table: ClassTable) -> None:
        self._colours: dict[str, tuple[int, ...]] = {_BACKGROUND: _BLACK}
        self._indices = np.zeros(256, np.uint8)
        taken = {each.colours[0] for each in table.classes}
        nearly_black = next((1, 1, blue) for blue in range(256) if (1, 1, blue) not in taken)
        for label, each in enumerate(table.classes):
            if each.name.lower() != _BACKGROUND:
                name = re.sub(
                    r"[:\r\n]|^#", "_", each.name
                )  # These have a meaning in the label map.
                while name in self._colours:
                    name += "_"
                self._indices[label] = len(self._colours)
                self._colours[name] = nearly_black if each.colours[0] == _BLACK else each.colours[0]

    def label_map(self) -> str:
        lines = (
            f"{name}:{','.join(map(str, colour))}::\n" for name, colour in self._colours.items()
        )
        return "".join(["# label:color_rgb:parts:actions\n", *lines])

    def pictures(self, labels: Array) -> tuple[bytes, bytes]:
        """The class mask, and the object mask, in which each class is one object."""
        indices = cv2.LUT(labels, self._indices)
        palette = bytes(level for colour in self._colours.values() for level in colour)
        return encode_png(indices, palette), encode_png(indices, _OBJECT_PALETTE)


def write_archive(
    path: Path, labels: CvatLabels, frames: Iterable[tuple[str, tuple[bytes, bytes]]]
) -> None:
    """From each frame's name and pictures. The archive's comment is left open for a stamp."""
    names = []
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("labelmap.txt", labels.label_map())
        for name, (classes, objects) in frames:
            archive.writestr(f"SegmentationClass/{name}.png", classes)
            archive.writestr(f"SegmentationObject/{name}.png", objects)
            names.append(f"{name}\n")
        archive.writestr("ImageSets/Segmentation/default.txt", "".join(names))
        archive.comment = bytes(stamps.LENGTH)
    os.truncate(path, path.stat().st_size - stamps.LENGTH)


# Pascal VOC's: an index's bits are dealt out to red, green and blue, from their highest bit down.
_OBJECT_PALETTE = bytes(
    sum((index >> (3 * place + channel) & 1) << (7 - place) for place in range(3))
    for index in range(256)
    for channel in range(3)
)
