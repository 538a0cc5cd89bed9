"""A chunk of frames (§4): its leaves, and all the terms on them that do not depend on labels."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.cliques import clique_members, contrasts, temporal_chains
from vidseg_cli.crf.describing import Described
from vidseg_cli.crf.field import Lists
from vidseg_cli.crf.graph import AREA, Edges, RegionGraph
from vidseg_cli.crf.potentials import clique_slopes
from vidseg_cli.crf.runs import Runs
from vidseg_cli.crf.settings import CrfSettings
from vidseg_cli.workers import Workers

_TEMPORAL_CONTACT = 3
"""What a pixel of overlap counts for as a contact, against one of shared border."""


class Chunk(NamedTuple):
    """Consecutive frames of one shot. Leaves are numbered through, frame after frame."""

    starts: Array
    """Where each frame's leaves start, and then their count."""
    graph: RegionGraph
    weights: Array
    """Eq. 6 for each edge of the graph."""
    members: Lists
    slopes: Array
    landings: Array
    """Where the centre of each leaf is in the next frame. The last frame has none."""
    extents: Array
    runs: list[Runs]
    """The new frames: all, or all but a first one that ended the chunk before."""

    @property
    def overlap(self) -> int:
        """How many frames are shared with the chunk before."""
        return len(self.starts) - 1 - len(self.runs)

    def frame_of_leaf(self) -> Array:
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def neighbours(self) -> Lists:
        first, second, _ = self.graph.edges
        ends = np.append(second, first), np.append(first, second)
        return Lists.gather(*ends, np.tile(self.weights, 2), self.starts[-1])


def chunks(
    frames: Iterable[Described], overlap: int, settings: CrfSettings, workers: Workers
) -> Iterator[Chunk]:
    """An `overlap` of 1 says that the first frame ended an earlier run's last chunk."""
    return workers.map(
        lambda part: _assemble(*part, settings), _split(frames, settings.chunk, overlap)
    )


def _split(
    frames: Iterable[Described], length: int, overlap: int
) -> Iterator[tuple[list[Described], int]]:
    part: list[Described] = []
    for frame in frames:
        if part and (frame.overlaps is None or len(part) == length + overlap):
            if len(part) > overlap:
                yield part, overlap
            overlap = 0 if frame.overlaps is None else 1
            part = part[len(part) - overlap :]
        part.append(frame)
    if len(part) > overlap:
        yield part, overlap


def _assemble(frames: Sequence[Described], overlap: int, settings: CrfSettings) -> Chunk:
    starts = np.cumsum([0, *(len(frame.extents) for frame in frames)], dtype=np.int32)
    fresh, links = frames[overlap:], [frame.overlaps for frame in frames[1:] if frame.overlaps]
    spatial = Edges.joined([frame.regions.graph.edges for frame in fresh], starts[overlap:-1])
    temporal = Edges.joined([link.edges for link in links], starts[:-2])
    temporal.contact[:] *= _TEMPORAL_CONTACT
    sums = np.concatenate([frame.regions.graph.sums for frame in frames])
    graph = RegionGraph(sums, Edges.joined([spatial, temporal], [0, 0]))
    weights = [frame.spatial_weights for frame in fresh] + [
        frame.temporal_weights for frame in frames[1:]
    ]

    groupings = [*temporal_chains(links, starts, settings.overlap)]
    if settings.spatial_cliques:
        groupings += [
            *np.hstack(
                [
                    frame.regions.ancestors + start
                    for frame, start in zip(frames, starts, strict=False)
                ]
            )
        ]
    masses = np.ceil(sums[:, AREA]) if settings.weigh_by_size else np.ones(len(sums))
    members = clique_members(groupings, masses.astype(np.int32))
    return Chunk(
        starts,
        graph,
        np.concatenate(weights),
        members,
        clique_slopes(contrasts(members, sums, graph.means()), settings),
        np.concatenate([np.empty((0, 2), np.float32), *(link.landings for link in links)]),
        np.concatenate([frame.extents for frame in frames]),
        [frame.runs for frame in fresh],
    )
