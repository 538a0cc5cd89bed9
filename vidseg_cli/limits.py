"""The largest inputs that are accepted. Anything larger is refused before memory is set aside."""

from pathlib import Path

from vidseg_cli.errors import InputError

MAX_PIXELS = 8192 * 4352
MAX_CLASSES = 255
MAX_TEXT_BYTES = 1 << 20
MAX_MODEL_BYTES = 1 << 30


def check_frame_size(path: Path | str, width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > 16384:
        limit = f"{MAX_PIXELS:,} pixels, or 16,384 on a side"
        raise InputError(f"{path}: a frame of {width}x{height} is past the limit of {limit}")
