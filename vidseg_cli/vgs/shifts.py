"""Steepest-first shifts (§3.3).

A shift gives a node and all below it a new label, and moves it under a neighbour's ancestor. If no
neighbour has the label it is a spawn shift, and the node moves directly under the label's root.
"""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.smoothing import WIDTH
from vidseg_cli.vgs.hierarchy import (
    MAX_GROUP_PIXELS,
    NONE,
    Grid,
    Hierarchy,
    add_sums,
    adopt,
    disown,
    neighbours,
    node_sums,
    steepest_shift,
)
from vidseg_cli.vgs.queue import ShiftQueue, steepest, update


class ShiftScratch(NamedTuple):
    members: Array
    """The node that is shifting, and all below it."""
    stale: Array
    """A count, then the nodes whose gradients the shift has changed."""
    is_stale: Array

    @classmethod
    def allocate(cls, nodes: int) -> "ShiftScratch":
        return cls(np.empty(nodes, np.int32), np.zeros(nodes + 1, np.int32), np.zeros(nodes, bool))


@kernel
def run_shifts(
    grid: Grid, tree: Hierarchy, queue: ShiftQueue, scratch: ShiftScratch, limit: int
) -> int:
    """Shift until none lowers the energy, or `limit` times. Returns the change in energy."""
    change = 0
    for _ in range(limit):
        node = steepest(queue)
        if node == NONE:
            break
        gradient, label = steepest_shift(grid, tree, node)
        change += gradient
        _shift(grid, tree, node, label, scratch)
        for stale in scratch.stale[1 : scratch.stale[0] + 1]:
            scratch.is_stale[stale] = False
            update(queue, stale, steepest_shift(grid, tree, stale)[0])
        scratch.stale[0] = 0
    return change


@inline
def _shift(grid: Grid, tree: Hierarchy, node: int, label: int, scratch: ShiftScratch) -> None:
    members = scratch.members[: _list_members(tree, node, scratch.members)]
    new_parent = _choose_parent(grid, tree, node, members, label)
    _credit_ancestors(grid, tree, node, tree.parent[node], -1, scratch)
    _credit_ancestors(grid, tree, node, new_parent, 1, scratch)
    old_label = tree.label[node]
    for member in members:
        tree.label[member] = label
        _mark_stale(scratch, member)
        if member < tree.first_group:
            for neighbour, weight in neighbours(grid, member):
                if weight:
                    _mark_stale(scratch, neighbour)
                    _relabel_edge(tree, member, neighbour, weight, old_label, new_parent, scratch)
    disown(tree, node)
    adopt(tree, new_parent, node)


@inline
def _list_members(tree: Hierarchy, node: int, members: Array) -> int:
    members[0], done, count = node, 0, 1
    while done < count:
        child = tree.first_child[members[done]] if members[done] >= tree.first_group else NONE
        done += 1
        while child != NONE:
            members[count] = child
            count += 1
            child = tree.next_sibling[child]
    return count


@inline
def _choose_parent(grid: Grid, tree: Hierarchy, node: int, members: Array, label: int) -> int:
    """The ancestor, above the node's level, of the most strongly tied pixel with the label."""
    parent, strongest = tree.first_root + label, 0
    for member in members:
        if member < tree.first_group:
            for neighbour, weight in neighbours(grid, member):
                if weight > strongest and tree.label[neighbour] == label:
                    parent, strongest = neighbour, weight
    while tree.level[parent] <= tree.level[node]:
        parent = tree.parent[parent]
    ancestor = parent
    while ancestor < tree.first_root:
        if tree.size[ancestor] + tree.size[node] > MAX_GROUP_PIXELS:
            return tree.first_root + label
        ancestor = tree.parent[ancestor]
    return parent


@inline
def _credit_ancestors(
    grid: Grid, tree: Hierarchy, node: int, ancestor: int, sign: int, scratch: ShiftScratch
) -> None:
    """Add or remove a node's sums as if none of its border lay inside the ancestors."""
    while ancestor < tree.first_root:
        for first in range(0, grid.costs.shape[1], WIDTH):
            add_sums(tree, ancestor, first, node_sums(grid, tree, node, first) * sign)
        tree.size[ancestor] += sign * tree.size[node]
        _mark_stale(scratch, ancestor)
        ancestor = tree.parent[ancestor]


@inline
def _relabel_edge(
    tree: Hierarchy,
    pixel: int,
    neighbour: int,
    weight: int,
    old_label: int,
    new_parent: int,
    scratch: ShiftScratch,
) -> None:
    """Correct the groups above a neighbour for the new label at the other end of one edge."""
    label, node = tree.label[pixel], scratch.members[0]
    old_side, new_side, group = tree.parent[pixel], new_parent, tree.parent[neighbour]
    while group < tree.first_root:
        while old_side < group:
            old_side = tree.parent[old_side]
        while new_side < group:
            new_side = tree.parent[new_side]
        if group == old_side and group <= node:
            return  # The edge is inside this group, and moves with it.
        sums = tree.sums[group - tree.first_group]
        sums[old_label] += -weight if group == old_side else weight
        sums[label] += weight if group == new_side else -weight
        _mark_stale(scratch, group)
        group = tree.parent[group]


@inline
def _mark_stale(scratch: ShiftScratch, node: int) -> None:
    count = scratch.stale[0] + 1
    scratch.stale[count] = node
    scratch.stale[0] = count - scratch.is_stale[node]
    scratch.is_stale[node] = True
