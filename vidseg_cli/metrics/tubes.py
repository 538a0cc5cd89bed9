"""Quality of region tubes, from a stream of frames.

The measures are Xu and Corso's (CVPR 2012), with Cheng and Ahuja's vote and entropy (eq. 9).
"""

from collections import defaultdict
from typing import Any, NamedTuple

import cv2
import numpy as np

from vidseg_cli.arrays import VOID, Array, read_only
from vidseg_cli.kernels import kernel

_FRAMES, _VOLUME, _SCORED, _COLOUR, _LEVELS = 0, 1, 2, 3, 6
_CLASSES = _LEVELS + 256
"""Columns of a tube's row: three counts, sums of R, G and B, histograms of grey and of class."""
_NO_FRAME, _NO_TRUTH = read_only(np.empty((0, 3), np.uint8)), read_only(np.empty(0, np.uint8))


class TubeSample(NamedTuple):
    """One frame, with all that can be worked out from it alone."""

    ids: Array
    truth: Array | None
    frame: Array | None
    present: Array
    run_tube: Array
    """Each run of equal ids, as a position in `present`."""
    run_end: Array
    edge: Array
    true_edge: Array | None

    @classmethod
    def of(cls, ids: Array, truth: Array | None, frame: Array | None) -> "TubeSample":
        flat = ids.ravel()
        ends = np.flatnonzero(np.append(flat[1:] != flat[:-1], True))
        present, run_tube = np.unique(flat.take(ends), return_inverse=True)
        true_edge = None if truth is None else _boundaries(truth)
        return cls(ids, truth, frame, present, run_tube, ends + 1, _boundaries(ids), true_edge)


