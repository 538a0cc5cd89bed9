"""What both segment commands do with one input: skip it, or produce and publish its outputs."""

import contextlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vidseg_cli import __version__
from vidseg_cli.jobs.production import Production
from vidseg_cli.jobs.rendering import Rendering
from vidseg_cli.jobs.run import Run
from vidseg_cli.media.frames import open_frames
from vidseg_cli.media.manifest import Manifest, checksum
from vidseg_cli.media.previews import is_contact_sheet
from vidseg_cli.media.progress import Progress
from vidseg_cli.media.publishing import (
    Objection,
    check_output,
    is_complete,
    objection_to_replacing,
    progress_folder,
    publishing,
)
from vidseg_cli.media.settings import PairingSettings
from vidseg_cli.media.source import Source
from vidseg_cli.media.stamps import objection_to_replacing_stamped
from vidseg_cli.media.video import VideoSource
from vidseg_cli.media.writers import Writer, is_label_video
from vidseg_cli.workers import Workers

_log = logging.getLogger(__name__)


class Plan(NamedTuple):
    manifests: dict[Path, Manifest]
    """Each output, masks first, and what its manifest will say."""
    produce: Callable[[Production, dict[Path, Path]], list[Writer]]
    """Runs the stream, given where each output is staged. Returns a writer for each manifest."""
    companions: dict[Path, Objection]
    """Outputs that have no manifest of their own."""


@dataclass(frozen=True, kw_only=True)
class SegmentJob(ABC):
    video: Path
    output: Path
    preview: Path | None = None

    @abstractmethod
    def inputs(self) -> list[Path]: ...

    @abstractmethod
    def outputs(self) -> list[Path]:
        """All but the preview."""

    @abstractmethod
    def masks(self) -> list[Path]:
        """The outputs that a preview shows."""

    @abstractmethod
    def plan(self, run: Run, source: Source) -> Plan: ...

    def all_outputs(self) -> list[Path]:
        return [*self.outputs(), *filter(None, [self.preview])]

    def check(self, run: Run) -> None:
        """Raise what is wrong with the options, whichever the input."""
        is_label_video(self.output)
        if self.preview:
            is_contact_sheet(self.preview)

    def run(self, run: Run) -> int | None:
        """Returns how many frames were segmented, or None if the outputs were there already."""
        source = open_frames(self.video, run.threads, run.settings.input.allow_truncated)
        plan, frames = self.plan(run, source), None
        if self.preview:
            check_output(self.preview, self.inputs(), run.overwrite, objection_to_replacing_stamped)
        complete = (is_complete(*output) for output in plan.manifests.items())
        if not (run.skip_existing and all(complete) and all(map(Path.exists, plan.companions))):
            frames = self._produce(run, source, plan)
        if self.preview:
            by_stem = run.with_setting("pairing", **PairingSettings().model_dump())
            Rendering(self.video, tuple(self.masks()), self.preview).run(by_stem)
        return frames

    def _produce(self, run: Run, source: Source, plan: Plan) -> int:
        objections = dict.fromkeys(plan.manifests, objection_to_replacing) | plan.companions
        with contextlib.ExitStack() as stack:
            staged = {
                path: stack.enter_context(publishing(path, self.inputs(), run.overwrite, objection))
                for path, objection in objections.items()
            }
            recipes = (
                f"{__version__}{path.suffix}{each.recipe()}"
                for path, each in plan.manifests.items()
            )
            folder = progress_folder(staged[self.masks()[0]])
            progress = stack.enter_context(Progress(folder, checksum(map(str.encode, recipes))))
            work = Production(run, source, progress, stack.enter_context(Workers(run.threads)))
            if progress.saved:
                _log.info(f"{self.video}: resuming, with {work.done} frames written")
            writers = plan.produce(work, staged)
            progress.forget()
            details = {
                "stems": work.stems(),
                "pixel_aspect": str(source.pixel_aspect),
                "from_video": isinstance(source, VideoSource),
            }
            for writer, (path, manifest) in zip(writers, plan.manifests.items(), strict=True):
                writer.finish(manifest.model_copy(update=details), staged[path])
        return work.done
