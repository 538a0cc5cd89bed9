"""Single pictures."""

import contextlib
import io
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from vidseg_cli.arrays import Array
from vidseg_cli.errors import InputError, blaming
from vidseg_cli.limits import check_frame_size
from vidseg_cli.media.video import to_rgb

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".ppm", ".pgm", ".gif")
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "PPM", "GIF")

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # Our limit is lower.


@contextlib.contextmanager
def open_upright(path: Path) -> Iterator[Image.Image]:
    """A decoded picture, turned as a viewer would show it."""
    with _open(path) as picture:
        ImageOps.exif_transpose(picture, in_place=True)
        yield picture


def read_frame(path: Path) -> Array:
    """uint8 (height, width, 3), whatever the file's depth and channels."""
    with _open(path) as picture:
        if (picture.format, picture.mode) == ("PNG", "RGB") and "exif" not in picture.info:
            return _decode_png(path)
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith("I"):
            return np.dstack([(np.asarray(picture) >> 8).astype(np.uint8)] * 3)
        picture.info.pop("transparency", None)
        return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))


@contextlib.contextmanager
def _open(path: Path) -> Iterator[Image.Image]:
    damage = (
        ValueError,
        SyntaxError,
        EOFError,
        TypeError,
        Image.DecompressionBombError,
        av.FFmpegError,
    )
    with blaming(path, "cannot be read as a picture", *damage):
        try:
            picture = Image.open(path, formats=_FORMATS)
        except UnidentifiedImageError:
            raise InputError(f"{path}: is damaged, or not a picture") from None
        with picture:
            check_frame_size(path, *picture.size)
            yield picture


def _decode_png(path: Path) -> Array:
    """FFmpeg takes little over half of Pillow's time on photographs."""
    decoder = av.CodecContext.create("png", "r")
    decoder.thread_count, decoder.options = 1, {"err_detect": "crccheck+explode"}
    (frame,) = decoder.decode(av.Packet(path.read_bytes()))
    return np.ascontiguousarray(to_rgb(frame))


def encode_png(pixels: Array, palette: bytes | None = None) -> bytes:
    picture = Image.fromarray(pixels)
    if palette:
        picture.putpalette(palette)
    encoded = io.BytesIO()
    picture.save(encoded, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return encoded.getvalue()
