"""Building a hierarchy over a labelling (§3.1).

Edges between equal labels are switched on at random, and size-capped connected components become
the next level. An edge is likely to be on if its weight is large beside the shift gradients at its
ends, for then either end is close to following the other. That makes groups of just the shapes
that can lower the energy: strips along a boundary, and patches between it and an image edge.
"""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.smoothing import WIDTH
from vidseg_cli.vgs.hierarchy import (
    NONE,
    Grid,
    Hierarchy,
    add_sums,
    adopt,
    clear_sums,
    neighbours,
    node_sums,
    steepest_shift,
)
from vidseg_cli.vgs.queue import ShiftQueue, update

_TIES = np.array([0.85, 0.7, 0.55, 0.42, 0.3, 0.2], np.float32)
"""For each level, the share of its larger gradient that an edge must be able to cancel."""
_JITTER = 0.3
_MAX_CHILDREN = 6


class Recipe(NamedTuple):
    seed: int
    chance: float
    """The probability that an edge is on whatever its weight."""
    max_pixels: int
    """The size limit of a group."""


class Level(NamedTuple):
    """The nodes of the top level so far, numbered from 0, and the edges between equal labels."""

    node: Array
    gradient: Array
    component: Array
    children: Array
    pixels: Array
    last_edge: Array
    first: Array
    second: Array
    weight: Array
    earlier_edge: Array

    @classmethod
    def allocate(cls, pixels: int) -> "Level":
        return cls(*np.zeros((6, pixels), np.int32), *np.zeros((4, 2 * pixels + 1), np.int32))


@kernel
def coarsen(
    grid: Grid, tree: Hierarchy, queue: ShiftQueue, level: Level, loose: Array, recipe: Recipe
) -> int:
    """Group the `loose` pixels, given in raster order, and queue every improving shift among them.

    Whatever was grouped before is dissolved. Returns the number after the last group's.
    """
    for pixel in range(tree.first_group):
        tree.parent[pixel] = tree.first_root + tree.label[pixel]
    nodes, edges = len(loose), _pixel_level(grid, tree, queue, loose, level)
    end = tree.first_group
    for height in range(1, len(_TIES) + 1):
        _connect(tree, level, nodes, edges, height, recipe)
        start = end
        nodes, end = _make_groups(grid, tree, level, nodes, height, start)
        edges = _contract_edges(tree, level, nodes, edges)
        for index in range(nodes):
            if level.node[index] >= start:
                _rate(grid, tree, queue, level, index)
    return end


@kernel
def refresh(grid: Grid, tree: Hierarchy, queue: ShiftQueue, end: int) -> None:
    """Keep the groups below `end`, but sum a new energy into them and queue its shifts (§3.4)."""
    for group in range(tree.first_group, end):
        clear_sums(tree, group)
    for node in range(end):
        if tree.parent[node] < tree.first_root:
            _sum_into_parent(grid, tree, node)
        if node < tree.first_group:
            for neighbour, weight in neighbours(grid, node):
                ancestor = _common_ancestor(tree, node, neighbour) if weight else tree.first_root
                if ancestor < tree.first_root:
                    _close_border(tree, ancestor, weight)
        update(queue, node, steepest_shift(grid, tree, node)[0])


@inline
def _rate(grid: Grid, tree: Hierarchy, queue: ShiftQueue, level: Level, index: int) -> None:
    level.gradient[index] = gradient = steepest_shift(grid, tree, level.node[index])[0]
    if gradient < 0:
        update(queue, level.node[index], gradient)


@inline
def _pixel_level(grid: Grid, tree: Hierarchy, queue: ShiftQueue, loose: Array, level: Level) -> int:
    edges = above = 0
    for index, pixel in enumerate(loose):
        level.node[index] = pixel
        _rate(grid, tree, queue, level, index)
        west, _, north, _ = neighbours(grid, pixel)
        while loose[above] < north[0]:
            above += 1
        for other, (neighbour, weight) in ((index - 1, west), (above, north)):
            level.first[edges], level.second[edges], level.weight[edges] = other, index, weight
            same = tree.label[neighbour] == tree.label[pixel]
            edges += (loose[other] == neighbour) & same & (weight > 0)
    return int(edges)


