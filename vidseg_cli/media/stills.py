"""Single pictures."""

import contextlib
import io
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from vidseg_cli.arrays import Array
from vidseg_cli.errors import InputError, blaming
from vidseg_cli.limits import check_frame_size

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".ppm", ".pgm", ".gif")
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "PPM", "GIF")

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # Our limit is lower.


@contextlib.contextmanager
def open_upright(path: Path) -> Iterator[Image.Image]:
    """A decoded picture, turned as a viewer would show it."""
    damage = (ValueError, SyntaxError, EOFError, TypeError, Image.DecompressionBombError)
    with blaming(path, "cannot be read as a picture", *damage):
        try:
            picture = Image.open(path, formats=_FORMATS)
        except UnidentifiedImageError:
            raise InputError(f"{path}: is damaged, or not a picture") from None
        with picture:
            check_frame_size(path, *picture.size)
            ImageOps.exif_transpose(picture, in_place=True)
            yield picture


def read_frame(path: Path) -> Array:
    """uint8 (height, width, 3), whatever the file's depth and channels."""
    with open_upright(path) as picture:
        if picture.mode.startswith("I"):
            return np.dstack([(np.asarray(picture) >> 8).astype(np.uint8)] * 3)
        picture.info.pop("transparency", None)
        return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))


def encode_png(pixels: Array, palette: bytes | None = None) -> bytes:
    picture = Image.fromarray(pixels)
    if palette:
        picture.putpalette(palette)
    encoded = io.BytesIO()
    picture.save(encoded, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return encoded.getvalue()
