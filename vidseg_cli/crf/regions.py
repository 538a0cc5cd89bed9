"""A frame's photometric tree (§3.2): its leaves are the variables, its inner nodes the cliques.

Watershed basins are merged under a rising limit on the colour error that a merge adds (Ward's
criterion). The leaves are the regions at one limit, and each inner level is at a higher one.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.graph import (
    AREA,
    LOOKS,
    PLACE,
    Edges,
    RegionGraph,
    add_row,
    contract,
    number_groups,
    root_of,
)
from vidseg_cli.crf.watershed import basins
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.motion.flow import shrink

NOMINAL_PIXELS = 240 * 160
_LUV_UNITS = np.array([100, 354, 262], np.float32) / 255
_TEXTURE_BLUR, _TEXTURE_FLOOR, _TEXTURE_WEIGHT = 1.5, 4, 12
_FLAT_ERROR = 6
"""Squared colour error charged even between equal colours, which bounds the size of a region."""
_FIRST_LIMIT, _LIMIT_STEP = 30, 4
_INNER_LEVELS = (4,)
"""The limits of the inner levels, as multiples of the leaves'."""
_BUCKETS = 64


class Regions(NamedTuple):
    leaf_map: Array
    """int32 (height, width)"""
    graph: RegionGraph
    """The leaves. Areas, places and contacts are in nominal pixels."""
    ancestors: Array
    """int32 (inner levels, leaves), numbered from 0 in each level."""


def pixel_area(shape: tuple[int, ...]) -> float:
    """A pixel's area in nominal pixels: larger frames get the same number of larger regions."""
    return min(1, NOMINAL_PIXELS / (shape[0] * shape[1]))


def photometric_tree(frame: Array, leaf_size: float) -> Regions:
    basin_map, graph = basins(_looks(frame))
    area = pixel_area(frame.shape)
    limits = [leaf_size / area]
    while limits[0] > _FIRST_LIMIT * 2:
        limits.insert(0, limits[0] / _LIMIT_STEP)
    steps = []
    for limit in limits:
        group, count = _merge(graph, limit)
        graph = contract(graph, group, count)
        steps.append(group)
    leaf = steps.pop()
    while steps:
        leaf = leaf.take(steps.pop())
    graph.sums[:] *= area
    graph.sums[:, PLACE] *= area**0.5
    graph.edges.contact[:] *= area**0.5
    ancestors, above, node = [], graph, np.arange(len(graph.sums), dtype=np.int32)
    for multiple in _INNER_LEVELS:
        group, count = _merge(above, multiple * leaf_size)
        above, node = contract(above, group, count), group.take(node)
        ancestors.append(node)
    return Regions(leaf.take(basin_map), graph, np.array(ancestors))


def _looks(frame: Array) -> Array:
    """float32 (5, height, width): L, U, V, and the log of the texture across and down."""
    height, width, _ = frame.shape
    looks = np.empty((5, height, width), np.float32)
    luv = cv2.split(cv2.cvtColor(frame, cv2.COLOR_RGB2Luv))
    for plane, unit, out in zip(luv, _LUV_UNITS, looks, strict=False):
        np.multiply(plane, unit, out=out)
    scale = pixel_area(frame.shape) ** 0.5
    light = shrink(looks[0], (math.ceil(height * scale), math.ceil(width * scale)))
    for across, out in zip((1, 0), looks[3:], strict=True):
        energy = cv2.GaussianBlur(
            np.abs(cv2.Sobel(light, -1, across, 1 - across)), (0, 0), _TEXTURE_BLUR
        )
        cv2.resize(
            np.log(energy + _TEXTURE_FLOOR) * np.float32(_TEXTURE_WEIGHT), (width, height), out
        )
    return looks


def _merge(graph: RegionGraph, limit: float) -> tuple[Array, int]:
    """Merge neighbours, cheapest first, while that costs under `limit`. Gives groups and count."""
    group = np.arange(len(graph.sums), dtype=np.int32)
    order, bucket = np.empty((2, len(graph.edges.first)), np.int32)
    starts = np.zeros(_BUCKETS + 2, np.int32)
    count = _merge_in_order(
        graph.sums.copy(), graph.edges, np.float32(limit), bucket, starts, order, group
    )
    return group, count


@inline
def _added_error(sums: Array, one: int, other: int) -> float:
    first, second = sums[np.uint32(one)], sums[np.uint32(other)]
    both = first[AREA] * second[AREA]
    error = np.float32(_FLAT_ERROR) * both * both
    for channel in range(LOOKS, LOOKS + 3):
        gap = first[channel] * second[AREA] - second[channel] * first[AREA]
        error += gap * gap
    return error / (both * (first[AREA] + second[AREA]))  # type: ignore[no-any-return]


@kernel
def _merge_in_order(
    sums: Array,
    edges: Edges,
    limit: np.float32,
    bucket: Array,
    starts: Array,
    order: Array,
    parent: Array,
) -> int:
    for edge in range(len(bucket)):
        share = _added_error(sums, edges.first[edge], edges.second[edge]) / limit
        bucket[edge] = np.int32(min(share, np.float32(1)) * np.float32(_BUCKETS))
        starts[np.uint32(bucket[edge] + 1)] += 1
    for index in range(_BUCKETS):
        starts[index + 1] += starts[index]
    for edge in range(len(bucket)):
        order[np.uint32(starts[np.uint32(bucket[edge])])] = edge
        starts[np.uint32(bucket[edge])] += 1
    for edge in order[: starts[_BUCKETS - 1]]:
        one, other = root_of(parent, edges.first[edge]), root_of(parent, edges.second[edge])
        if one != other and _added_error(sums, one, other) < limit:
            parent[max(one, other)] = min(one, other)
            add_row(sums, min(one, other), sums, max(one, other))
    return number_groups(parent)
