"""The finest regions of a frame: the catchment basins of its colour differences."""

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.graph import (
    AREA,
    LOOKS,
    MOMENTS,
    EdgeIndex,
    Edges,
    RegionGraph,
    X,
    add_contact,
    number_groups,
    root_of,
)
from vidseg_cli.kernels import inline, kernel


def basins(colours: Array) -> tuple[Array, RegionGraph]:
    """Join each pixel to its most alike neighbour. `colours` is float32 (5, height, width).

    Its first three planes decide, and all five are summed.

    Returns each pixel's basin as int32 (height, width), and the basins' graph, in pixels.
    """
    basin = np.empty(colours.shape[1:], np.int32)
    count = _drain(colours, np.empty((3, colours.shape[2] + 1), np.float32), basin.ravel())
    sums, edges = np.zeros((count, MOMENTS), np.float32), Edges.allocate(3 * count + 1)  # Planar.
    used = _survey(colours, basin, sums, EdgeIndex.allocate(count, len(edges.first)), edges)
    return basin, RegionGraph(sums, edges.head(used))


@inline
def _differences(colours: Array, row: int, down: int, across: int, out: Array) -> None:
    out[:] = 0
    for channel in range(3):
        here, there = colours[channel, row], colours[channel, row + down, across:]
        for column in range(len(out)):
            out[column] += (here[column] - there[column]) ** 2


@kernel
def _drain(colours: Array, lines: Array, parent: Array) -> int:
    _, height, width = colours.shape
    sideways, up, down = lines[0], lines[1, :width], lines[2, :width]
    lines[:] = np.inf
    for pixel in range(len(parent)):
        parent[pixel] = pixel
    for row in range(height):
        up, down = down, up
        _differences(colours, row, 0, 1, sideways[1:width])
        if row + 1 < height:
            _differences(colours, row, 1, 0, down)
        else:
            down[:] = np.inf
        for column in range(width):
            pixel, west, east = row * width + column, sideways[column], sideways[column + 1]
            along = -1 if west <= east else 1
            upright = -width if up[column] <= down[column] else width
            step = along if min(west, east) <= min(up[column], down[column]) else upright
            one, other = root_of(parent, pixel), root_of(parent, max(pixel + step, 0))
            parent[np.uint32(max(one, other))] = min(one, other)
    return number_groups(parent)


@kernel
def _survey(colours: Array, basin: Array, sums: Array, index: EdgeIndex, edges: Edges) -> int:
    height, width = basin.shape
    count = 0
    for row in range(height):
        for column in range(width):
            own = basin[row, column]
            total = sums[np.uint32(own)]
            total[AREA] += np.float32(1)
            for channel in range(X - LOOKS):
                total[LOOKS + channel] += colours[channel, row, column]
            total[X] += np.float32(column)
            total[X + 1] += np.float32(row)
            count = add_contact(
                edges, index, count, own, basin[row, max(column - 1, 0)], np.float32(1)
            )
            count = add_contact(
                edges, index, count, own, basin[max(row - 1, 0), column], np.float32(1)
            )
    return count
