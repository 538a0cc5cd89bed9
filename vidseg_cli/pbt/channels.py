"""Colour, texture and position of a frame, as byte images with one value for each cell.

Stored models refer to these channels by number: changing one needs a new model format version.
"""

import cv2
import numpy as np

from vidseg_cli.arrays import Array, round_up
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.lanes import Lanes, higher, load, store
from vidseg_cli.motion.flow import shrink
from vidseg_cli.pbt.regional import regional_means

CELL = 4
"""The side of a cell in pixels, which is the stride of the classifier."""

MIDDLE = 128
FLAT, POSITION, COLOUR, TEXTURE = range(1), range(1, 4), range(4, 16), range(16, 55)
REGIONAL = range(55, 71)
CHANNELS = REGIONAL.stop
GUIDES = [4, 9, 10]
"""The channels whose edges bound a regional mean."""
_AVERAGED = [1, 3, 5, 6, 9, 10, 11, 12, 16, 17, 20, 23, 24, 29, 30, 33]

_ORIENTATIONS = 6
_COSINES = np.cos(np.arange(_ORIENTATIONS) * np.pi / _ORIENTATIONS).astype(np.float32)
_SINES = np.sin(np.arange(_ORIENTATIONS) * np.pi / _ORIENTATIONS).astype(np.float32)
_RESPONSES = 13
_RUN = 16
_LOGARITHM = (np.log1p(np.arange(256) / 12) * 255 / np.log1p(255 / 12)).astype(np.float32)


def working_frame(frame: Array, side: int) -> Array:
    """The frame with its shorter side at `side` pixels, and both sides in whole cells."""
    return shrink(frame, working_size(frame.shape, side)[::-1])


def working_size(shape: tuple[int, ...], side: int) -> tuple[int, int]:
    """Width and height. A very long frame is scaled less, to bound the work."""
    scale = min(side / min(shape[:2]), 4 * side / max(shape[:2]))
    height, width = (CELL * max(1, round(length * scale / CELL)) for length in shape[:2])
    return width, height


def frame_channels(frame: Array, side: int) -> Array:
    """Describe an RGB frame, scaled to `side`, as uint8 (CHANNELS, rows, columns)."""
    frame = working_frame(frame, side)
    rows, columns = frame.shape[0] // CELL, frame.shape[1] // CELL
    channels = np.empty((TEXTURE.stop, rows, columns), np.float32)
    grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    channels[FLAT] = MIDDLE
    across = np.linspace(0, 255, columns, dtype=np.float32)
    channels[POSITION[0]] = np.linspace(0, 255, rows, dtype=np.float32)[:, None]
    channels[POSITION[1]] = across
    channels[POSITION[2]] = 2 * np.abs(across - 127.5)
    _colour(frame, grey, channels[COLOUR.start : COLOUR.stop])
    _texture(grey, channels[TEXTURE.start : TEXTURE.stop])
    out = np.empty((CHANNELS, rows, columns), np.uint8)
    _to_bytes(channels.ravel(), out.ravel())
    out[REGIONAL.start :] = regional_means(out[_AVERAGED], out[GUIDES])
    return out


def _colour(frame: Array, grey: Array, out: Array) -> None:
    """Brightness and hue, both as they are and relative to the frame, which survives dusk."""
    small = _halved(_halved(frame))
    red, green, blue = (cv2.LUT(plane, _LOGARITHM) for plane in cv2.split(small))
    light, green_red, blue_yellow = cv2.split(cv2.cvtColor(small, cv2.COLOR_RGB2Lab))
    out[0] = (red + 2 * green + blue) / 4
    out[1] = cv2.equalizeHist(light)
    out[2] = MIDDLE + 1.5 * (out[0] - out[0].mean())
    for index, opponent in enumerate((green_red, blue_yellow), 3):
        out[index] = MIDDLE + 3 * (opponent.astype(np.float32) - MIDDLE)
    warmth, greenness = red - blue, green - (red + blue) / 2
    out[5] = MIDDLE + 3 * (warmth - warmth.mean())
    out[6] = MIDDLE + 6 * (greenness - greenness.mean())
    out[7] = 24 * np.sqrt(np.hypot(out[5] - MIDDLE, out[6] - MIDDLE))
    out[8] = 32 * np.sqrt(np.abs(cv2.Laplacian(warmth, -1)) + np.abs(cv2.Laplacian(greenness, -1)))
    cell = np.ones((CELL, CELL), np.uint8)
    for index, extreme in enumerate((cv2.erode, cv2.dilate), 9):
        extremes = extreme(grey, cell, anchor=(0, 0))[::CELL, ::CELL]
        out[index] = MIDDLE + 2 * (cv2.LUT(extremes, _LOGARITHM) - out[0])
    out[11] = light


