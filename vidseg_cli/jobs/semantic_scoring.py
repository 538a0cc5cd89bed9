"""Scoring semantic labels: in all, by sequence, and frame by frame."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from vidseg_cli.jobs.samples import Matched, Sample
from vidseg_cli.media.classes import ClassTable
from vidseg_cli.metrics.flicker import count_changes, track
from vidseg_cli.metrics.semantic import accuracy_figures, confusion, percentage
from vidseg_cli.motion.cuts import is_cut
from vidseg_cli.workers import Workers, with_previous

_WORST_FRAMES = 6


class Moment(NamedTuple):
    stem: str
    accuracy: float | None
    flicker: float | None


class Scored(NamedTuple):
    figures: dict[str, Any]
    timeline: list[Moment]
    worst: list[tuple[Moment, Sample]]


@dataclass
class _Tally:
    counts: Any = 0
    changes: Any = field(default_factory=lambda: np.zeros(2, np.int64))
    frames: int = 0
    scored_frames: int = 0

    def __add__(self, other: "_Tally") -> "_Tally":
        return _Tally(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def figures(self, names: list[str]) -> dict[str, Any]:
        counts = np.zeros((len(names), len(names) + 1), np.int64) + self.counts
        return {
            "frames": self.frames,
            "scored_frames": self.scored_frames,
            "flicker": percentage(*self.changes),
            **accuracy_figures(counts, names),
        }


def score_semantic(matched: Iterable[Matched], table: ClassTable, workers: Workers) -> Scored:
    def load(each: Matched) -> tuple[Sample, _Tally]:
        sample, tally = each.load(), _Tally(frames=1)
        if sample.truth is not None:
            tally.counts, tally.scored_frames = (
                confusion(sample.labels, sample.truth, len(table.classes)),
                1,
            )
        return sample, tally

    def follow(
        pair: tuple[tuple[Sample, _Tally] | None, tuple[Sample, _Tally]],
    ) -> tuple[Sample, _Tally]:
        before, (now, tally) = pair[0] and pair[0][0], pair[1]
        if (
            before
            and before.frame is not None
            and now.frame is not None
            and (before.entry.sequence, before.frame.shape) == (now.entry.sequence, now.frame.shape)
            and not is_cut(before.frame, now.frame)
        ):
            tally.changes = count_changes(before.labels, now.labels, track(before.frame, now.frame))
        return now, tally

    tallies: dict[str, _Tally] = defaultdict(_Tally)
    worst: list[tuple[Moment, Sample]] = []
    timeline, sizes = [], set()
    for sample, tally in workers.map(follow, with_previous(workers.map(load, matched))):
        tallies[sample.entry.sequence] += tally
        sizes.add(sample.labels.shape[::-1])
        accuracy = (
            percentage(np.trace(tally.counts), tally.counts.sum()) if tally.scored_frames else None
        )
        timeline.append(Moment(sample.entry.stem, accuracy, percentage(*tally.changes)))
        if accuracy is not None:
            worst = heapq.nsmallest(
                _WORST_FRAMES, [*worst, (timeline[-1], sample)], lambda each: each[0].accuracy or 0
            )
    figures = {
        "kind": "semantic",
        "table": table.name,
        "resolutions": sorted(sizes),
        **sum(tallies.values(), _Tally()).figures(table.names),
        "sequences": {name: tally.figures(table.names) for name, tally in tallies.items()},
    }
    return Scored(figures, timeline, worst)
