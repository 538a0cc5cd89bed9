"""The list S of §3.3: the nodes that have an improving shift, steepest first."""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import inline

_NODE_BITS = 32
_NODE_MASK = (1 << _NODE_BITS) - 1


class ShiftQueue(NamedTuple):
    """A binary heap whose entries can be changed in place."""

    heap: Array
    """int64: the length, then from 1 on each entry as its gradient above its node."""
    place: Array
    """int32 (nodes,): where a node is in the heap, or 0."""

    @classmethod
    def allocate(cls, nodes: int) -> "ShiftQueue":
        return cls(np.zeros(nodes + 1, np.int64), np.zeros(nodes, np.int32))

    def clear(self) -> None:
        self.place[self.heap[1 : self.heap[0] + 1] & _NODE_MASK] = 0
        self.heap[0] = 0


@inline
def steepest(queue: ShiftQueue) -> int:
    """The node whose shift is steepest, or -1."""
    return int(queue.heap[1] & _NODE_MASK) if queue.heap[0] else -1


@inline
def update(queue: ShiftQueue, node: int, gradient: int) -> None:
    """Enter, move or drop a node: only negative gradients are kept."""
    place, entry = int(queue.place[node]), (gradient << _NODE_BITS) | node
    if gradient >= 0:
        if not place:
            return
        queue.place[node] = 0
        entry = queue.heap[queue.heap[0]]
        queue.heap[0] -= 1
        if place > queue.heap[0]:
            return
    elif not place:
        queue.heap[0] += 1
        place = queue.heap[0]
    _settle(queue, place, entry)


@inline
def _settle(queue: ShiftQueue, place: int, entry: int) -> None:
    heap = queue.heap
    while place > 1 and heap[place >> 1] > entry:
        _put(queue, place, heap[place >> 1])
        place >>= 1
    while 2 * place <= heap[0]:
        child = 2 * place + (heap[min(2 * place + 1, heap[0])] < heap[2 * place])
        if heap[child] >= entry:
            break
        _put(queue, place, heap[child])
        place = child
    _put(queue, place, entry)


@inline
def _put(queue: ShiftQueue, place: int, entry: int) -> None:
    queue.heap[np.uint64(place)] = entry
    queue.place[entry & _NODE_MASK] = place
