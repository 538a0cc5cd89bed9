"""The adaptive, dynamic hierarchy (§3.1), and the shift gradient of its nodes (eq. 8).

Nodes are numbered pixels first, then groups level by level, then one root for each label, so a
parent's number always exceeds its children's. A node that found nothing to group with hangs
directly from its root.
"""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import inline
from vidseg_cli.lanes import Lanes, convert, load, lowest, select, spread, store
from vidseg_cli.smoothing import WIDTH
from vidseg_cli.vgs.energy import Energy, cheapest_lane, is_label
from vidseg_cli.vgs.loose import WORD

NONE = -1
MAX_GROUP_PIXELS = 1 << 16
"""Keeps a group's summed costs within 32 bits."""
_LARGEST = np.iinfo(np.int32).max


class Grid(NamedTuple):
    """An `Energy` with its pixels in one flat sequence."""

    costs: Array
    right: Array
    down: Array
    width: int

    @classmethod
    def of(cls, energy: Energy) -> "Grid":
        costs, right, down = energy
        return cls(costs.reshape(right.size, -1), right.ravel(), down.ravel(), right.shape[1])


class Hierarchy(NamedTuple):
    """Arrays over nodes. `sums` starts at the first group, and roots keep no list of children."""

    parent: Array
    label: Array
    level: Array
    size: Array
    """Pixels under the node."""
    first_child: Array
    next_sibling: Array
    sums: Array
    """int32 (groups, padded labels): the energy if the whole group took a label, less a constant.

    That is the sum of its pixels' costs, less the weight of its border with that label.
    """
    first_group: int
    first_root: int

    @classmethod
    def allocate(cls, pixels: int, padded_labels: int) -> "Hierarchy":
        """Room for any hierarchy. Memory that no group reaches is never touched."""
        nodes = 2 * pixels + padded_labels
        parent, size, first_child, next_sibling = np.empty((4, nodes), np.int32)
        label, level = np.zeros((2, nodes + WORD), np.uint8)[:, :nodes]
        size[:pixels] = 1
        label[2 * pixels :], level[2 * pixels :] = np.arange(padded_labels), 255
        sums = np.empty((pixels, padded_labels), np.int32)
        return cls(parent, label, level, size, first_child, next_sibling, sums, pixels, 2 * pixels)


@inline
def neighbours(grid: Grid, pixel: int) -> tuple[tuple[int, int], ...]:
    """The four (pixel, weight) pairs. Past the frame's border the weight is 0.

    An index below 0 wraps to the last row or column, whose weights are 0.
    """
    west, north = pixel - 1, pixel - grid.width
    return (
        (west, grid.right[west]),
        (pixel + 1, grid.right[pixel]),
        (north, grid.down[north]),
        (pixel + grid.width, grid.down[pixel]),
    )


@inline
def node_sums(grid: Grid, tree: Hierarchy, node: int, first: int) -> Lanes:
    """WIDTH entries of `Hierarchy.sums` for any node. A pixel's are worked out on the spot."""
    stride = grid.costs.shape[1]
    if node >= tree.first_group:
        return load(tree.sums, (node - tree.first_group) * stride + first, WIDTH)
    sums = load(grid.costs, node * stride + first, WIDTH)
    for neighbour, weight in neighbours(grid, node):
        sums = select(is_label(first, tree.label[neighbour]), sums - weight, sums)
    return convert(sums, np.int32)


@inline
def clear_sums(tree: Hierarchy, group: int) -> None:
    stride = tree.sums.shape[1]
    for first in range(0, stride, WIDTH):
        store(tree.sums, (group - tree.first_group) * stride + first, spread(np.int32(0), WIDTH))


@inline
def add_sums(tree: Hierarchy, group: int, first: int, sums: Lanes) -> None:
    at = (group - tree.first_group) * tree.sums.shape[1] + first
    store(tree.sums, at, load(tree.sums, at, WIDTH) + sums)


@inline
def steepest_shift(grid: Grid, tree: Hierarchy, node: int) -> tuple[int, int]:
    """Eq. 8 for the best of all other labels: the change in energy, and that label."""
    label = tree.label[node]
    best, best_label, current = _LARGEST, 0, _LARGEST
    for first in range(0, grid.costs.shape[1], WIDTH):
        sums, own = node_sums(grid, tree, node, first), is_label(first, label)
        current = min(current, lowest(select(own, sums, _LARGEST)))
        least, lane = cheapest_lane(select(own, _LARGEST, sums))
        if least < best:
            best, best_label = least, first + lane
    return best - current, best_label


@inline
def adopt(tree: Hierarchy, parent: int, child: int) -> None:
    tree.parent[child] = parent
    if parent < tree.first_root:
        tree.next_sibling[child] = tree.first_child[parent]
        tree.first_child[parent] = child


@inline
def disown(tree: Hierarchy, child: int) -> None:
    parent = tree.parent[child]
    if parent >= tree.first_root:
        return
    sibling = tree.first_child[parent]
    if sibling == child:
        tree.first_child[parent] = tree.next_sibling[child]
        return
    while tree.next_sibling[sibling] != child:
        sibling = tree.next_sibling[sibling]
    tree.next_sibling[sibling] = tree.next_sibling[child]
