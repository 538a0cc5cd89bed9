"""Tubes for a video of any length: overlapping chunks, with tubes carried across them (§4)."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.chunk import Chunk, chunks
from vidseg_cli.crf.describing import Picture, describe
from vidseg_cli.crf.graph import NONE, PLACE
from vidseg_cli.crf.inference import minimise, zones
from vidseg_cli.crf.labels import Labels, mean_looks, pose_field, start_labels
from vidseg_cli.crf.runs import Runs
from vidseg_cli.crf.settings import CrfSettings
from vidseg_cli.workers import Workers


class Carry(NamedTuple):
    """All that the next chunk needs to know of this one: the state of its last frame's leaves."""

    label: Array
    looks: Array
    tubes: Array
    next_tube: Array

    @classmethod
    def nothing(cls) -> "Carry":
        return cls(np.empty(0, np.int32), np.empty(0), np.empty(0, np.int64), np.array(0))


class TubeFrame(NamedTuple):
    runs: Runs
    tubes: Array
    """(leaves,): each leaf's tube. Tubes are numbered from 0, and are unbroken in time."""
    extents: Array
    """What the tube table needs of each leaf."""
    carry: Carry | None
    """At the end of a chunk: what `find_tubes` needs to go on from this frame."""


class Tracked(NamedTuple):
    chunk: Chunk
    tubes: Array
    """(leaves,)"""
    carry: Carry

    def frames(self) -> Iterator[TubeFrame]:
        starts = self.chunk.starts[self.chunk.overlap :]
        for runs, start, end in zip(self.chunk.runs, starts, starts[1:], strict=False):
            carry = self.carry if end == starts[-1] else None
            yield TubeFrame(runs, self.tubes[start:end], self.chunk.extents[start:end], carry)


def find_tubes(
    pictures: Iterable[Picture], settings: CrfSettings, workers: Workers, carry: Carry | None = None
) -> Iterator[TubeFrame]:
    """One result for each picture, in order. Memory does not grow with their number.

    Given a `carry`, the first picture is the one that it came with, and has no result.
    """
    for tracked in track(pictures, settings, workers, carry, solve=True):
        yield from tracked.frames()


def track(
    pictures: Iterable[Picture],
    settings: CrfSettings,
    workers: Workers,
    carry: Carry | None,
    solve: bool,
) -> Iterator[Tracked]:
    """Give every leaf a tube. Without `solve`, each chunk keeps its first labelling."""
    overlap, carry = int(carry is not None), carry or Carry.nothing()
    for chunk in chunks(describe(pictures, settings, workers), overlap, settings, workers):
        label, looks = np.arange(chunk.starts[-1]), chunk.graph.sums
        if settings.moves != "none":
            label, looks = labels = start_labels(chunk, Labels(carry.label, carry.looks), settings)
            if solve:
                label = solve_chunk(chunk, mean_looks(chunk, labels), False, settings, workers)
        tubes, next_tube = _name_tubes(chunk, label, carry)
        last = slice(chunk.starts[-2], None)
        living, renumbered = np.unique(label[last], return_inverse=True)
        carry = Carry(renumbered.astype(np.int32), looks[living], tubes[last], np.array(next_tube))
        yield Tracked(chunk, tubes, carry)


def solve_chunk(
    chunk: Chunk, labels: Labels, keep_lives: bool, settings: CrfSettings, workers: Workers
) -> Array:
    """Each leaf's label once the CRF is solved."""
    field, labelling = pose_field(chunk, labels, keep_lives, settings)
    minimise(field, labelling, zones(chunk.graph.means()[:, PLACE]), settings, workers)
    return labelling.label


def _name_tubes(chunk: Chunk, label: Array, carry: Carry) -> tuple[Array, int]:
    """Each leaf's tube, and the next unused one. A label that returns after a gap is a new tube."""
    shared, next_tube = carry.tubes[: chunk.starts[chunk.overlap]], int(carry.next_tube)
    tubes = np.append(shared, np.empty(len(label) - len(shared), np.int64))
    earlier, labels = slice(0, len(shared)), label.max() + 1
    for frame in range(chunk.overlap, len(chunk.starts) - 1):
        now = slice(*chunk.starts[frame : frame + 2])
        tube_of = np.full(labels, NONE, np.int64)
        tube_of[label[earlier]] = tubes[earlier]
        born = np.unique(label[now][tube_of[label[now]] == NONE])
        tube_of[born] = next_tube + np.arange(len(born))
        tubes[now], earlier, next_tube = tube_of[label[now]], now, next_tube + len(born)
    return tubes, next_tube
