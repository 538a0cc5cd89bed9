"""Putting pictures together: titles, a legend, and contact sheets."""

import functools
import math
from collections.abc import Sequence
from importlib.metadata import distribution

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vidseg_cli.arrays import Array

Key = tuple[str, tuple[int, ...]]
"""A class's name and colour."""

_PAPER, _INK = (24, 24, 28), (235, 235, 235)
_MAX_LEGEND_ROWS = 4
_MAX_NAME = 18
_GAP = 4


class Lettering:
    """Strips of text for pictures of one width."""

    def __init__(self, width: int, panel_height: int, keys: Sequence[Key]) -> None:
        self._size = max(11, panel_height // 36)
        self._line, self._width = self._size * 3 // 2, width
        file = distribution("matplotlib").locate_file(
            "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"
        )
        self._font = ImageFont.truetype(str(file), self._size, layout_engine=ImageFont.Layout.BASIC)
        longest = max((self._font.getlength(_short(name)) for name, _ in keys), default=0)
        self._columns = max(1, width // (int(longest) + 2 * self._line))
        self._rows = min(math.ceil(len(keys) / self._columns), _MAX_LEGEND_ROWS)
        self.room = self._rows * self._columns
        """How many keys the legend holds."""
        self.legend = functools.lru_cache(maxsize=8)(self._legend)

    def titles(self, texts: Sequence[str]) -> Array:
        """Each over its share of the width."""
        strip, draw = self._strip(1)
        for number, text in enumerate(texts):
            left = number * self._width // len(texts)
            draw.rectangle((left - _GAP, 0, self._width, self._line), _PAPER)
            draw.text((left + _GAP, self._line / 2), " ".join(text.split()), _INK, self._font, "lm")
        return np.asarray(strip)

    def _legend(self, keys: tuple[Key, ...]) -> Array:
        strip, draw = self._strip(self._rows)
        for number, (name, colour) in enumerate(keys):
            row, column = divmod(number, self._columns)
            left, middle = _GAP + column * self._width // self._columns, (row + 0.5) * self._line
            half = self._size / 2
            draw.rectangle((left, middle - half, left + self._size, middle + half), colour, _INK)
            draw.text((left + self._line, middle), _short(name), _INK, self._font, "lm")
        return np.asarray(strip).reshape(-1, self._width, 3)

    def _strip(self, rows: int) -> tuple[Image.Image, ImageDraw.ImageDraw]:
        strip = Image.new("RGB", (self._width, rows * self._line), _PAPER)
        return strip, ImageDraw.Draw(strip)


def grid(tiles: Sequence[Array], columns: int) -> Array:
    """Tiles of one size, in rows."""
    spaced = [
        cv2.copyMakeBorder(tile, 0, 0, 0, _GAP, cv2.BORDER_CONSTANT, value=_PAPER) for tile in tiles
    ]
    spaced += [np.full_like(spaced[0], _PAPER)] * (-len(tiles) % columns)
    return np.vstack(
        [np.hstack(spaced[at : at + columns]) for at in range(0, len(spaced), columns)]
    )


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= _MAX_NAME else f"{name[: _MAX_NAME - 1]}…"
