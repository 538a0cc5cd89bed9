"""Features: the difference between two box means of channels, each at an offset from the cell.

A box mean is computed once for the whole frame, as a plane. A feature then costs two loads for a
run of cells, whatever its boxes and offsets. Against the flat channel it is a plain box mean.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from vidseg_cli.arrays import Array, round_up
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.lanes import convert, higher, load, lower, store
from vidseg_cli.pbt.channels import CHANNELS, COLOUR, FLAT, MIDDLE, POSITION, REGIONAL, TEXTURE

BLOCK_ROWS, BLOCK_COLUMNS = 4, 8
BLOCK = BLOCK_ROWS * BLOCK_COLUMNS
"""Cells that go through a tree together."""
STRIP_BLOCKS = 4
STRIP = STRIP_BLOCKS * BLOCK_COLUMNS
"""Columns whose features are computed together."""

REACH = 24
"""The largest offset, in cells."""
MAX_RADIUS = 7
"""Keeps the sum of a box within 16 bits."""
_RUN = 32

# Half-height and half-width of each box, its largest offset, and how often it is drawn.
_BOXES = np.array(
    [(0, 0, 2, 3), (1, 1, 5, 3), (3, 3, 12, 3), (7, 7, REACH, 2), (4, 0, 4, 1), (0, 4, 4, 1)]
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
    """uint8 (planes, rows, columns), padded by REACH and to whole strips where probes reach."""
    offsets: Array
    """int64 (features, 2): the flat index of each term for the first cell."""


def draw_pool(count: int, classes: int, random: np.random.Generator) -> Pool:
    """Draw features at random.

    If `classes` is not 0, the frame's channels are followed by a probability for each class, and
    then by the regional means of those.
    """
    context, regional_context = (
        range(CHANNELS + n * classes, CHANNELS + (n + 1) * classes) for n in (0, 1)
    )
    groups = [POSITION, COLOUR, TEXTURE, REGIONAL, context, regional_context]
    shares = np.array([0.035, 0.3, 0.665, 0.25, 0.8, 0.25]) * [bool(group) for group in groups]
    boxes, flat = np.repeat(_BOXES[:, :3], _BOXES[:, 3], axis=0).tolist(), (FLAT[0], 0, 0, 0, 0)

    def pick(choices: Sequence[Any]) -> Any:
        return choices[int(random.integers(len(choices)))]

    def term(group: range, channel: int, centred: bool) -> tuple[int, ...]:
        is_smooth = group in (REGIONAL, regional_context)
        half_height, half_width, reach = (0, 0, 8) if is_smooth else pick(boxes)
        offset = (0, 0) if centred else random.triangular(-reach, 0, reach, 2).round()
        return channel, half_height, half_width, *offset

    def feature(group: range) -> tuple[tuple[int, ...], ...]:
        channel = pick(group)
        if group is POSITION:
            return (channel, 0, 0, 0, 0), flat
        first, kind = term(group, channel, random.random() < 0.4), random.random()
        if kind < 0.5:
            return first, flat
        if kind < 0.8:
            return first, term(group, channel, centred=False)
        return first, (pick(group), *first[1:])

    drawn = random.choice(len(groups), count, p=shares / shares.sum())
    return _pool_of(np.array([feature(groups[each]) for each in drawn], np.int16))


def narrow_pool(pool: Pool, features: Array) -> Pool:
    """The pool of just these features."""
    probes = pool.probes[features]
    return _pool_of(np.dstack([pool.planes[probes[..., 0]], probes[..., 1:]]))


def _pool_of(terms: Array) -> Pool:
    """From (features, 2, 5): each term's channel, box and offset."""
    terms = terms.reshape(-1, 5)
    planes, plane_of_term = np.unique(terms[:, :3], axis=0, return_inverse=True)
    probes = np.column_stack([plane_of_term, terms[:, 3:]]).astype(np.int16)
    return Pool(planes, probes.reshape(-1, 2, 3))


def compute_planes(pool: Pool, channels: Array) -> Planes:
    """Box means of uint8 (channels, rows, columns), whose border cells extend outward."""
    rows = round_up(channels.shape[1], BLOCK_ROWS) + 2 * REACH
    columns = round_up(channels.shape[2], STRIP) + 2 * REACH
    values = np.empty((len(pool.planes), rows, columns + _RUN), np.uint8)
    shape = rows + 2 * MAX_RADIUS + 1, round_up(columns + 2 * MAX_RADIUS + 1, _RUN) + _RUN
    plane, down, across = pool.probes.reshape(-1, 3).T.astype(np.int64)
    reach = np.zeros(len(pool.planes), np.int64)
    np.maximum.at(reach, plane, np.maximum(np.abs(down), np.abs(across)))
    _box_means(
        channels,
        pool.planes,
        reach,
        np.zeros(shape, np.uint16),
        np.zeros(shape[1], np.uint16),
        values,
    )
    offsets = (plane * rows + REACH + down) * values.shape[2] + REACH + across
    return Planes(values, offsets.reshape(-1, 2))


