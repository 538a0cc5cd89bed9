"""α-expansion and αβ-swap (§3.4), each solved exactly by one minimum cut.

Both are one binary choice for a few leaves: take α, or rest on another label. That is the leaf's
present label in an expansion, and β in a swap. A node's excess is its gain from taking α, and an
arc is paid when its tail takes α and its head does not.
"""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.field import Field, Labelling, span
from vidseg_cli.crf.graph import NONE
from vidseg_cli.crf.maxflow import FlowNetwork, add_arcs, add_node, clear, max_flow, on_source_side
from vidseg_cli.kernels import inline, kernel


class Move(NamedTuple):
    """Scratch space for one move after another."""

    network: FlowNetwork
    leaf: Array
    alpha_cost: Array
    node_of_leaf: Array

    @classmethod
    def allocate(cls, field: Field) -> "Move":
        leaves, cliques = len(field.neighbours.start) - 1, len(field.slopes)
        arcs = len(field.neighbours.item) + 2 * len(field.members.item)
        network = FlowNetwork.allocate(leaves + 2 * cliques + 1, arcs)
        leaf, alpha_cost = np.empty((2, leaves), np.int32)
        return cls(network, leaf, alpha_cost, np.full(leaves, NONE, np.int32))


@kernel
def expand(field: Field, labelling: Labelling, labels: Array, move: Move) -> int:
    """Expand each of `labels` in turn. Returns how many leaves changed."""
    changed = 0
    for alpha in labels:
        clear(move.network)
        count = 0
        for at in span(field.candidates, alpha):
            leaf = field.candidates.item[at]
            if labelling.label[leaf] != alpha:
                count = _enter(labelling, move, leaf, field.candidates.value[at])
        changed += _cut(field, labelling, move, alpha, count)
    return changed


@kernel
def swap(field: Field, labelling: Labelling, pairs: Array, move: Move) -> int:
    """Swap each of the (α, β) `pairs` in turn. Returns how many leaves changed, on balance."""
    changed = 0
    leaves, costs = field.candidates.item, field.candidates.value
    for pair in range(len(pairs)):
        alpha, beta = pairs[pair, 0], pairs[pair, 1]
        clear(move.network)
        count, other, end = 0, field.candidates.start[beta], field.candidates.start[beta + 1]
        had_alpha = 0
        for at in span(field.candidates, alpha):
            leaf = leaves[at]
            while other < end and leaves[other] < leaf:
                other += 1
            label = labelling.label[leaf]
            if other < end and leaves[other] == leaf and (label == alpha) | (label == beta):
                had_alpha += label == alpha
                labelling.label[leaf], labelling.cost[leaf] = beta, costs[other]
                count = _enter(labelling, move, leaf, costs[at])
        changed += abs(_cut(field, labelling, move, alpha, count) - had_alpha)
    return changed


@inline
def _enter(labelling: Labelling, move: Move, leaf: int, alpha_cost: int) -> int:
    node = add_node(move.network, labelling.cost[leaf] - alpha_cost)
    move.leaf[node], move.alpha_cost[node], move.node_of_leaf[leaf] = leaf, alpha_cost, node
    return node + 1


@inline
def _cut(field: Field, labelling: Labelling, move: Move, alpha: int, count: int) -> int:
    """Give α to those of the `count` entered leaves that should take it, and count them."""
    for node in range(count):
        _add_pairwise(field, labelling.label, move, alpha, node)
        for at in span(field.cliques, move.leaf[node]):
            _add_clique(field, labelling.label, move, alpha, field.cliques.item[at], node)
    max_flow(move.network)
    taken = 0
    for node in range(count):
        leaf = move.leaf[node]
        move.node_of_leaf[leaf] = NONE
        if on_source_side(move.network, node):
            labelling.label[leaf], labelling.cost[leaf] = alpha, move.alpha_cost[node]
            taken += 1
    return taken


@inline
def _add_pairwise(field: Field, labels: Array, move: Move, alpha: int, node: int) -> None:
    own, gain = labels[move.leaf[node]], 0
    for at in span(field.neighbours, move.leaf[node]):
        neighbour, weight = np.uint32(field.neighbours.item[at]), field.neighbours.value[at]
        other, label = move.node_of_leaf[neighbour], labels[neighbour]
        gain += weight * ((label == alpha) - ((label == own) & (other == NONE)))
        if other > node:
            add_arcs(move.network, node, other, weight, weight * (label == own))
            gain += weight * (label != own)
    move.network.excess[node] += gain


@inline
def _add_clique(
    field: Field, labels: Array, move: Move, alpha: int, clique: int, node: int
) -> None:
    """Eq. 8, from the clique's first leaf in the move. It takes one extra node for the chance that
    α comes to hold over half of it, and one for the chance that another label keeps over half."""
    members, slope = field.members, field.slopes[clique]
    size = alpha_at_most = leader = lead = 0
    for at in span(members, clique):
        leaf, mass = np.uint32(members.item[at]), members.value[at]
        if NONE < move.node_of_leaf[leaf] < node:
            return
        size += mass
        alpha_at_most += mass * ((labels[leaf] == alpha) | (move.node_of_leaf[leaf] != NONE))
        lead += mass if labels[leaf] == leader else -mass  # Boyer and Moore's majority vote.
        if lead < 0:
            leader, lead = labels[leaf], -lead
    held = 0
    for at in span(members, clique):
        held += members.value[at] * (labels[np.uint32(members.item[at])] == leader)
    wins = (
        add_node(move.network, slope * (2 * alpha_at_most - size))
        if 2 * alpha_at_most > size
        else NONE
    )
    loses = (
        add_node(move.network, slope * (size - 2 * held))
        if 2 * held > size and leader != alpha
        else NONE
    )
    for at in span(members, clique):
        member = move.node_of_leaf[np.uint32(members.item[at])]
        if member != NONE and wins != NONE:
            add_arcs(move.network, wins, member, 2 * slope * members.value[at], 0)
        if member != NONE and loses != NONE and labels[members.item[at]] == leader:
            add_arcs(move.network, member, loses, 2 * slope * members.value[at], 0)
