"""Region adjacency graphs, which pixels, leaves and tubes all merge through."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.lanes import load, store

AREA, LOOKS, X, MOMENTS = 0, 1, 6, 8
"""Columns of `RegionGraph.sums`: area; then looks (LUV, texture), x and y, times the area."""
PLACE = slice(X, MOMENTS)
NONE = -1


class Edges(NamedTuple):
    """Each pair of nodes occurs once, with `first` < `second`."""

    first: Array
    second: Array
    contact: Array
    """float32 (edges,)"""

    @classmethod
    def allocate(cls, count: int) -> "Edges":
        first, second = np.empty((2, count), np.int32)
        return cls(first, second, np.empty(count, np.float32))

    @classmethod
    def joined(cls, parts: Iterable["Edges"], offsets: Iterable[int]) -> "Edges":
        """All of `parts`, each with its offset added to its nodes."""
        moved = [
            cls(first + offset, second + offset, contact)
            for (first, second, contact), offset in zip(parts, offsets, strict=True)
        ]
        return cls(*map(np.concatenate, zip(cls.allocate(0), *moved, strict=True)))

    def head(self, count: int) -> "Edges":
        return Edges(*(column[:count] for column in self))


class RegionGraph(NamedTuple):
    sums: Array
    """float32 (nodes, MOMENTS)"""
    edges: Edges

    def means(self) -> Array:
        means: Array = self.sums / self.sums[:, :1]
        return means


class EdgeIndex(NamedTuple):
    """Finds the edge between two nodes while a graph is being built."""

    latest: Array
    """For each node, the last edge that has it as `second`."""
    earlier: Array

    @classmethod
    def allocate(cls, nodes: int, edges: int) -> "EdgeIndex":
        return cls(np.full(nodes, NONE, np.int32), np.empty(edges, np.int32))


def contract(graph: RegionGraph, group: Array, groups: int) -> RegionGraph:
    """The graph of the groups, given each node's group."""
    return RegionGraph(
        group_sums(graph.sums, group, groups), contract_edges(graph.edges, group, groups)
    )


def group_sums(sums: Array, group: Array, groups: int) -> Array:
    totals = np.zeros((groups, MOMENTS), np.float32)
    _add_rows(sums, group, totals)
    return totals


def contract_edges(edges: Edges, group: Array, groups: int) -> Edges:
    out, index = Edges.allocate(len(edges.first)), EdgeIndex.allocate(groups, len(edges.first))
    return out.head(_contract_edges(edges, group, index, out))


@inline
def edge_between(edges: Edges, index: EdgeIndex, count: int, one: int, other: int) -> int:
    """The edge's number. If it is new, that is `count`, and its contact is 0."""
    first, second = min(one, other), np.uint32(max(one, other))
    edge = index.latest[second]
    while edge != NONE:
        if edges.first[np.uint32(edge)] == first:
            return int(edge)
        edge = index.earlier[np.uint32(edge)]
    edges.first[count], edges.second[count], edges.contact[count] = first, second, 0
    index.earlier[count], index.latest[second] = index.latest[second], count
    return count


@inline
def add_contact(
    edges: Edges, index: EdgeIndex, count: int, one: int, other: int, contact: Any
) -> int:
    """Returns the new number of edges."""
    if one == other:
        return count
    edge = edge_between(edges, index, count, one, other)
    edges.contact[np.uint32(edge)] += contact
    return max(count, edge + 1)


@inline
def add_row(sums: Array, into: int, source: Array, row: int) -> None:
    total = load(sums, into * MOMENTS, MOMENTS) + load(source, row * MOMENTS, MOMENTS)
    store(sums, into * MOMENTS, total)


@inline
def squared_distance(means: Array, one: Any, others: Array, other: Any) -> Any:
    """Between the looks in two rows of means."""
    total = np.float32(0)
    for axis in range(LOOKS, X):
        gap = means[np.uint32(one), axis] - others[np.uint32(other), axis]
        total += gap * gap
    return total


@inline
def root_of(parent: Array, node: int) -> int:
    node = parent[np.uint32(parent[np.uint32(node)])]
    while parent[np.uint32(node)] != node:
        parent[np.uint32(node)] = parent[np.uint32(parent[np.uint32(node)])]
        node = parent[np.uint32(node)]
    return int(node)


@inline
def number_groups(parent: Array) -> int:
    """Turn a forest whose parents precede their children into group numbers. Returns how many."""
    count = 0
    for node in range(len(parent)):
        is_root = parent[node] == node
        parent[node] = count if is_root else parent[np.uint32(parent[node])]
        count += is_root
    return count


@kernel
def _add_rows(source: Array, group: Array, sums: Array) -> None:
    for node in range(len(group)):
        add_row(sums, group[node], source, node)


@kernel
def _contract_edges(edges: Edges, group: Array, index: EdgeIndex, out: Edges) -> int:
    count = 0
    for edge in range(len(edges.first)):
        one, other = group[np.uint32(edges.first[edge])], group[np.uint32(edges.second[edge])]
        count = add_contact(out, index, count, one, other, edges.contact[edge])
    return count
