"""One pass from a source's frames to writers, with checkpoints along the way."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from vidseg_cli.arrays import Array
from vidseg_cli.errors import InputError
from vidseg_cli.jobs.run import Run
from vidseg_cli.media.progress import Progress
from vidseg_cli.media.source import Entry, Source
from vidseg_cli.media.writers import Writer
from vidseg_cli.workers import Workers

CHECKPOINT_SECONDS = 2.0
_log = logging.getLogger(__name__)


class Result(NamedTuple):
    """What a solver made of one frame."""

    contents: Callable[[], Sequence[Any]]
    """Gives one thing for each writer. Any thread may call it."""
    state: Mapping[str, Array] | None
    """All that the solver needs to go on after this frame, if it can from here."""


class Production:
    """One run over one source."""

    def __init__(self, run: Run, source: Source, progress: Progress, workers: Workers) -> None:
        self.run, self.source, self.progress, self.workers = run, source, progress, workers
        self.done = int(progress.saved.get("done", 0))
        """How many frames are written."""
        self._timeline: list[Entry] = []

    def folder(self, name: str) -> Path:
        (self.progress.folder / name).mkdir(exist_ok=True)
        return self.progress.folder / name

    def saved(self, name: str) -> dict[str, Array]:
        """What the solver or a writer left in the checkpoint."""
        parts = ((key.partition(":"), value) for key, value in self.progress.saved.items())
        return {key: value for (owner, _, key), value in parts if owner == name}

    def entries(
        self, first: int, visit: Callable[[Entry], Any] = lambda _: None
    ) -> Iterator[tuple[Entry, bool, Any]]:
        """The selected frames from the `first` of them on.

        Each comes with whether it starts a sequence, and with what `visit`, which sees every frame
        of the source, made of it.
        """
        selection, count, sequence = self.run.settings.input, 0, None
        for entry in self.source:
            if entry.number == selection.end:
                break
            visited = visit(entry)
            if selection.selects(entry.number):
                if count == len(self._timeline):
                    self._timeline.append(entry._replace(load=_already_used))
                if count >= first:
                    yield entry, entry.sequence != sequence, visited
                count, sequence = count + 1, entry.sequence
        if not count:
            raise InputError(f"{self.source.path}: ends before frame {selection.start}")

    def write(self, results: Iterable[Result], writers: dict[str, Writer]) -> None:
        """Write the results, which are those of the frames after the ones already `done`."""

        def prepare(numbered: tuple[int, Result]) -> tuple[list[Callable[[], object]], Any]:
            entry, result = self._timeline[numbered[0]], numbered[1]
            pairs = zip(writers.values(), result.contents(), strict=True)
            return [writer.prepare(entry, content) for writer, content in pairs], result.state

        prepared, due = self.workers.map(prepare, enumerate(results, self.done)), None
        for commits, state in self.run.progress(
            prepared, self.source.path.name, self.expected(), done=self.done
        ):
            for commit in commits:
                commit()
            self.done += 1
            due = due or time.monotonic() + CHECKPOINT_SECONDS
            if state is not None and time.monotonic() >= due:
                states = {"solver": state} | {name: each.save() for name, each in writers.items()}
                flat = {f"{name}:{key}": part[key] for name, part in states.items() for key in part}
                self.progress.checkpoint(flat | {"done": self.done})
                due = None

    def expected(self) -> int | None:
        count = self.source.expected_count
        return count and self.run.settings.input.count(count)

    def stems(self) -> list[str]:
        return [entry.stem for entry in self._timeline]


def _already_used() -> Array:
    raise AssertionError("the timeline keeps no pixels")
