"""`evaluate`"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vidseg_cli.errors import InputError, UsageError
from vidseg_cli.jobs.label_sets import LabelSet, open_labels
from vidseg_cli.jobs.run import Run
from vidseg_cli.jobs.samples import match
from vidseg_cli.jobs.semantic_scoring import Scored, score_semantic
from vidseg_cli.media.frames import open_frames, require
from vidseg_cli.media.manifest import Manifest, identify
from vidseg_cli.media.publishing import objection_to_replacing, publishing, seal_folder
from vidseg_cli.report.tables import HEADINGS
from vidseg_cli.workers import Workers


@dataclass(frozen=True)
class Evaluation:
    predicted: Path
    truth: Path | None = None
    classes: str | None = None
    frames: Path | None = None
    output: Path | None = None
    kind: str | None = None
    compare: Path | None = None
    fail_under: dict[str, float] = field(default_factory=dict)
    fail_over: dict[str, float] = field(default_factory=dict)

    def run(self, run: Run) -> dict[str, Any]:
        for name in {*self.fail_under, *self.fail_over} - HEADINGS.keys():
            raise UsageError(f"there is no figure {name!r}; choose from {', '.join(HEADINGS)}")
        sets = [open_labels(self.predicted, self.classes, self.kind)]
        if self.compare:
            sets.append(
                open_labels(self.compare, sets[0].table, "semantic" if sets[0].table else "tubes")
            )
            if bool(sets[0].table) != bool(sets[1].table):
                raise InputError(f"{self.compare}: tubes and classes cannot be compared")
        if sets[0].table and not (self.truth or self.frames):
            raise UsageError("nothing to measure: give TRUTH, --frames, or both")
        if not self.output:
            return _together([self._measure(run, each) for each in sets])
        from vidseg_cli.report.files import report_files  # Matplotlib is slow to load.
        from vidseg_cli.report.page import Frame

        inputs = {
            role: path
            for role in ("predicted", "truth", "frames", "compare")
            if (path := getattr(self, role))
        }
        with publishing(self.output, inputs.values(), run.overwrite) as staged:
            runs, table = [self._measure(run, each) for each in sets], sets[0].table
            figures = _together(runs)
            worst = [
                Frame(moment, each.labels, each.truth, each.frame)
                for moment, each in runs[0].worst
                if each.truth is not None
            ]
            staged.mkdir()
            for name, content in report_files(
                figures, [each.timeline for each in runs], worst, table.palette if table else b""
            ).items():
                (staged / name).write_bytes(content)
            identities = {role: identify(path) for role, path in inputs.items()}
            settings = run.settings.model_dump(include={"pairing"})
            seal_folder(
                staged, Manifest(kind="report", classes=table, settings=settings, inputs=identities)
            )
        return figures

    def check_bounds(self, figures: dict[str, Any]) -> None:
        for bounds, sign, side in ((self.fail_under, 1, "under"), (self.fail_over, -1, "over")):
            for name, bound in bounds.items():
                if figures.get(name) is None:
                    raise InputError(f"{self.predicted}: {name} could not be measured")
                if not sign * figures[name] >= sign * bound:
                    raise InputError(
                        f"{self.predicted}: {name} is {figures[name]:.4g}, {side} {bound:g}"
                    )

    def _measure(self, run: Run, predicted: LabelSet) -> Scored:
        truth, is_own = self._open_truth(predicted), predicted.manifest is not None
        frames = (
            open_frames(self.frames, run.threads, run.settings.input.allow_truncated)
            if self.frames
            else None
        )
        matched = match(
            predicted.source, truth.source if truth else None, frames, run.settings.pairing, is_own
        )
        with (
            Workers(run.threads) as workers,
            run.progress(matched, "scoring", predicted.source.expected_count) as shown,
        ):
            if predicted.table:
                scored = score_semantic(shown, predicted.table, workers)
            else:
                from vidseg_cli.jobs.tube_scoring import score_tubes  # Numba is slow to load.

                # Our own tubes are unbroken in time, unless someone has repainted them.
                unbroken = is_own and objection_to_replacing(predicted.source.path) is None
                scored = Scored(
                    score_tubes(shown, truth.table if truth else None, unbroken, workers), [], []
                )
        for each in filter(None, (predicted, truth)):
            each.warn_of_strays()
        return scored._replace(
            figures={"name": predicted.source.path.resolve().name, **scored.figures}
        )

    def _open_truth(self, predicted: LabelSet) -> LabelSet | None:
        if self.truth is None:
            return None
        require(self.truth)
        table = predicted.table or self.classes
        truth = open_labels(self.truth, table, "semantic" if table else "tubes")
        if predicted.table and not truth.table:
            raise InputError(f"{self.truth}: holds tubes, not classes")
        return truth


def _together(runs: list[Scored]) -> dict[str, Any]:
    return runs[0].figures | ({"compared": runs[1].figures} if runs[1:] else {})
