"""The random field of one chunk, and its energy (eq. 3), apart from any solver."""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import inline, kernel


class Lists(NamedTuple):
    """One list for each key, end to end. Each item may carry an integer."""

    start: Array
    item: Array
    value: Array

    @classmethod
    def gather(cls, keys: Array, items: Array, values: Array, count: int) -> "Lists":
        """Items keep their order within each of the `count` lists."""
        lists = cls(np.zeros(count + 2, np.int32), *np.empty((2, len(keys)), np.int32))
        keys, items, values = (
            np.ascontiguousarray(each, np.int32) for each in (keys, items, values)
        )
        _gather(keys, items, values, lists)
        return lists._replace(start=lists.start[:-1])

    def keys(self) -> Array:
        """The key of each item."""
        return np.repeat(np.arange(len(self.start) - 1, dtype=np.int32), np.diff(self.start))


class Field(NamedTuple):
    candidates: Lists
    """For each label, the leaves that may take it, in order, with their unary costs (eq. 5)."""
    neighbours: Lists
    """For each leaf, its neighbours, with the cost of differing from each (eq. 6)."""
    members: Lists
    """For each clique, its leaves, with how much each counts."""
    cliques: Lists
    """For each leaf, its cliques, with how much it counts in each."""
    slopes: Array
    """For each clique, (γmax - γ) / |c|."""

    def energy(self, labelling: "Labelling") -> int:
        """Eq. 3. With Q = |c| / 2, eq. 8 falls from γmax once one label holds half of a clique."""
        labels, (_, neighbour, weight) = labelling.label, self.neighbours
        pairwise = (
            weight[labels[self.neighbours.keys()] != labels[neighbour]].sum(dtype=np.int64) // 2
        )
        clique, (_, member, mass) = self.members.keys(), self.members
        pairs, pair = np.unique(np.stack([clique, labels[member]]), axis=1, return_inverse=True)
        size, held = np.bincount(clique, mass, len(self.slopes)), np.bincount(pair, mass)
        relief = self.slopes[pairs[0]] @ np.maximum(2 * held - size[pairs[0]], 0)
        return int(labelling.cost.sum(dtype=np.int64) + pairwise + self.slopes @ size - relief)


class Labelling(NamedTuple):
    label: Array
    cost: Array
    """Each leaf's unary cost under its label."""


@inline
def span(lists: Lists, key: int) -> range:
    """The positions of one list's items. They are unsigned, which spares the test for wrapping."""
    return range(np.uint32(lists.start[np.uint32(key)]), np.uint32(lists.start[np.uint32(key + 1)]))


@kernel
def _gather(keys: Array, items: Array, values: Array, lists: Lists) -> None:
    for key in keys:
        lists.start[np.uint32(key + 2)] += 1
    for key in range(2, len(lists.start)):
        lists.start[key] += lists.start[key - 1]
    for index, key in enumerate(keys):
        at = np.uint32(lists.start[np.uint32(key + 1)])
        lists.start[np.uint32(key + 1)] = at + 1
        lists.item[at], lists.value[at] = items[index], values[index]
