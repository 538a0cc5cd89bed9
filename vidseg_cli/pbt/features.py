"""Features: the difference between two box means of channels, each at an offset from the cell.

A box mean is computed once for the whole frame, as a plane. A feature then costs two loads for a
run of cells, whatever its boxes and offsets. Against the flat channel it is a plain box mean.
"""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array, round_up
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.lanes import convert, higher, load, lower, store
from vidseg_cli.pbt.channels import CHANNELS, COLOUR, FLAT, MIDDLE, POSITION, TEXTURE

BLOCK_ROWS, BLOCK_COLUMNS = 4, 8
BLOCK = BLOCK_ROWS * BLOCK_COLUMNS
"""Cells that go through a tree together."""

REACH = 24
"""The largest offset, in cells."""
MAX_RADIUS = 8

# Half-height and half-width of each box, its largest offset, and how often it is drawn.
_BOXES = np.array(
    [(0, 0, 2, 3), (1, 1, 5, 3), (3, 3, 12, 3), (8, 8, REACH, 2), (4, 0, 4, 1), (0, 4, 4, 1)]
)


class Pool(NamedTuple):
    """The features of one stage."""

    planes: Array
    """int16 (planes, 3): channel, half-height and half-width of the box."""
    probes: Array
    """int16 (features, 2, 3): plane, row offset and column offset of each of the two terms."""


class Planes(NamedTuple):
    """A pool's planes for one frame."""

    values: Array
    """uint8 (planes, rows, columns), padded by REACH and to whole blocks."""
    offsets: Array
    """int64 (features, 2): the flat index of each term for the first cell."""


def draw_pool(count: int, context_channels: int, random: np.random.Generator) -> Pool:
    """Draw features at random. Context channels, if any, follow the frame's own."""
    groups = [POSITION, COLOUR, TEXTURE, range(CHANNELS, CHANNELS + context_channels)]
    shares = np.array([0.035, 0.3, 0.665, 0.8 if context_channels else 0])
    flat = (FLAT[0], 0, 0, 0, 0)

    def term(channel: int, centred: bool) -> tuple[int, ...]:
        half_height, half_width, reach, _ = random.choice(
            _BOXES, p=_BOXES[:, 3] / _BOXES[:, 3].sum()
        )
        offset = (0, 0) if centred else random.triangular(-reach, 0, reach, 2).round()
        return channel, half_height, half_width, *offset

    def feature() -> tuple[tuple[int, ...], ...]:
        group = groups[random.choice(len(groups), p=shares / shares.sum())]
        channel = random.choice(group)
        if group is POSITION:
            return (channel, 0, 0, 0, 0), flat
        first, kind = term(channel, random.random() < 0.4), random.random()
        if kind < 0.5:
            return first, flat
        if kind < 0.8:
            return first, term(channel, centred=False)
        return first, (random.choice(group), *first[1:])

    terms = np.array([feature() for _ in range(count)], np.int16).reshape(-1, 5)
    planes, plane_of_term = np.unique(terms[:, :3], axis=0, return_inverse=True)
    probes = np.column_stack([plane_of_term, terms[:, 3:]]).astype(np.int16)
    return Pool(planes, probes.reshape(count, 2, 3))


def compute_planes(pool: Pool, channels: Array) -> Planes:
    """Box means of uint8 (channels, rows, columns), whose border cells extend outward."""
    rows = round_up(channels.shape[1], BLOCK_ROWS) + 2 * REACH
    columns = round_up(channels.shape[2] + 2 * REACH + BLOCK_COLUMNS - 1, 16)
    values = np.empty((len(pool.planes), rows, columns), np.uint8)
    integral = np.zeros((rows + 2 * MAX_RADIUS + 1, columns + 2 * MAX_RADIUS + 16), np.int32)
    _box_means(channels, pool.planes, integral, np.zeros_like(integral[0]), values)
    plane, down, across = pool.probes.astype(np.int64).transpose(2, 0, 1)
    offsets = (plane * rows + REACH + down) * columns + REACH + across
    return Planes(values, np.ascontiguousarray(offsets))


def cell_features(planes: Planes, rows: Array, columns: Array, out: Array) -> None:
    """Fill uint8 (cells, features) for the given cells, which is quickest in raster order."""
    _copy_cells(planes, rows, columns, np.empty((len(planes.offsets), BLOCK), np.uint8), out)


@inline
def block_features(planes: Planes, row: int, column: int, out: Array) -> None:
    """Fill uint8 (features, BLOCK) for the block whose first cell is given."""
    stride = planes.values.shape[2]
    for feature in range(len(planes.offsets)):
        first, second = planes.offsets[feature, 0], planes.offsets[feature, 1]
        for line in range(BLOCK_ROWS):
            at = (row + line) * stride + column
            plus = convert(load(planes.values, at + first, BLOCK_COLUMNS), np.int16)
            minus = convert(load(planes.values, at + second, BLOCK_COLUMNS), np.int16)
            value = lower(higher(plus - minus + MIDDLE, 0), 255)
            store(out, feature * BLOCK + line * BLOCK_COLUMNS, value)


@kernel
def _copy_cells(planes: Planes, rows: Array, columns: Array, block: Array, out: Array) -> None:
    top = left = -1
    for cell in range(len(rows)):
        line, lane = rows[cell] % BLOCK_ROWS, columns[cell] % BLOCK_COLUMNS
        if rows[cell] - line != top or columns[cell] - lane != left:
            top, left = rows[cell] - line, columns[cell] - lane
            block_features(planes, top, left, block)
        for feature in range(len(block)):
            out[cell, feature] = block[feature, line * BLOCK_COLUMNS + lane]


@inline
def _integrate(channel: Array, running: Array, integral: Array) -> None:
    """The summed-area table of a channel that is extended on all sides."""
    margin, stride = REACH + MAX_RADIUS, integral.shape[1]
    rows, columns = channel.shape
    for row in range(len(integral) - 1):
        if row == 0 or margin < row < margin + rows:
            values = channel[max(row - margin, 0)]
            for column in range(margin):
                running[column + 1] = (column + 1) * values[0]
            total = margin * np.int64(values[0])
            middle, right = running[margin + 1 :], running[margin + columns + 1 :]
            for column in range(columns):
                total += values[column]
                middle[column] = total
            for column in range(len(right)):
                right[column] = total + (column + 1) * values[columns - 1]
        for column in range(0, stride, 16):
            at = row * stride + column
            store(integral, at + stride, load(integral, at, 16) + load(running, column, 16))


@kernel
def _box_means(channels: Array, planes: Array, integral: Array, running: Array, out: Array) -> None:
    _, rows, columns = out.shape
    stride = integral.shape[1]
    for plane in range(len(planes)):
        channel, half_height, half_width = planes[plane, 0], planes[plane, 1], planes[plane, 2]
        if plane == 0 or channel != planes[plane - 1, 0]:
            _integrate(channels[channel], running, integral)
        height, width = 2 * half_height + 1, 2 * half_width + 1
        scale = np.float32(1 / (height * width))
        for row in range(rows):
            corner = (row + MAX_RADIUS - half_height) * stride + MAX_RADIUS - half_width
            for column in range(0, columns, 16):
                top, bottom = corner + column, corner + column + height * stride
                total = load(integral, bottom + width, 16) - load(integral, bottom, 16)
                total = total - load(integral, top + width, 16) + load(integral, top, 16)
                mean = convert(convert(total, np.float32) * scale + 0.5, np.int32)
                store(out, (plane * rows + row) * columns + column, mean)
