"""Scoring region tubes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from vidseg_cli.arrays import VOID, Array
from vidseg_cli.errors import InputError
from vidseg_cli.jobs.samples import Matched
from vidseg_cli.media.classes import ClassTable
from vidseg_cli.metrics.tubes import TubeSample, TubeScores
from vidseg_cli.workers import Workers


def score_tubes(
    matched: Iterable[Matched], table: ClassTable | None, unbroken: bool, workers: Workers
) -> dict[str, Any]:
    """Without a `table`, the truth is plain values, and 0 is void."""
    classes = {0: VOID}

    def load(each: Matched) -> tuple[Matched, TubeSample]:
        sample = each.load()
        return each, TubeSample.of(sample.labels, sample.truth, sample.frame)

    scores, sizes, sequence = TubeScores(unbroken), set(), None
    frames = scored_frames = 0
    for each, sample in workers.map(load, matched):
        if each.truth and sample.truth is not None and table is None:
            sample = sample._replace(truth=_as_classes(sample.truth, classes, each.truth.origin))
        scores.add(sample, follows_last=each.entry.sequence == sequence)
        sizes.add(sample.ids.shape[::-1])
        sequence, frames, scored_frames = (
            each.entry.sequence,
            frames + 1,
            scored_frames + bool(each.truth),
        )
    if len(classes) == 2:
        raise InputError(
            "the truth has one value besides 0, which is read as unlabelled; for foreground "
            "and background give --classes binary"
        )
    return {
        "kind": "tubes",
        "resolutions": sorted(sizes),
        "frames": frames,
        "scored_frames": scored_frames,
        **scores.figures(is_binary=table is not None and len(table.classes) == 2),
    }


def _as_classes(values: Array, classes: dict[int, int], origin: str) -> Array:
    """Number the values in the order in which they are met."""
    flat = values.ravel()
    starts = np.flatnonzero(np.append(True, flat[1:] != flat[:-1]))
    present, of_run = np.unique(flat.take(starts), return_inverse=True)
    labels = [classes.setdefault(value, len(classes) - 1) for value in present.tolist()]
    if len(classes) > VOID + 1:
        raise InputError(f"{origin}: takes the truth past the limit of {VOID} classes")
    return np.repeat(
        np.array(labels, np.uint8).take(of_run), np.diff(starts, append=len(flat))
    ).reshape(values.shape)