def _texture(grey: Array, out: Array) -> None:
    """Edges and ridges at three scales, each divided by the contrast around it."""
    image = cv2.LUT(grey, _LOGARITHM)
    for level, responses in enumerate(np.split(out, 3)):
        width = image.shape[1]
        padded_width = round_up(width, _RUN)
        padded = cv2.copyMakeBorder(image, 1, 1, 1, 1 + padded_width - width, cv2.BORDER_REPLICATE)
        _pool_responses(
            padded, CELL >> level, np.empty((_RESPONSES, padded_width), "f4"), responses
        )
        contrast = cv2.blur(responses[0], (3, 3)) + 1.5
        _normalise(responses.reshape(_RESPONSES, -1), contrast.ravel())
        image = _halved(image) if level < 2 else image


def _halved(image: Array) -> Array:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@inline
def _magnitude(values: Lanes) -> Lanes:
    return higher(values, 0 - values)


@inline
def _add_positive(sums: Array, response: int, column: int, values: Lanes) -> None:
    at = response * sums.shape[1] + column
    store(sums, at, load(sums, at, _RUN) + higher(values, 0))


@inline
def _add_responses(image: Array, row: int, column: int, sums: Array) -> None:
    """Gradient size, edges by orientation, then bright and dark ridges, for a run of pixels."""
    stride = image.shape[1]
    at = (row + 1) * stride + column + 1
    centre = load(image, at, _RUN)
    west, east = load(image, at - 1, _RUN), load(image, at + 1, _RUN)
    north, south = load(image, at - stride, _RUN), load(image, at + stride, _RUN)
    north_west, north_east = load(image, at - stride - 1, _RUN), load(image, at - stride + 1, _RUN)
    south_west, south_east = load(image, at + stride - 1, _RUN), load(image, at + stride + 1, _RUN)
    left, right = north_west + west * 2 + south_west, north_east + east * 2 + south_east
    above, below = north_west + north * 2 + north_east, south_west + south * 2 + south_east
    across, down = (right - left) * 0.25, (below - above) * 0.25
    _add_positive(sums, 0, column, _magnitude(across) + _magnitude(down))
    for turn in range(_ORIENTATIONS):
        along = _magnitude(across * _COSINES[turn] + down * _SINES[turn])
        aside = _magnitude(down * _COSINES[turn] - across * _SINES[turn])
        _add_positive(sums, 1 + turn, column, along - aside * 1.7)
    upright = (north + centre * 2 + south) * 0.5 - (left + right) * 0.25
    level = (west + centre * 2 + east) * 0.5 - (above + below) * 0.25
    spot = upright + level
    _add_positive(sums, 7, column, upright - _magnitude(level))
    _add_positive(sums, 8, column, 0 - upright - _magnitude(level))
    _add_positive(sums, 9, column, level - _magnitude(upright))
    _add_positive(sums, 10, column, 0 - level - _magnitude(upright))
    _add_positive(sums, 11, column, (_magnitude(spot) - _magnitude(upright - level)) * 0.5)
    saddle = north_west + south_east - north_east - south_west
    _add_positive(sums, 12, column, _magnitude(saddle) * 0.5)


@kernel
def _pool_responses(image: Array, pool: int, sums: Array, out: Array) -> None:
    """Average each response over squares of 1, 2 or 4 pixels. `image` has a border of one."""
    scale = np.float32(1 / (pool * pool))
    for row in range(out.shape[1]):
        sums[:] = 0
        for pixel_row in range(row * pool, (row + 1) * pool):
            for column in range(0, sums.shape[1], _RUN):
                _add_responses(image, pixel_row, column, sums)
        for response in range(_RESPONSES):
            wide, cells = sums[response], out[response, row]
            if pool == 4:
                for cell in range(len(cells)):
                    cells[cell] = scale * (
                        wide[4 * cell]
                        + wide[4 * cell + 1]
                        + wide[4 * cell + 2]
                        + wide[4 * cell + 3]
                    )
            elif pool == 2:
                for cell in range(len(cells)):
                    cells[cell] = scale * (wide[2 * cell] + wide[2 * cell + 1])
            else:
                for cell in range(len(cells)):
                    cells[cell] = wide[cell]


@kernel
def _normalise(responses: Array, contrast: Array) -> None:
    for response in range(1, _RESPONSES):
        values = responses[response]
        for cell in range(len(values)):
            values[cell] = np.float32(180) * np.sqrt(values[cell] / contrast[cell])
    values = responses[0]
    for cell in range(len(values)):
        values[cell] = np.float32(24) * np.sqrt(values[cell])


@kernel
def _to_bytes(values: Array, out: Array) -> None:
    for index in range(len(values)):
        out[index] = min(max(np.int32(values[index]), np.int32(0)), np.int32(255))
