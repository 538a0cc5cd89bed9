"""Initial links from the motion of the hierarchy's coarsest nodes (§3.2)."""

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import kernel

_RANGE = 12
_PROBES = 48
_MIN_PIXELS = 16


def node_flow(node_of_pixel: Array, colours: Array, previous_colours: Array) -> Array:
    """float32 (height, width, 2): each pixel takes the step that best matches its whole node."""
    order = np.argsort(node_of_pixel, axis=None, kind="stable")
    starts = np.flatnonzero(np.diff(node_of_pixel.ravel()[order], prepend=-1, append=-1))
    flow = np.zeros((*node_of_pixel.shape, 2), np.float32)
    _match_nodes(order, starts, colours, previous_colours, flow.reshape(-1, 2))
    return flow


@kernel
def _match_nodes(order: Array, starts: Array, colours: Array, previous: Array, flow: Array) -> None:
    _, height, width = colours.shape
    for node in range(len(starts) - 1):
        pixels = order[starts[node] : starts[node + 1]]
        if len(pixels) < _MIN_PIXELS:
            continue
        best = (np.iinfo(np.int64).max, 0, 0)
        for down in range(-_RANGE, _RANGE + 1):
            for across in range(-_RANGE, _RANGE + 1):
                mismatch = abs(down) + abs(across)  # Among equals, the shortest step.
                for pixel in pixels[:: len(pixels) // _PROBES + 1]:
                    row, column = divmod(pixel, width)
                    y, x = (
                        min(max(row + down, 0), height - 1),
                        min(max(column + across, 0), width - 1),
                    )
                    for channel in range(3):
                        mismatch += abs(
                            np.int64(colours[channel, row, column]) - previous[channel, y, x]
                        )
                    if mismatch >= best[0]:
                        break
                if mismatch < best[0]:
                    best = (mismatch, across, down)
        for pixel in pixels:
            flow[pixel, 0], flow[pixel, 1] = best[1], best[2]
