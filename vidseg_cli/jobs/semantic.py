"""`segment-vgs`"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vidseg_cli.arrays import Array
from vidseg_cli.errors import UsageError
from vidseg_cli.jobs.production import Production, Result
from vidseg_cli.jobs.run import Run
from vidseg_cli.jobs.scoring import ScoreOptions, Scorer
from vidseg_cli.jobs.segmenting import Plan, SegmentJob
from vidseg_cli.media.manifest import Manifest, identify
from vidseg_cli.media.masks import open_masks, styled
from vidseg_cli.media.pairing import Partners, fitted_mask
from vidseg_cli.media.source import Entry, Source
from vidseg_cli.media.writers import FolderWriter, Writer, encode_npy, mask_writer
from vidseg_cli.vgs.preparation import Observation
from vidseg_cli.vgs.stream import Solution, solve_video


@dataclass(frozen=True, kw_only=True)
class SemanticJob(SegmentJob, ScoreOptions):
    keyframes: Path | None = None
    motion: Path | None = None
    save_scores: Path | None = None

    def inputs(self) -> list[Path]:
        table = [Path(self.classes)] if self.classes and Path(self.classes).exists() else []
        return [*self._sources().values(), *table]

    def masks(self) -> list[Path]:
        return [self.output]

    def outputs(self) -> list[Path]:
        return list(self._kinds().values())

    def check(self, run: Run) -> None:
        super().check(run)
        self.check_scoring()
        if self.motion and run.settings.vgs.solver != "vgs":
            raise UsageError("--motion: only the vgs solver has temporal links")

    def plan(self, run: Run, source: Source) -> Plan:
        scorer = self.open_scorer(source, run.settings)
        sections = {
            "vgs",
            "input",
            "output",
            *scorer.sections,
            *(["pairing"] if self.keyframes else []),
        }
        shared = Manifest(
            kind="semantic",
            classes=scorer.table,
            style=run.settings.output.style,
            settings=run.settings.model_dump(include=sections),
            inputs={role: identify(path) for role, path in self._sources().items()},
        )
        manifests = {
            path: shared.model_copy(update={"kind": kind}) for kind, path in self._kinds().items()
        }
        return Plan(manifests, lambda work, _: self._label(work, scorer), {})

    def _sources(self) -> dict[str, Path]:
        return {
            "frames": self.video,
            **self.score_files(),
            **({"keyframes": self.keyframes} if self.keyframes else {}),
        }

    def _kinds(self) -> dict[str, Path]:
        kinds = {"semantic": self.output, "motion": self.motion, "scores": self.save_scores}
        return {kind: path for kind, path in kinds.items() if path}

    def _label(self, work: Production, scorer: Scorer) -> list[Writer]:
        settings, table = work.run.settings, scorer.table
        palette = table.palette if settings.output.style == "palette" else None
        writers = {
            "masks": mask_writer(
                self.output,
                work.folder("masks"),
                work.saved("masks"),
                work.source.pixel_aspect,
                palette,
            )
        }
        if self.motion:
            writers["motion"] = FolderWriter(work.folder("motion"), ".npy", encode_npy)
        score_writer = (
            FolderWriter(work.folder("scores"), ".npy", encode_npy) if self.save_scores else None
        )

        def contents(solution: Solution) -> list[Array]:
            masks = styled(solution.labels, table, settings.output.style)
            return [masks, solution.motion()] if self.motion else [masks]

        observations, state = (
            self._observe(work, scorer, score_writer),
            work.saved("solver") if work.done else None,
        )
        solutions = solve_video(
            observations, settings.vgs, work.workers, bool(self.keyframes), state
        )
        work.write((Result(partial(contents, each), each.state) for each in solutions), writers)
        return [*writers.values(), *filter(None, [score_writer])]

    def _observe(
        self, work: Production, scorer: Scorer, score_writer: Writer | None
    ) -> Iterator[Observation]:
        pairing, keys = work.run.settings.pairing, None
        if self.keyframes:
            masks, decoder = open_masks(self.keyframes, scorer.table)
            keys = Partners(work.source, masks, pairing, excerpt=True)

        def visit(entry: Entry) -> tuple[Entry | None, Entry | None]:
            return scorer.partner(entry), keys.take(entry) if keys else None

        def observe(visited: tuple[Entry, bool, tuple[Entry | None, Entry | None]]) -> Observation:
            entry, starts_sequence, (partner, key) = visited
            frame = entry.load()
            logits = scorer.logits(entry, frame, partner)
            if score_writer:
                score_writer.prepare(entry, logits)()
            keyframe = key and fitted_mask(key.load(), key.origin, frame.shape, pairing)
            return Observation(frame, logits, starts_sequence, keyframe)

        yield from work.workers.map(observe, work.entries(max(work.done - 1, 0), visit))
        if work.run.settings.input.end is None:
            scorer.finish()
        if keys and work.run.settings.input.end is None:
            keys.finish()
            decoder.warn_of_strays()
