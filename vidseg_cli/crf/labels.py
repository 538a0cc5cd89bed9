"""The labels of a chunk: where they begin, and which leaves may take them (§3.3, eq. 5).

Any leaf may start a label. To prune that set, leaves are visited in time order, and one starts a
label only if no earlier neighbour's label suits it. That also gives the first labelling.
"""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.chunk import Chunk
from vidseg_cli.crf.field import Field, Labelling, Lists, span
from vidseg_cli.crf.graph import (
    AREA,
    LOOKS,
    MOMENTS,
    NONE,
    X,
    add_row,
    group_sums,
    squared_distance,
)
from vidseg_cli.crf.potentials import UNIT, Unary, unary_cost
from vidseg_cli.crf.settings import CrfSettings
from vidseg_cli.kernels import inline, kernel

_DRIFT = 0.3
"""How far a label's looks follow its leaves in each frame."""


class Labels(NamedTuple):
    label: Array
    """int32 (leaves,): each leaf's label, numbered from 0."""
    looks: Array
    """float32 (labels, MOMENTS), in the columns of a graph's means."""


class _Leaves(NamedTuple):
    starts: Array
    sums: Array
    means: Array
    landings: Array

    @classmethod
    def of(cls, chunk: Chunk) -> "_Leaves":
        return cls(chunk.starts, chunk.graph.sums, chunk.graph.means(), chunk.landings)


def start_labels(chunk: Chunk, carried: Labels, settings: CrfSettings) -> Labels:
    """The first labelling. A frame shared with the chunk before keeps the labels `carried` over."""
    count = chunk.starts[-1]
    labels, used = Labels(np.full(count, NONE, np.int32), np.empty((count, MOMENTS), np.float32)), 0
    if chunk.overlap:
        used = len(carried.looks)
        labels.label[: len(carried.label)], labels.looks[:used] = carried
    birth, scratch = (
        round(UNIT * settings.tube_size),
        (np.zeros_like(labels.looks), np.zeros(count, np.int64)),
    )
    used = _start(
        _Leaves.of(chunk), chunk.neighbours(), Unary.of(settings), birth, used, labels, *scratch
    )
    return Labels(labels.label, labels.looks[:used])


def mean_looks(chunk: Chunk, labels: Labels) -> Labels:
    """The same labels, each with the mean looks of its leaves."""
    sums = group_sums(chunk.graph.sums, labels.label, len(labels.looks))
    return Labels(labels.label, sums / sums[:, :1])


def pose_field(
    chunk: Chunk, labels: Labels, keep_lives: bool, settings: CrfSettings
) -> tuple[Field, Labelling]:
    """Eq. 5: a leaf may keep its label, or take that of a leaf with which it shares a clique.

    With `keep_lives`, every label stays in just the frames that it is in: its largest leaf in each
    is pinned, as is a frame shared with the chunk before.
    """
    members, count = chunk.members, len(labels.looks)
    cliques = Lists.gather(members.item, members.keys(), members.value, chunk.starts[-1])
    sizes = np.diff(members.start).astype(np.int64)
    found = np.empty((3, len(labels.label) + sizes @ (sizes - 1)), np.int32)
    labelling = Labelling(labels.label.copy(), np.zeros_like(labels.label))
    scratch = _Presence(
        np.zeros((count, MOMENTS), np.float32), *np.full((3, count), NONE, np.int32)
    )
    terms = _Leaves.of(chunk), labels.looks, Unary.of(settings), members, cliques
    used = _allow(*terms, chunk.overlap, keep_lives, labelling, scratch, found)
    candidates = Lists.gather(found[0, :used], found[1, :used], found[2, :used], count)
    return Field(candidates, chunk.neighbours(), members, cliques, chunk.slopes), labelling


class _Presence(NamedTuple):
    """Of each label, in the latest frame that has it."""

    sums: Array
    frame: Array
    largest_leaf: Array
    offered_to: Array


@inline
def _cost(
    leaves: _Leaves, unary: Unary, leaf: int, looks: Array, label: int, x: float, y: float
) -> int:
    place_gap = (leaves.means[leaf, X] - x) ** 2 + (leaves.means[leaf, X + 1] - y) ** 2
    return unary_cost(
        unary,
        leaves.sums[leaf, AREA],
        squared_distance(leaves.means, leaf, looks, label),
        place_gap,
    )


