"""`segment-crf`"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.counting import UnreachableCountError, count_tubes
from vidseg_cli.crf.describing import Picture
from vidseg_cli.crf.stream import Carry, TubeFrame, find_tubes
from vidseg_cli.crf.table import COLUMNS, TubeTable
from vidseg_cli.errors import InputError, UsageError
from vidseg_cli.jobs.production import Production, Result
from vidseg_cli.jobs.run import Run
from vidseg_cli.jobs.segmenting import Plan, SegmentJob
from vidseg_cli.media.manifest import Manifest, file_checksum, identify
from vidseg_cli.media.source import Entry, Source
from vidseg_cli.media.tubes import (
    TABLE_NAME,
    TableFile,
    ids_as_colours,
    objection_to_replacing_table,
    table_beside,
    tube_ids,
)
from vidseg_cli.media.writers import Writer, is_label_video, mask_writer

LEVEL = "{tubes}"


@dataclass(frozen=True, kw_only=True)
class TubeJob(SegmentJob):
    tubes: tuple[int, ...] = ()

    def inputs(self) -> list[Path]:
        return [self.video]

    def masks(self) -> list[Path]:
        return [Path(str(self.output).replace(LEVEL, str(count))) for count in self.tubes] or [
            self.output
        ]

    def outputs(self) -> list[Path]:
        return [
            *self.masks(),
            *(table_beside(path) for path in self.masks() if path.suffix.lower() == ".mkv"),
        ]

    def check(self, run: Run) -> None:
        super().check(run)
        if len(self.tubes) > 1 and LEVEL not in str(self.output):
            raise UsageError(f"{self.output}: must hold {LEVEL}, to name the output of each level")

    def plan(self, run: Run, source: Source) -> Plan:
        settings, inputs = (
            run.settings.model_dump(include={"crf", "input"}),
            {"frames": identify(self.video)},
        )
        levels = [{"count": count, "levels": sorted(self.tubes)} for count in self.tubes] or [{}]
        manifests = {
            path: Manifest(kind="tubes", settings=settings | {"tubes": level}, inputs=inputs)
            for path, level in zip(self.masks(), levels, strict=True)
        }
        videos = filter(is_label_video, manifests)
        return Plan(
            manifests,
            self._produce_tubes,
            {
                table_beside(path): partial(objection_to_replacing_table, video=path)
                for path in videos
            },
        )

    def _produce_tubes(self, work: Production, staged: dict[Path, Path]) -> list[Writer]:
        writers: dict[str, Writer] = {
            f"level{number}": _TubeWriter(
                work, f"level{number}", path, staged.get(table_beside(path))
            )
            for number, path in enumerate(self.masks())
        }
        try:
            work.write(self._counted(work) if self.tubes else _streamed(work), writers)
        except UnreachableCountError as error:
            raise InputError(f"{self.video}: {error}") from error
        return list(writers.values())

    def _counted(self, work: Production) -> Iterator[Result]:
        def pictures(first: int) -> Iterator[Picture]:
            work.progress.checkpoint(
                work.progress.saved or {"done": 0}
            )  # The spill is worth keeping.
            title = f"{self.video.name}, first pass"
            return iter(
                work.run.progress(_pictures(work, first), title, work.expected(), done=first)
            )

        with (work.progress.folder / "spill").open("a+b") as spill:
            for levels in count_tubes(
                pictures, self.tubes, work.run.settings.crf, work.workers, spill, work.done
            ):
                yield Result(levels.copy, {})


def _pictures(work: Production, first: int) -> Iterator[Picture]:
    return work.workers.map(lambda frame: Picture(frame[0].load(), frame[1]), work.entries(first))


def _streamed(work: Production) -> Iterator[Result]:
    carry = Carry(**work.saved("solver")) if work.done else None
    pictures = _pictures(work, max(work.done - 1, 0))
    for frame in find_tubes(pictures, work.run.settings.crf, work.workers, carry):
        yield Result([frame].copy, frame.carry._asdict() if frame.carry else None)


class _TubeWriter:
    """One level's masks, and its table."""

    def __init__(self, work: Production, name: str, out: Path, staged_table: Path | None) -> None:
        folder, saved = work.folder(name), work.saved(name)
        self._masks = mask_writer(out, folder, saved, work.source.pixel_aspect)
        self._file = TableFile(folder / TABLE_NAME, COLUMNS, int(saved.get("length", 0)))
        self._table = TubeTable(saved["ids"], saved["extents"]) if saved else TubeTable.empty()
        self._staged_table = staged_table

    def prepare(self, entry: Entry, content: TubeFrame) -> Callable[[], object]:
        ids = tube_ids(content.tubes, entry.origin)
        commit_mask = self._masks.prepare(entry, ids_as_colours(content.runs.paint(ids)))
        present = TubeTable.of_frame(entry.number, ids, content.extents)

        def commit() -> None:
            commit_mask()
            self._table, ended = self._table.advanced(present)
            self._file.append(ended.rows())

        return commit

    def save(self) -> dict[str, Array]:
        return self._masks.save() | self._table._asdict() | {"length": np.array(self._file.length)}

    def finish(self, manifest: Manifest, destination: Path) -> None:
        self._file.append(self._table.rows())
        checksums = {TABLE_NAME: file_checksum(self._file.path)}
        if self._staged_table:
            self._file.move(self._staged_table)
        self._masks.finish(manifest.model_copy(update={"checksums": checksums}), destination)
