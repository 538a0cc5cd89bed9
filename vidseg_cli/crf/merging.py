"""The graph of a whole video's tubes, and merging it until a wanted number is left."""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.chunk import Chunk
from vidseg_cli.crf.graph import (
    AREA,
    Edges,
    RegionGraph,
    contract,
    contract_edges,
    group_sums,
    number_groups,
    squared_distance,
)
from vidseg_cli.kernels import kernel

_FLAT_ERROR = 40
"""Squared error charged even between equal looks, which evens out the sizes of tubes."""
_CONTACT_POWER = 0.29
_ROUND_SHARE = 0.4
"""In each round, the tubes with this cheapest share of best offers may merge."""
_NEARLY_BEST = 1.3


class Tubes(NamedTuple):
    graph: RegionGraph
    lives: Array
    """int32 (tubes, 2): first and last frame."""

    def merged(self, group: Array, groups: int) -> "Tubes":
        return Tubes(contract(self.graph, group, groups), _merged_lives(self.lives, group, groups))


class TubeGraph:
    """Gathers `Tubes` chunk by chunk. This is all that grows with the video."""

    def __init__(self) -> None:
        self._parts: list[tuple[Array, Array, Array, Edges]] = []
        self.frames = self.count = 0

    def add(self, chunk: Chunk, tubes: Array) -> None:
        known, group = (each.astype(np.int32) for each in np.unique(tubes, return_inverse=True))
        fresh = slice(chunk.starts[chunk.overlap], None)
        frames = (self.frames - chunk.overlap + chunk.frame_of_leaf())[:, None]
        sums = group_sums(chunk.graph.sums[fresh], group[fresh], len(known))
        first, second, contact = contract_edges(chunk.graph.edges, group, len(known))
        edges = Edges(known.take(first), known.take(second), contact.copy())
        self._parts.append((known, sums, _merged_lives(frames, group, len(known)), edges))
        self.frames, self.count = self.frames + len(chunk.runs), max(self.count, int(known[-1]) + 1)

    def whole(self) -> Tubes:
        *columns, edge_parts = zip(*self._parts, strict=True)
        tube, sums, lives = map(np.concatenate, columns)
        edges = Edges.joined(edge_parts, [0] * len(edge_parts))
        edges = contract_edges(edges, np.arange(self.count, dtype=np.int32), self.count)
        return Tubes(
            RegionGraph(group_sums(sums, tube, self.count), edges),
            _merged_lives(lives, tube, self.count),
        )


def merge_down(tubes: Tubes, wanted: int) -> tuple[Tubes, Array]:
    """The merged tubes, and which one each tube joined. Only tubes that touch can merge."""
    group = np.arange(len(tubes.lives), dtype=np.int32)
    while len(tubes.lives) > wanted and len(tubes.graph.edges.first):
        step, count = _match(tubes, wanted)
        tubes, group = tubes.merged(step, count), step.take(group)
    return tubes, group


def _merged_lives(lives: Array, group: Array, groups: int) -> Array:
    first, last = np.full(groups, np.iinfo(np.int32).max, np.int32), np.zeros(groups, np.int32)
    np.minimum.at(first, group, lives[:, 0])
    np.maximum.at(last, group, lives[:, -1])
    return np.column_stack([first, last])


def _match(tubes: Tubes, wanted: int) -> tuple[Array, int]:
    """One round: pair off tubes whose merge is cheap, and about the best for both."""
    edges, count = tubes.graph.edges, len(tubes.lives)
    costs, best = np.empty(len(edges.first), np.float32), np.full(count, np.inf, np.float32)
    _merge_costs(
        tubes, tubes.graph.means(), edges.contact ** np.float32(-_CONTACT_POWER), costs, best
    )
    offers = best[best < np.inf]
    rank = int(len(offers) * _ROUND_SHARE)
    cheap = np.flatnonzero(costs <= np.partition(offers, rank)[rank])
    group = np.arange(count, dtype=np.int32)
    order = cheap[np.argsort(costs[cheap], kind="stable")]
    return group, _pair_off(edges, order, costs, best, count - wanted, group)


@kernel
def _merge_costs(tubes: Tubes, means: Array, aloofness: Array, costs: Array, best: Array) -> None:
    """Ward's criterion, less for tubes that touch much, more for those that live side by side."""
    (sums, edges), lives = tubes
    for edge in range(len(costs)):
        one, other = np.uint32(edges.first[edge]), np.uint32(edges.second[edge])
        size = sums[one, AREA] * sums[other, AREA] / (sums[one, AREA] + sums[other, AREA])
        error = size * (squared_distance(means, one, means, other) + _FLAT_ERROR)
        together = min(lives[one, 1], lives[other, 1]) - max(lives[one, 0], lives[other, 0]) + 1
        costs[edge] = error * aloofness[edge] * np.sqrt(1 + together)
        best[one], best[other] = min(best[one], costs[edge]), min(best[other], costs[edge])


@kernel
def _pair_off(
    edges: Edges, order: Array, costs: Array, best: Array, most: int, parent: Array
) -> int:
    for edge in order:
        one, other = edges.first[edge], edges.second[edge]
        if most and costs[edge] <= _NEARLY_BEST * min(best[one], best[other]):
            parent[other], best[one], best[other] = one, -1, -1
            most -= 1
    return number_groups(parent)
