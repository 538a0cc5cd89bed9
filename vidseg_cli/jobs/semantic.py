"""`segment-vgs`"""

import contextlib
import logging
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from vidseg_cli.errors import InputError, UsageError, blaming
from vidseg_cli.jobs.run import Run
from vidseg_cli.media.classes import load_table
from vidseg_cli.media.frames import open_frames
from vidseg_cli.media.manifest import Manifest, identify
from vidseg_cli.media.masks import styled
from vidseg_cli.media.models import read_model
from vidseg_cli.media.publishing import publishing
from vidseg_cli.media.source import Entry
from vidseg_cli.media.stills import encode_png
from vidseg_cli.media.writers import FolderWriter, VideoWriter, Writer, encode_npy, is_label_video
from vidseg_cli.pbt.storage import from_arrays
from vidseg_cli.vgs.preparation import Observation
from vidseg_cli.vgs.stream import Solution, solve_video
from vidseg_cli.workers import Workers

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SemanticJob:
    video: Path
    output: Path
    model: Path
    classes: str | None = None
    motion: Path | None = None

    def run(self, run: Run) -> None:
        as_video, style = is_label_video(self.output), run.settings.output.style
        if self.motion and run.settings.vgs.solver != "vgs":
            raise UsageError("--motion: only the vgs solver has temporal links")
        header, arrays = read_model(self.model)
        with blaming(self.model, "is not an intact vidseg model", ValueError):
            classifier = from_arrays(arrays, len(header.classes.classes))
        table = load_table(self.classes) if self.classes else header.classes
        if table.names != header.classes.names:
            raise InputError(f"{self.model}: its classes are not those of '{table.name}'")
        source = open_frames(self.video, run.threads)
        inputs = [self.video, self.model]
        with contextlib.ExitStack() as stack:
            staged = stack.enter_context(publishing(self.output, inputs, run.overwrite))
            encode = partial(encode_png, palette=table.palette if style == "palette" else None)
            writer: Writer = (
                VideoWriter(staged, source.pixel_aspect)
                if as_video
                else FolderWriter(staged, ".png", encode)
            )
            motion = self.motion and FolderWriter(
                stack.enter_context(publishing(self.motion, [*inputs, self.output], run.overwrite)),
                ".npy",
                encode_npy,
            )
            workers = stack.enter_context(Workers(run.threads))
            entries: deque[Entry] = deque()
            stems = []

            def noted() -> Iterator[tuple[Entry, bool]]:
                sequence = None
                for entry in source:
                    entries.append(entry)
                    stems.append(entry.stem)
                    yield entry, entry.sequence != sequence
                    sequence = entry.sequence

            def observe(item: tuple[Entry, bool]) -> Observation:
                frame = item[0].load()
                return Observation(
                    frame, np.log(classifier.probabilities(frame) + np.float32(1e-9)), item[1]
                )

            def write(item: tuple[Entry, Solution]) -> Callable[[], object]:
                entry, solution = item
                if motion:
                    motion.prepare(entry, solution.motion())
                return writer.prepare(entry, styled(solution.labels, table, style))

            solutions = solve_video(workers.map(observe, noted()), run.settings.vgs, workers)
            written = workers.map(write, ((entries.popleft(), each) for each in solutions))
            for commit in run.progress(written, "labelling", source.expected_count):
                commit()
            manifest = Manifest(
                kind="semantic",
                classes=table,
                style=style,
                settings=run.settings.model_dump(include={"vgs", "output"}),
                inputs={"frames": identify(self.video), "model": identify(self.model)},
                pixel_aspect=str(source.pixel_aspect),
                stems=stems,
            )
            writer.finish(manifest)
            if motion:
                motion.finish(manifest.model_copy(update={"kind": "motion"}))