@inline
def _follow(leaves: _Leaves, labels: Labels, frame: int, totals: Array) -> None:
    """Move each label of the frame before to where its leaves land, and its looks toward theirs."""
    earlier = range(leaves.starts[frame - 1], leaves.starts[frame])
    for leaf in earlier:
        label, area = labels.label[leaf], leaves.sums[leaf, AREA]
        add_row(totals, label, leaves.sums, leaf)
        for axis in range(2):
            totals[label, X + axis] += (
                area * leaves.landings[leaf, axis] - leaves.sums[leaf, X + axis]
            )
    for leaf in earlier:
        looks, total = labels.looks[labels.label[leaf]], totals[labels.label[leaf]]
        if total[AREA]:
            for moment in range(LOOKS, X):
                looks[moment] += _DRIFT * (total[moment] / total[AREA] - looks[moment])
            looks[X], looks[X + 1] = total[X] / total[AREA], total[X + 1] / total[AREA]
            total[:] = 0


@kernel
def _start(
    leaves: _Leaves,
    neighbours: Lists,
    unary: Unary,
    birth: int,
    count: int,
    labels: Labels,
    totals: Array,
    pull: Array,
) -> int:
    label, looks = labels
    for frame in range(len(leaves.starts) - 1):
        if frame:
            _follow(leaves, labels, frame, totals)
        for leaf in range(leaves.starts[frame], leaves.starts[frame + 1]):
            if label[leaf] != NONE:
                continue
            for at in span(neighbours, leaf):
                if neighbours.item[at] < leaf:
                    pull[label[neighbours.item[at]]] += neighbours.value[at] + 1
            best, least = count, birth
            for at in span(neighbours, leaf):
                offered = label[neighbours.item[at]]
                if offered != NONE and pull[offered]:
                    cost = _cost(
                        leaves,
                        unary,
                        leaf,
                        looks,
                        offered,
                        looks[offered, X],
                        looks[offered, X + 1],
                    )
                    if cost - pull[offered] < least:
                        best, least = offered, cost - pull[offered]
                    pull[offered] = 0
            label[leaf] = best
            if best == count:
                for moment in range(MOMENTS):
                    looks[best, moment] = leaves.means[leaf, moment]
                count += 1
    return count


@inline
def _note_presence(leaves: _Leaves, label: Array, frame: int, presence: _Presence) -> None:
    for leaf in range(leaves.starts[frame], leaves.starts[frame + 1]):
        own = label[leaf]
        if presence.frame[own] != frame:
            presence.frame[own], presence.largest_leaf[own] = frame, leaf
            presence.sums[own] = 0
        add_row(presence.sums, own, leaves.sums, leaf)
        if leaves.sums[leaf, AREA] > leaves.sums[presence.largest_leaf[own], AREA]:
            presence.largest_leaf[own] = leaf


@inline
def _offer(
    leaves: _Leaves,
    looks: Array,
    unary: Unary,
    presence: _Presence,
    leaf: int,
    label: int,
    found: Array,
    at: int,
) -> None:
    sums = presence.sums[label]
    presence.offered_to[label], found[0, at], found[1, at] = leaf, label, leaf
    found[2, at] = _cost(
        leaves, unary, leaf, looks, label, sums[X] / sums[AREA], sums[X + 1] / sums[AREA]
    )


@kernel
def _allow(
    leaves: _Leaves,
    looks: Array,
    unary: Unary,
    members: Lists,
    cliques: Lists,
    overlap: int,
    keep_lives: bool,
    labelling: Labelling,
    presence: _Presence,
    found: Array,
) -> int:
    count = 0
    for frame in range(len(leaves.starts) - 1):
        _note_presence(leaves, labelling.label, frame, presence)
        oldest = frame if keep_lives else max(frame - 1, 0)
        for leaf in range(leaves.starts[max(frame, overlap)], leaves.starts[frame + 1]):
            own = labelling.label[leaf]
            if keep_lives and presence.largest_leaf[own] == leaf:
                continue
            _offer(leaves, looks, unary, presence, leaf, own, found, count)
            labelling.cost[leaf] = found[2, count]
            count += 1
            for place in span(cliques, leaf):
                for at in span(members, cliques.item[place]):
                    label = labelling.label[np.uint32(members.item[at])]
                    if presence.offered_to[label] != leaf and presence.frame[label] >= oldest:
                        _offer(leaves, looks, unary, presence, leaf, label, found, count)
                        count += 1
    return count
