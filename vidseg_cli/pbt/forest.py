"""Probabilistic Boosting Trees as flat arrays, and their posterior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array, round_up
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.lanes import Lanes, bits, convert, higher, load, lower, select, spread, store
from vidseg_cli.pbt.features import (
    BLOCK,
    BLOCK_COLUMNS,
    BLOCK_ROWS,
    STRIP,
    Planes,
    strip_features,
    strip_scratch,
)
from vidseg_cli.pbt.settings import MAX_DEPTH

LEAF = -1
VOTE_UNIT = 48
"""Votes are integers: this many make 1 in H. The settings' limits keep sums within 16 bits."""
FAINT = 0.05
"""A cell goes no deeper with less than this share of its mass."""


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
        strip_scratch(planes),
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
        votes = votes + select(exceeds, spread(forest.vote[stump], BLOCK), 0)
    strength = convert(votes, np.float32) * (1 / VOTE_UNIT) + forest.bias[node]
    return lower(higher(strength, -4), 4)


@inline
def _mix_in(forest: Forest, child: int, low: Lanes, high: Lanes, posterior: Array) -> None:
    """Add the histograms of two siblings, each by its mass."""
    first, second = forest.histogram[child], forest.histogram[child + 1]
    for label in range(len(posterior)):
        share = low * first[label] + high * second[label]
        store(posterior, label * BLOCK, load(posterior, label * BLOCK, BLOCK) + share)


@inline
def _going_on(forest: Forest, child: int, mass: Lanes, share: Lanes, ambiguity: float) -> Lanes:
    """The part of a child's mass that goes through its classifier. The rest takes its histogram."""
    faint = FAINT / len(forest.roots) if forest.child[child] != LEAF else 2.0
    return select((share < 0.5 - ambiguity) | (mass < faint), 0, mass)


@inline
def _wait(scratch: _Scratch, waiting: int, node: int, mass: Lanes) -> int:
    scratch.waiting_node[waiting] = node
    store(scratch.waiting_mass, waiting * BLOCK, mass)
    return waiting + int(bits(mass > 0) != 0)


@inline
def _descend(
    forest: Forest, root: int, features: Array, ambiguity: float, scratch: _Scratch
) -> None:
    """Take a block down a tree."""
    whole, waiting = spread(np.float32(1 / len(forest.roots)), BLOCK), 0
    if forest.child[root] != LEAF:
        waiting = _wait(scratch, waiting, root, whole)
    else:
        for label in range(len(scratch.posterior)):
            total = (
                load(scratch.posterior, label * BLOCK, BLOCK)
                + whole * forest.histogram[root, label]
            )
            store(scratch.posterior, label * BLOCK, total)
    while waiting:
        waiting -= 1
        node = scratch.waiting_node[waiting]
        child, share = forest.child[node], positive_share(_strength(forest, node, features))
        mass = load(scratch.waiting_mass, waiting * BLOCK, BLOCK)
        low, high = mass - mass * share, mass * share
        low_on = _going_on(forest, child, low, 1 - share, ambiguity)
        high_on = _going_on(forest, child + 1, high, share, ambiguity)
        waiting = _wait(scratch, _wait(scratch, waiting, child, low_on), child + 1, high_on)
        _mix_in(forest, child, low - low_on, high - high_on, scratch.posterior)


@kernel
def _predict(
    forest: Forest, planes: Planes, ambiguity: float, scratch: _Scratch, out: Array
) -> None:
    classes, rows, columns = out.shape
    for row in range(0, rows, BLOCK_ROWS):
        for column in range(0, columns, BLOCK_COLUMNS):
            if column % STRIP == 0:
                strip_features(planes, row, column, scratch.features)
            features = scratch.features[column % STRIP // BLOCK_COLUMNS]
            scratch.posterior[:] = 0
            for root in forest.roots:
                _descend(forest, root, features, ambiguity, scratch)
            for label in range(classes):
                for line in range(BLOCK_ROWS):
                    run = load(
                        scratch.posterior, label * BLOCK + line * BLOCK_COLUMNS, BLOCK_COLUMNS
                    )
                    store(out, (label * rows + row + line) * columns + column, run)
