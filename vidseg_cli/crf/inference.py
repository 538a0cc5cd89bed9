"""Minimising a field's energy, with disjoint label subspaces solved side by side (§4).

The chunk is cut into zones. A label belongs to a zone's subspace if every leaf that may take it
shares terms only with leaves of that zone. Moves in different subspaces cannot affect each other,
so the result does not depend on their order. The labels left over are solved afterwards.
"""

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.field import Field, Labelling, span
from vidseg_cli.crf.moves import Move, expand, swap
from vidseg_cli.crf.settings import CrfSettings
from vidseg_cli.kernels import kernel
from vidseg_cli.workers import Workers

ZONES = 4
_SHARED = ZONES


def zones(places: Array) -> Array:
    """The quarter in which each of (leaves, 2) lies."""
    beyond = places > places[::16].mean(axis=0)
    quarters: Array = beyond[:, 0] + 2 * beyond[:, 1].view(np.uint8)
    return quarters


def minimise(
    field: Field, labelling: Labelling, zone: Array, settings: CrfSettings, workers: Workers
) -> None:
    """Lower the energy of `labelling` in place."""
    subspace = label_subspaces(field, zone)

    def solve(part: int) -> int:
        labels, move, changed = np.flatnonzero(subspace == part), Move.allocate(field), 0
        if settings.moves != "swap":
            changed += expand(field, labelling, labels, move)
        if settings.moves != "expansion":
            changed += swap(field, labelling, _rivals(field, labelling, subspace == part), move)
        return changed

    for _ in range(settings.cycles):
        if not sum(workers.map(solve, range(ZONES))) + solve(_SHARED):
            break


def label_subspaces(field: Field, zone: Array) -> Array:
    """Each label's zone, or ZONES if it belongs to none."""
    subspace = np.empty(len(field.candidates.start) - 1, np.uint8)
    _subspaces(field, zone, zone.copy(), subspace)
    return subspace


def _rivals(field: Field, labelling: Labelling, chosen: Array) -> Array:
    """Pairs of a chosen label and the present label of a leaf that may take it."""
    alpha = field.candidates.keys()
    leaves, alpha = field.candidates.item[chosen[alpha]], alpha[chosen[alpha]]
    pairs = np.column_stack([alpha, labelling.label[leaves]])
    return np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)


@kernel
def _subspaces(field: Field, zone: Array, inner_zone: Array, subspace: Array) -> None:
    for leaf in range(len(zone)):
        mixed = False
        for at in span(field.neighbours, leaf):
            mixed |= zone[np.uint32(field.neighbours.item[at])] != zone[leaf]
        if mixed:
            inner_zone[leaf] = _SHARED
    for clique in range(len(field.slopes)):
        first, mixed = zone[field.members.item[field.members.start[clique]]], False
        for at in span(field.members, clique):
            mixed |= zone[np.uint32(field.members.item[at])] != first
        if mixed:
            for at in span(field.members, clique):
                inner_zone[field.members.item[at]] = _SHARED
    for label in range(len(subspace)):
        low, high = _SHARED, 0
        for at in span(field.candidates, label):
            inner = inner_zone[np.uint32(field.candidates.item[at])]
            low, high = min(low, inner), max(high, inner)
        subspace[label] = low if low == high else _SHARED