@inline
def _connect(
    tree: Hierarchy, level: Level, nodes: int, edges: int, height: int, recipe: Recipe
) -> None:
    """Switch edges on, and leave each node pointing to an earlier one of its component."""
    for index in range(nodes):
        level.component[index], level.children[index] = index, 1
        level.pixels[index] = tree.size[level.node[index]]
    switched_on, count = level.earlier_edge, 0
    for edge in range(edges):
        luck = _uniform(edge, recipe.seed * len(_TIES) + height)
        gradient = max(level.gradient[level.first[edge]], level.gradient[level.second[edge]])
        needed = _TIES[height - 1] * (1 + _JITTER * (luck - 0.5)) * gradient
        switched_on[count] = edge
        count += (2 * level.weight[edge] >= needed) | (luck < recipe.chance)
    for edge in switched_on[:count]:
        one, other = _head(level, level.first[edge]), _head(level, level.second[edge])
        head, tail = min(one, other), max(one, other)
        children = level.children[head] + level.children[tail]
        pixels = level.pixels[head] + level.pixels[tail]
        if (head != tail) & (children <= _MAX_CHILDREN) & (pixels <= recipe.max_pixels):
            level.component[tail], level.children[head], level.pixels[head] = head, children, pixels


@inline
def _make_groups(
    grid: Grid, tree: Hierarchy, level: Level, nodes: int, height: int, end: int
) -> tuple[int, int]:
    """Give each component of several nodes a parent, and renumber the level by component."""
    count = 0
    for index in range(nodes):
        node, earlier = level.node[index], level.component[index]
        if earlier == index:
            level.component[index] = count
            level.node[count], level.gradient[count] = node, level.gradient[index]
            count += 1
            if level.children[index] == 1:
                continue
            level.node[count - 1] = end
            tree.parent[end], tree.label[end] = tree.parent[node], tree.label[node]
            tree.level[end], tree.size[end], tree.first_child[end] = (
                height,
                level.pixels[index],
                NONE,
            )
            clear_sums(tree, end)
            end += 1
        else:
            level.component[index] = level.component[earlier]
        adopt(tree, level.node[level.component[index]], node)
        _sum_into_parent(grid, tree, node)
    return count, end


@inline
def _contract_edges(tree: Hierarchy, level: Level, nodes: int, edges: int) -> int:
    """Drop the edges inside groups, and add up those that now join the same two nodes."""
    level.last_edge[:nodes] = NONE
    kept = 0
    for edge in range(edges):
        one, other = level.component[level.first[edge]], level.component[level.second[edge]]
        first, second, weight = min(one, other), max(one, other), level.weight[edge]
        if first == second:
            _close_border(tree, level.node[first], 2 * weight)
            continue
        twin = level.last_edge[second]
        while twin != NONE and level.first[twin] != first:
            twin = level.earlier_edge[twin]
        if twin == NONE:
            level.first[kept], level.second[kept], level.weight[kept] = first, second, weight
            level.earlier_edge[kept], level.last_edge[second] = level.last_edge[second], kept
            kept += 1
        else:
            level.weight[twin] += weight
    return kept


@inline
def _sum_into_parent(grid: Grid, tree: Hierarchy, node: int) -> None:
    for first in range(0, grid.costs.shape[1], WIDTH):
        add_sums(tree, tree.parent[node], first, node_sums(grid, tree, node, first))


@inline
def _close_border(tree: Hierarchy, group: int, weight: int) -> None:
    """Take back border weight that a group's children counted against each other."""
    tree.sums[group - tree.first_group, tree.label[group]] += weight


@inline
def _common_ancestor(tree: Hierarchy, one: int, other: int) -> int:
    while one != other and max(one, other) < tree.first_root:
        one, other = tree.parent[min(one, other)], max(one, other)
    return int(max(one, other))


@inline
def _head(level: Level, index: int) -> int:
    index = level.component[level.component[index]]
    while level.component[index] != index:
        index = level.component[index]
    return int(index)


@inline
def _uniform(counter: int, seed: int) -> float:
    """A repeatable number in [0, 1) for each pair of arguments."""
    mixed = np.uint32(counter * 0x9E3779B1 + seed * 0x85EBCA6B)
    mixed = np.uint32((mixed ^ (mixed >> np.uint32(15))) * np.uint32(0x2C1B3C6D))
    return float(mixed) / (1 << 32)
