"""What optical flow says about the leaves of two consecutive frames (eq. 4)."""

from typing import NamedTuple

import cv2
import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.graph import AREA, PLACE, EdgeIndex, Edges, edge_between
from vidseg_cli.crf.regions import Regions, pixel_area
from vidseg_cli.kernels import kernel
from vidseg_cli.motion.flow import resize_flow

FLOW_BINS = 9
_STILL = 0.5
"""Motion against the frame's own that is too small to have a direction, in nominal pixels."""


class Overlaps(NamedTuple):
    edges: Edges
    """From a leaf of the earlier frame to one of the later, which is numbered after all of those.
    The contact is the mean of the two overlapping areas."""
    forward: Array
    """h_first(second): the share of the earlier leaf that lands on the later."""
    backward: Array
    """h_second(first)"""
    landings: Array
    """float32 (earlier leaves, 2): where each centre moves to."""


def overlaps(
    earlier: Regions, later: Regions, forward_flow: Array, backward_flow: Array
) -> Overlaps:
    """The flows may be at a lower resolution than the frames."""
    shape, offset = later.leaf_map.shape, len(earlier.graph.sums)
    edges = Edges.allocate(2 * later.leaf_map.size)
    index = EdgeIndex.allocate(offset + len(later.graph.sums), len(edges.first))
    hits, later_map, count = np.empty((2, len(edges.first)), np.float32), later.leaf_map + offset, 0
    drift = np.zeros((len(index.latest), 2), np.float32)
    for way, (start, end, flow) in enumerate(
        ((earlier.leaf_map, later_map, forward_flow), (later_map, earlier.leaf_map, backward_flow))
    ):
        count = _follow(start, end, resize_flow(flow, shape), way, count, index, edges, hits, drift)
    area, edges = pixel_area(shape), edges.head(count)
    there, back = hits[:, :count] * np.float32(area)
    areas = np.concatenate([earlier.graph.sums[:, AREA], later.graph.sums[:, AREA]])
    drift *= np.float32(area**1.5) / areas[:, None]
    landings = earlier.graph.means()[:, PLACE] + drift[:offset]
    edges = Edges(edges.first.copy(), edges.second.copy(), (there + back) / 2)
    return Overlaps(
        edges, there / areas.take(edges.first), back / areas.take(edges.second), landings
    )


def flow_histograms(regions: Regions, flow: Array) -> Array:
    """float32 (leaves, FLOW_BINS), each summing to 1: stillness, then eight directions."""
    relative = flow - np.median(flow[::4, ::4], axis=(0, 1))
    speed, angle = cv2.cartToPolar(*cv2.split(relative))
    moves = (
        speed
        * np.float32(
            regions.leaf_map.shape[0] / len(flow) * pixel_area(regions.leaf_map.shape) ** 0.5
        )
        > _STILL
    )
    bins: Array = moves * (
        1 + (angle * np.float32(4 / np.pi) + np.float32(0.5)).astype(np.uint8) % 8
    )
    bins = cv2.resize(bins, regions.leaf_map.shape[::-1], interpolation=cv2.INTER_NEAREST)
    counts = np.zeros((len(regions.graph.sums), FLOW_BINS), np.float32)
    _count_bins(regions.leaf_map.ravel(), bins.ravel(), counts)
    counts *= np.float32(pixel_area(regions.leaf_map.shape)) / regions.graph.sums[:, :1]
    return counts


@kernel
def _count_bins(leaves: Array, bins: Array, counts: Array) -> None:
    for pixel in range(len(leaves)):
        counts[np.uint32(leaves[pixel]), bins[pixel]] += np.float32(1)


@kernel
def _follow(
    start: Array,
    end: Array,
    flow: Array,
    way: int,
    count: int,
    index: EdgeIndex,
    edges: Edges,
    hits: Array,
    drift: Array,
) -> int:
    """Count, for each pair of leaves, the pixels that the flow takes from one to the other."""
    height, width = start.shape
    for row in range(height):
        for column in range(width):
            leaf, across, down = start[row, column], flow[row, column, 0], flow[row, column, 1]
            drift[np.uint32(leaf), 0] += across
            drift[np.uint32(leaf), 1] += down
            x, y = (
                np.uint32(column + np.int32(np.rint(across))),
                np.uint32(row + np.int32(np.rint(down))),
            )
            if x < width and y < height:
                edge = edge_between(edges, index, count, leaf, end[y, x])
                if edge == count:
                    hits[0, edge] = hits[1, edge] = 0
                    count += 1
                hits[way, np.uint32(edge)] += np.float32(1)
    return count
