"""Probabilistic Boosting Trees as flat arrays, and their posterior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array, round_up
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.lanes import Lanes, bits, convert, higher, load, lower, select, spread, store
from vidseg_cli.pbt.features import BLOCK, BLOCK_COLUMNS, BLOCK_ROWS, Planes, block_features
from vidseg_cli.pbt.settings import MAX_DEPTH

LEAF = -1
VOTE_UNIT = 48
"""Votes are integers: this many make 1 in H. The settings' limits keep sums within 16 bits."""


class Forest(NamedTuple):
    """A node's strong classifier is H(x) = bias + the votes of its stumps that x exceeds."""

    roots: Array
    """int32 (trees,)"""
    child: Array
    """int32 (nodes,): the child for H < 0, with the other right after it; or LEAF."""
    histogram: Array
    """float32 (nodes, classes): the classes of the training samples that came here."""
    bias: Array
    """float32 (nodes,)"""
    first_stump: Array
    """int32 (nodes + 1,)"""
    feature: Array
    """uint16 (stumps,)"""
    threshold: Array
    """uint8 (stumps,)"""
    vote: Array
    """int16 (stumps,)"""


class _Scratch(NamedTuple):
    features: Array
    posterior: Array
    waiting_node: Array
    waiting_mass: Array


def join(forests: Sequence[Forest]) -> Forest:
    """One forest that holds the trees of all."""
    shifted: list[Forest] = []
    nodes = stumps = 0
    for forest in forests:
        shifted.append(
            forest._replace(
                roots=forest.roots + nodes,
                child=np.where(forest.child == LEAF, LEAF, forest.child + nodes),
                first_stump=forest.first_stump[bool(shifted) :] + stumps,
            )
        )
        nodes, stumps = nodes + len(forest.child), stumps + len(forest.vote)
    return Forest(*map(np.concatenate, zip(*shifted, strict=True)))


def posterior(forest: Forest, planes: Planes, shape: tuple[int, ...], ambiguity: float) -> Array:
    """The trees' mean P(class | cell) as float32 (classes, rows, columns)."""
    classes, (rows, columns) = forest.histogram.shape[1], shape
    out = np.empty((classes, round_up(rows, BLOCK_ROWS), round_up(columns, BLOCK_COLUMNS)), "f4")
    scratch = _Scratch(
        np.empty((len(planes.offsets), BLOCK), np.uint8),
        np.empty((classes, BLOCK), np.float32),
        np.empty(MAX_DEPTH + 2, np.int32),
        np.empty((MAX_DEPTH + 2, BLOCK), np.float32),
    )
    _predict(forest, planes, float(ambiguity), scratch, out)
    return out[:, :rows, :columns]


@inline
def positive_share(strength: Lanes) -> Lanes:
    """q(+1|x) = 1 / (1 + exp(-2 H)), by a Padé form of tanh, for H within ±4."""
    square = strength * strength
    tanh = strength * ((square + 105) * square + 945) / ((square * 15 + 420) * square + 945)
    return tanh * 0.499 + 0.5


@inline
def _strength(forest: Forest, node: int, features: Array) -> Lanes:
    votes = spread(np.int16(0), BLOCK)
    for signed in range(forest.first_stump[node], forest.first_stump[node + 1]):
        stump = np.uint64(signed)
        exceeds = load(features, forest.feature[stump] * BLOCK, BLOCK) > forest.threshold[stump]
        votes = select(exceeds, votes + forest.vote[stump], votes)
    strength = convert(votes, np.float32) * (1 / VOTE_UNIT) + forest.bias[node]
    return lower(higher(strength, -4), 4)


@inline
def _mix_in(forest: Forest, node: int, mass: Lanes, posterior: Array) -> None:
    for label in range(len(posterior)):
        share = mass * forest.histogram[node, label]
        store(posterior, label * BLOCK, load(posterior, label * BLOCK, BLOCK) + share)


@inline
def _descend(forest: Forest, root: int, ambiguity: float, scratch: _Scratch) -> None:
    """Take a block down a tree. A cell that avoids a child takes that child's histogram."""
    scratch.waiting_node[0] = root
    store(scratch.waiting_mass, 0, spread(np.float32(1 / len(forest.roots)), BLOCK))
    waiting = 1
    while waiting:
        waiting -= 1
        node, mass = (
            scratch.waiting_node[waiting],
            load(scratch.waiting_mass, waiting * BLOCK, BLOCK),
        )
        if forest.child[node] == LEAF:
            _mix_in(forest, node, mass, scratch.posterior)
            continue
        share = positive_share(_strength(forest, node, scratch.features))
        for child in range(forest.child[node], forest.child[node] + 2):
            share = 1 - share
            settled = mass * share
            if forest.child[child] != LEAF:
                going_on = select(share < 0.5 - ambiguity, 0, settled)
                if bits(going_on > 0):
                    scratch.waiting_node[waiting] = child
                    store(scratch.waiting_mass, waiting * BLOCK, going_on)
                    waiting += 1
                    settled = settled - going_on
            _mix_in(forest, child, settled, scratch.posterior)


@kernel
def _predict(
    forest: Forest, planes: Planes, ambiguity: float, scratch: _Scratch, out: Array
) -> None:
    classes, rows, columns = out.shape
    for row in range(0, rows, BLOCK_ROWS):
        for column in range(0, columns, BLOCK_COLUMNS):
            block_features(planes, row, column, scratch.features)
            scratch.posterior[:] = 0
            for root in forest.roots:
                _descend(forest, root, ambiguity, scratch)
            for label in range(classes):
                for line in range(BLOCK_ROWS):
                    run = load(
                        scratch.posterior, label * BLOCK + line * BLOCK_COLUMNS, BLOCK_COLUMNS
                    )
                    store(out, (label * rows + row + line) * columns + column, run)