class TubeScores:
    """If tubes are known to be `unbroken` in time, only the living ones are kept in memory."""

    def __init__(self, unbroken: bool) -> None:
        self._unbroken = unbroken
        self._ids, self._slots, self._free = np.empty((3, 0), np.intp)
        self._rows = np.zeros((0, _CLASSES), np.int64)
        self._sums: dict[str, Any] = defaultdict(float)
        self._last: TubeSample | None = None

    def add(self, sample: TubeSample, follows_last: bool) -> None:
        if self._last:
            if follows_last and self._last.ids.shape == sample.ids.shape:
                _mark_changes(self._last, sample)
            self._count_edges(self._last)
        self._last, slots = sample, self._slots_of(sample.present)
        frame, grey, truth = _NO_FRAME, _NO_TRUTH, _NO_TRUTH
        if sample.frame is not None:
            frame = read_only(sample.frame.reshape(-1, 3))
            grey = read_only(cv2.cvtColor(sample.frame, cv2.COLOR_RGB2GRAY).ravel())
            self._sums["squares"] += cv2.norm(sample.frame, cv2.NORM_L2SQR)
        if sample.truth is not None:
            truth = read_only(sample.truth.ravel())
            self._make_room(0, int((truth + 1).max()))  # Void wraps to 0.
        self._rows[slots, _FRAMES] += 1
        _add_runs(slots.take(sample.run_tube), sample.run_end, frame, grey, truth, self._rows)

    def figures(self, is_binary: bool) -> dict[str, Any]:
        """Call once, after at least one frame. A figure that is undefined is None."""
        assert self._last is not None
        self._count_edges(self._last)
        self._retire(self._slots)
        sums, volume = self._sums, self._sums["volume"]
        area, seen = sums["area"], sums["area"] > 0
        colour = sums["colour"] @ sums["colour"] / volume
        entropy = float(np.log2(volume) - sums["grey_information"] / volume)
        figures = {
            "tubes": int(sums["tubes"]),
            "undersegmentation": _mean(sums["touched"][seen] / area[seen] - 1),
            "leakage": _ratio(100 * (area.sum() - sums["kept"].sum()), area.sum()),
            "accuracy": _mean(sums["inside"][seen] / area[seen]),
            "boundary_recall": _ratio(sums["found_edges"], sums["true_edges"]),
            "boundary_share": sums["edges"] / volume,
            "explained_variation": _ratio(
                sums["explained"] - colour, max(sums["squares"] - colour, 0)
            ),
            "duration": sums["frames"] / sums["tubes"],
            "entropy": entropy if self._last.frame is not None else None,
        }
        for label, side in enumerate(("background", "foreground") if is_binary else ()):
            figures[f"{side}_precision"] = _ratio(100 * sums["kept"][label], sums["voted"][label])
            figures[f"{side}_recall"] = _ratio(100 * sums["kept"][label], area[label])
        return figures

    def _slots_of(self, present: Array) -> Array:
        if self._unbroken:
            lives_on = np.isin(self._ids, present, assume_unique=True, kind="sort")
            self._retire(self._slots[~lives_on])
            self._ids, self._slots = self._ids[lives_on], self._slots[lives_on]
        born = present[~np.isin(present, self._ids, assume_unique=True, kind="sort")]
        self._make_room(len(born), 0)
        places = np.searchsorted(self._ids, born)
        taken, self._free = np.split(self._free, [len(born)])
        self._ids, self._slots = (
            np.insert(self._ids, places, born),
            np.insert(self._slots, places, taken),
        )
        return self._slots.take(np.searchsorted(self._ids, present))

    def _make_room(self, tubes: int, classes: int) -> None:
        rows, columns = self._rows.shape
        more = max(tubes, rows // 4) if tubes > len(self._free) else 0
        if more or _CLASSES + classes > columns:
            self._rows = np.pad(self._rows, ((0, more), (0, max(_CLASSES + classes - columns, 0))))
            self._free = np.append(self._free, np.arange(rows, rows + more))

    def _retire(self, slots: Array) -> None:
        """Add finished tubes to the sums, and free their rows."""
        rows, sums = self._rows[slots], self._sums
        self._rows[slots], self._free = 0, np.append(self._free, slots)
        colour, levels = rows[:, _COLOUR:_LEVELS].astype(float), rows[:, _LEVELS:_CLASSES]
        levels = levels[levels > 1]
        sums["tubes"] += len(rows)
        sums["frames"] += int(rows[:, _FRAMES].sum())
        sums["volume"] += int(rows[:, _VOLUME].sum())
        sums["colour"] += colour.sum(axis=0)
        sums["explained"] += np.sum(np.square(colour) / rows[:, _VOLUME, None])
        # H_r + H_l is the entropy of a voxel's tube and grey level together.
        sums["grey_information"] += levels @ np.log2(levels)
        overlap, size = rows[:, _CLASSES:], rows[:, _SCORED]
        winner = overlap.argmax(axis=1) if overlap.shape[1] else np.zeros(len(rows), int)
        tube, label = np.nonzero(overlap)
        shared = overlap[tube, label]
        for name, labels, amounts in (
            ("area", label, shared),
            ("touched", label, size[tube]),
            ("inside", label, shared * (2 * shared >= size[tube])),
            ("kept", label, shared * (label == winner[tube])),
            ("voted", winner[tube], shared),
        ):
            sums[name] += np.bincount(labels, amounts, VOID)

    def _count_edges(self, sample: TubeSample) -> None:
        self._sums["edges"] += int(np.count_nonzero(sample.edge))
        if sample.true_edge is not None:
            true_edge = sample.true_edge & (sample.truth != VOID)
            self._sums["true_edges"] += np.count_nonzero(true_edge)
            self._sums["found_edges"] += np.count_nonzero(true_edge & sample.edge)


def _boundaries(labels: Array) -> Array:
    edge = np.zeros(labels.shape, bool)
    edge[1:] = below = labels[1:] != labels[:-1]
    edge[:-1] |= below
    beside = labels[:, 1:] != labels[:, :-1]
    edge[:, 1:] |= beside
    edge[:, :-1] |= beside
    return edge


def _mark_changes(before: TubeSample, now: TubeSample) -> None:
    changed = before.ids != now.ids
    for sample in (before, now):
        sample.edge[:] |= changed
    if before.true_edge is not None and now.true_edge is not None:
        changed = before.truth != now.truth
        for true_edge in (before.true_edge, now.true_edge):
            true_edge |= changed


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole > 1e-3 else None


def _mean(values: Array) -> float | None:
    return _ratio(values.sum(), len(values))


@kernel
def _add_runs(
    slots: Array, ends: Array, frame: Array, grey: Array, truth: Array, rows: Array
) -> None:
    start = 0
    for run, end in enumerate(ends):
        row = rows[slots[run]]
        row[_VOLUME] += end - start
        for pixel in range(start, min(end, len(frame))):
            row[_LEVELS + grey[pixel]] += 1
            for channel in range(3):
                row[_COLOUR + channel] += frame[pixel, channel]
        for pixel in range(start, min(end, len(truth))):
            row[_SCORED] += 1
            if truth[pixel] != VOID:
                row[_CLASSES + truth[pixel]] += 1
        start = end
