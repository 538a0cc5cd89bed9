"""`evaluate`"""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.errors import UsageError
from vidseg_cli.jobs.run import Run
from vidseg_cli.media.classes import ClassTable, load_table
from vidseg_cli.media.frames import open_frames, require
from vidseg_cli.media.manifest import Manifest, identify, read_manifest
from vidseg_cli.media.masks import open_masks
from vidseg_cli.media.pairing import Partners, fitted_mask, pair
from vidseg_cli.media.publishing import publishing, seal_folder
from vidseg_cli.media.source import Entry
from vidseg_cli.metrics.flicker import count_changes, track
from vidseg_cli.metrics.semantic import accuracy_figures, confusion, percentage
from vidseg_cli.motion.cuts import is_cut
from vidseg_cli.workers import Workers, with_previous

_log = logging.getLogger(__name__)


class _Sample(NamedTuple):
    sequence: str
    labels: Array
    truth: Array | None
    frame: Array | None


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


@dataclass(frozen=True)
class Evaluation:
    predicted: Path
    truth: Path | None = None
    classes: str | None = None
    frames: Path | None = None
    output: Path | None = None

    def run(self, run: Run) -> dict[str, Any]:
        if not (self.truth or self.frames):
            raise UsageError("nothing to measure: give TRUTH, --frames, or both")
        require(self.predicted)
        manifest = read_manifest(self.predicted)
        table = load_table(self.classes) if self.classes else manifest.classes if manifest else None
        if table is None:
            raise UsageError(
                f"{self.predicted}: has no manifest, so give its class table with --classes"
            )
        inputs = {
            name: path for name in ("predicted", "truth", "frames") if (path := getattr(self, name))
        }
        if not self.output:
            return self._measure(run, table)
        from vidseg_cli.report.files import report_files  # Matplotlib is slow to load.

        with publishing(self.output, inputs.values(), run.overwrite) as staged:
            figures = self._measure(run, table)
            staged.mkdir()
            for name, content in report_files(figures).items():
                (staged / name).write_bytes(content)
            identities = {name: identify(path) for name, path in inputs.items()}
            seal_folder(
                staged,
                Manifest(
                    kind="report",
                    classes=table,
                    settings=run.settings.model_dump(include={"pairing"}),
                    inputs=identities,
                ),
            )
        return figures

    def _measure(self, run: Run, table: ClassTable) -> dict[str, Any]:
        pairing = run.settings.pairing
        predicted, predicted_decoder = open_masks(self.predicted, table)
        truth, truth_decoder = open_masks(self.truth, table) if self.truth else (None, None)
        partners = Partners(predicted, truth, pairing) if truth else None
        pairs: Iterable[tuple[Entry | None, Entry]] = ((None, entry) for entry in predicted)
        if self.frames:
            pairs = pair(open_frames(self.frames, run.threads), predicted, pairing)
        sizes = set()

        def load(entries: tuple[Entry | None, Entry, Entry | None]) -> _Sample:
            frame_entry, entry, truth_entry = entries
            labels, frame = entry.load(), frame_entry and frame_entry.load()
            if frame is not None:
                labels = fitted_mask(labels, entry.origin, frame.shape, pairing)
            sizes.add(labels.shape[::-1])
            mask = truth_entry and fitted_mask(
                truth_entry.load(), truth_entry.origin, labels.shape, pairing
            )
            return _Sample(entry.sequence, labels, mask, frame)

        def score(samples: tuple[_Sample | None, _Sample]) -> tuple[str, _Tally]:
            before, now = samples
            tally = _Tally(frames=1)
            if now.truth is not None:
                tally.counts, tally.scored_frames = (
                    confusion(now.labels, now.truth, len(table.classes)),
                    1,
                )
            if (
                before
                and before.frame is not None
                and now.frame is not None
                and before.sequence == now.sequence
                and before.frame.shape == now.frame.shape
                and not is_cut(before.frame, now.frame)
            ):
                tally.changes = count_changes(
                    before.labels, now.labels, track(before.frame, now.frame)
                )
            return now.sequence, tally

        tallies: dict[str, _Tally] = defaultdict(_Tally)
        with Workers(run.threads) as workers:
            samples = workers.map(
                load,
                (
                    (frame, entry, partners.take(entry) if partners else None)
                    for frame, entry in pairs
                ),
            )
            for sequence, tally in run.progress(
                workers.map(score, with_previous(samples)),
                "scoring",
                predicted.expected_count,
            ):
                tallies[sequence] += tally
        if partners:
            partners.finish()
        for decoder in (predicted_decoder, truth_decoder):
            if decoder:
                decoder.warn_of_strays()
        return {
            "kind": "semantic",
            "table": table.name,
            "resolutions": sorted(sizes),
            **sum(tallies.values(), _Tally()).figures(table.names),
            "sequences": {name: tally.figures(table.names) for name, tally in tallies.items()},
        }
