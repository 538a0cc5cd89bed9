"""Maximum flow by shortest augmenting paths, for the many small graphs that moves make.

Terminal arcs are folded into one signed `excess` for each node: positive from the source, negative
to the sink. Each search starts from all sources at once, and augments to every sink that it meets.
"""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import inline

_END, _UNSEEN, _SOURCE = -1, -1, -2
_NODES, _ARCS = 0, 1


class FlowNetwork(NamedTuple):
    counts: Array
    excess: Array
    first_arc: Array
    reached_by: Array
    queue: Array
    head: Array
    """Arcs come in opposite pairs, whose numbers differ in the last bit."""
    next_arc: Array
    capacity: Array

    @classmethod
    def allocate(cls, nodes: int, arc_pairs: int) -> "FlowNetwork":
        first_arc, reached_by, queue = np.empty((3, nodes), np.int32)
        head, next_arc = np.empty((2, 2 * arc_pairs), np.int32)
        counts, excess, capacity = (
            np.zeros(2, np.int64),
            np.empty(nodes, np.int64),
            np.empty(2 * arc_pairs, np.int64),
        )
        return cls(counts, excess, first_arc, reached_by, queue, head, next_arc, capacity)


@inline
def clear(network: FlowNetwork) -> None:
    network.counts[_NODES] = network.counts[_ARCS] = 0


@inline
def add_node(network: FlowNetwork, excess: int) -> int:
    node = network.counts[_NODES]
    network.counts[_NODES] += 1
    network.excess[node], network.first_arc[node] = excess, _END
    return int(node)


@inline
def add_arcs(network: FlowNetwork, tail: int, head: int, forward: int, backward: int) -> None:
    arc = np.uint32(network.counts[_ARCS])
    network.counts[_ARCS] += 2
    network.head[arc], network.head[arc + 1] = head, tail
    network.capacity[arc], network.capacity[arc + 1] = forward, backward
    network.next_arc[arc], network.next_arc[arc + 1] = (
        network.first_arc[tail],
        network.first_arc[head],
    )
    network.first_arc[tail], network.first_arc[head] = arc, arc + 1


@inline
def max_flow(network: FlowNetwork) -> int:
    """Returns the flow that crossed arcs. Then `on_source_side` gives the least minimum cut."""
    total, pushed = 0, 1
    while pushed:
        pushed = _search(network)
        total += pushed
    return total


@inline
def on_source_side(network: FlowNetwork, node: int) -> bool:
    return bool(network.reached_by[node] != _UNSEEN)


@inline
def _search(network: FlowNetwork) -> int:
    queued = done = pushed = 0
    for start in range(network.counts[_NODES]):
        network.reached_by[start] = _SOURCE if network.excess[start] > 0 else _UNSEEN
        network.queue[queued] = start
        queued += network.excess[start] > 0
    while done < queued:
        arc = network.first_arc[np.uint32(network.queue[done])]
        done += 1
        while arc != _END:
            node = np.uint32(network.head[np.uint32(arc)])
            if network.capacity[np.uint32(arc)] > 0 and network.reached_by[node] == _UNSEEN:
                network.reached_by[node] = arc
                if network.excess[node] < 0:
                    pushed += _augment(network, int(node))
                if network.capacity[np.uint32(arc)] > 0:
                    network.queue[queued] = node
                    queued += 1
                else:
                    network.reached_by[node] = _UNSEEN
            arc = network.next_arc[np.uint32(arc)]
    return pushed


@inline
def _augment(network: FlowNetwork, sink: int) -> int:
    amount, node = -network.excess[sink], sink
    while network.reached_by[node] != _SOURCE:
        arc = network.reached_by[node]
        amount, node = min(amount, network.capacity[arc]), network.head[arc ^ 1]
    amount = min(amount, network.excess[node])
    network.excess[node] -= amount
    network.excess[sink] += amount
    node = sink
    while network.reached_by[node] != _SOURCE:
        arc = network.reached_by[node]
        network.capacity[arc] -= amount
        network.capacity[arc ^ 1] += amount
        node = network.head[arc ^ 1]
    return int(amount)