def strip_scratch(planes: Planes) -> Array:
    return np.empty((STRIP_BLOCKS, len(planes.offsets) + 1, BLOCK), np.uint8)


def cell_features(planes: Planes, rows: Array, columns: Array, out: Array) -> None:
    """Fill uint8 (cells, features) for the given cells."""
    order = np.lexsort([columns // STRIP, rows // BLOCK_ROWS])
    _copy_cells(planes, order, rows, columns, strip_scratch(planes), out)


@inline
def strip_features(planes: Planes, row: int, column: int, out: Array) -> None:
    """Fill `strip_scratch` for the blocks side by side from this cell on."""
    stride, features = planes.values.shape[2], len(planes.offsets)
    spare = features * BLOCK
    for feature in range(features):
        first, second = planes.offsets[feature, 0], planes.offsets[feature, 1]
        for line in range(BLOCK_ROWS):
            at = (row + line) * stride + column
            plus = convert(load(planes.values, at + first, STRIP), np.int16)
            minus = convert(load(planes.values, at + second, STRIP), np.int16)
            store(out, spare, lower(higher(plus - minus + MIDDLE, 0), 255))
            for block in range(STRIP_BLOCKS):
                piece = load(out, spare + block * BLOCK_COLUMNS, BLOCK_COLUMNS)
                store(out, (block * (features + 1) + feature) * BLOCK + line * BLOCK_COLUMNS, piece)


@kernel
def _copy_cells(
    planes: Planes, order: Array, rows: Array, columns: Array, strip: Array, out: Array
) -> None:
    top = left = -1
    for cell in order:
        line, lane = rows[cell] % BLOCK_ROWS, columns[cell] % STRIP
        if rows[cell] - line != top or columns[cell] - lane != left:
            top, left = rows[cell] - line, columns[cell] - lane
            strip_features(planes, top, left, strip)
        block, place = (
            strip[lane // BLOCK_COLUMNS],
            np.uint64(line * BLOCK_COLUMNS + lane % BLOCK_COLUMNS),
        )
        for feature in range(out.shape[1]):
            out[cell, feature] = block[feature, place]


@inline
def _integrate(channel: Array, running: Array, integral: Array) -> None:
    """The summed-area table of a channel that is extended on all sides. It may wrap."""
    margin, stride = REACH + MAX_RADIUS, integral.shape[1]
    rows, columns = channel.shape
    for row in range(len(integral) - 1):
        if row == 0 or margin < row < margin + rows:
            values = channel[max(row - margin, 0)]
            first, last = np.uint16(values[0]), np.uint16(values[columns - 1])
            for column in range(margin):
                running[column + 1] = (column + 1) * first
            total = margin * first
            middle, right = running[margin + 1 :], running[margin + columns + 1 :]
            for column in range(columns):
                total += values[column]
                middle[column] = total
            for column in range(len(right)):
                right[column] = total + (column + 1) * last
        for column in range(0, stride, _RUN):
            at = row * stride + column
            store(integral, at + stride, load(integral, at, _RUN) + load(running, column, _RUN))


@kernel
def _box_means(
    channels: Array, planes: Array, reach: Array, integral: Array, running: Array, out: Array
) -> None:
    _, rows, columns = out.shape
    stride = integral.shape[1]
    for plane in range(len(planes)):
        channel, half_height, half_width = planes[plane, 0], planes[plane, 1], planes[plane, 2]
        if plane == 0 or channel != planes[plane - 1, 0]:
            _integrate(channels[channel], running, integral)
        height, width = 2 * half_height + 1, 2 * half_width + 1
        scale, unused = np.float32(1 / (height * width)), REACH - reach[plane]
        for row in range(unused, rows - unused):
            corner = (row + MAX_RADIUS - half_height) * stride + MAX_RADIUS - half_width
            for column in range(unused, columns - _RUN - unused, _RUN):
                top, bottom = corner + column, corner + column + height * stride
                total = load(integral, bottom + width, _RUN) - load(integral, bottom, _RUN)
                total = total - load(integral, top + width, _RUN) + load(integral, top, _RUN)
                mean = convert(convert(total, np.float32) * scale + 0.5, np.int32)
                store(out, (plane * rows + row) * columns + column, mean)
