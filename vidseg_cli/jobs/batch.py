"""Many inputs in one call: naming their outputs, and running them so that each fails alone."""

import logging
import os
import time
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from vidseg_cli.errors import UsageError, VidsegError, explain
from vidseg_cli.jobs.executors import on_cluster, on_processes
from vidseg_cli.jobs.run import Run
from vidseg_cli.jobs.segmenting import SegmentJob
from vidseg_cli.media.classes import BUILT_IN
from vidseg_cli.media.models import model_path

NAME = "{name}"
_PER_INPUT = ("output", "scores", "keyframes", "preview", "motion", "save_scores")
_log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    job: SegmentJob
    state: str
    frames: int | None = None
    seconds: float | None = None
    error: str | None = None
    status: int = 0

    @classmethod
    def failure(cls, job: SegmentJob, cause: str, status: int = 1) -> "Outcome":
        named = cause if str(job.video) in cause else f"{job.video}: {cause}"
        return cls(job, "failed", error=named, status=status)

    def summary(self) -> dict[str, Any]:
        return {
            "input": str(self.job.video),
            "status": self.state,
            "outputs": [str(path) for path in self.job.all_outputs()],
            "frames": self.frames,
            "seconds": self.seconds,
            "error": self.error,
        }


def plan_batch(
    run: Run,
    job_type: Callable[..., SegmentJob],
    videos: Sequence[Path],
    options: Mapping[str, Any],
) -> list[SegmentJob]:
    """A job for each input. Whatever is wrong with the call as a whole is raised here."""
    templates = {key: str(options[key]) for key in _PER_INPUT if options.get(key)}
    for template in templates.values():
        if len(videos) > 1 and NAME not in template:
            raise UsageError(f"{template}: must hold {NAME}, since there are several inputs")
    batch = []
    for video in videos:
        place = Path(os.path.normpath(video.absolute()))
        name = place.name if place.is_dir() else place.stem
        if not name.strip(".") and any(NAME in template for template in templates.values()):
            raise UsageError(f"{video}: has no name to put in place of {NAME}")
        paths = {key: Path(template.replace(NAME, name)) for key, template in templates.items()}
        batch.append(job_type(video=video, **{**options, **paths}))
    batch[0].check(run)
    _refuse_clashes(batch)
    return batch


def run_batch(
    run: Run, batch: Sequence[SegmentJob], jobs: int, scheduler: str | None
) -> Iterator[Outcome]:
    """Outcomes as they come."""
    if scheduler:
        shared = run._replace(quiet=True, threads=run.chosen_threads or 1)
        results = on_cluster(attempt, [(_anchored(job), shared) for job in batch], scheduler)
    elif len(batch) > 1:
        jobs = min(jobs, len(batch))
        shared = run._replace(quiet=True, threads=max(1, run.threads // jobs))
        results = on_processes(attempt, [(job, shared) for job in batch], jobs)
    else:
        yield attempt(batch[0], run)
        return
    for number, result in run.progress(results, "inputs", len(batch), "input"):
        if isinstance(result, BaseException):
            died = isinstance(result, BrokenProcessPool) or type(result).__name__ == "KilledWorker"
            cause = "its worker died, perhaps for lack of memory" if died else f"{result!r}"
            result = Outcome.failure(batch[number], cause)
        yield result._replace(job=batch[number])


def attempt(job: SegmentJob, run: Run) -> Outcome:
    start = time.monotonic()
    try:
        frames = job.run(run)
    except Exception as error:
        if not isinstance(error, VidsegError):
            _log.info("in full:", exc_info=True)
        return Outcome.failure(job, explain(error), getattr(error, "status", 1))
    return Outcome(job, "done" if frames else "skipped", frames, round(time.monotonic() - start, 3))


def _refuse_clashes(batch: Sequence[SegmentJob]) -> None:
    """Names that differ only in case or accent form are one name on many file systems."""

    def place(path: Path) -> Path:
        return Path(unicodedata.normalize("NFC", os.path.realpath(path)).casefold())

    writers: dict[Path, SegmentJob] = {}
    outputs = [(path, job) for job in batch for path in job.all_outputs()]
    for path, job in outputs:
        if rival := writers.get(place(path)):
            whose = "two outputs" if rival is job else f"both {rival.video} and {job.video}"
            raise UsageError(f"{path}: would be written for {whose}")
        writers[place(path)] = job
    for path, _ in outputs:
        if any(parent in writers for parent in place(path).parents):
            raise UsageError(f"{path}: lies inside another output; name a place beside it")
    real = {Path(os.path.realpath(path)): path for path, _ in outputs}
    for source in {path for job in batch for path in job.inputs()}:
        where = Path(os.path.realpath(source))
        for holder in real.keys() & {where, *where.parents}:
            raise UsageError(f"{real[holder]}: is or contains the input {source}")


def _anchored(job: SegmentJob) -> SegmentJob:
    """The job with absolute paths, for a worker that runs in another folder."""
    changes: dict[str, Any] = {}
    for key, value in vars(job).items():
        if isinstance(value, Path) and (key != "model" or model_path(value) == value):
            changes[key] = value.absolute()
        elif key == "classes" and value and value not in BUILT_IN:
            changes[key] = str(Path(value).absolute())
    return replace(job, **changes)
