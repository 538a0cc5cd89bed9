"""Tracked chunks, set aside in a file until the whole video has been seen.

The file opens with the settings of the pass that writes it. Each record opens with its length, so
one that was cut short is recognised, and a later run can go on from the last whole one.
"""

import io
from collections.abc import Iterator
from typing import IO

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.chunk import Chunk
from vidseg_cli.crf.field import Lists
from vidseg_cli.crf.graph import Edges, RegionGraph
from vidseg_cli.crf.runs import Runs
from vidseg_cli.crf.settings import CrfSettings
from vidseg_cli.crf.stream import Carry, Tracked

_LENGTH_BYTES = 8


class Spill:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def settings(self) -> CrfSettings | None:
        """Those of the pass in the file, if it holds one."""
        return next(map(CrfSettings.model_validate_json, self._records()), None)

    def restart(self, settings: CrfSettings) -> CrfSettings:
        self._file.truncate(0)
        self._append(settings.model_dump_json().encode())
        return settings

    def add(self, tracked: Tracked) -> None:
        """Landings are left out: they serve only to start labels."""
        chunk, tubes, carry = tracked
        arrays = [np.array(len(chunk.runs)), tubes, chunk.starts, chunk.graph.sums, chunk.weights]
        arrays += [chunk.slopes, chunk.extents, *chunk.graph.edges, *chunk.members, *carry]
        record = io.BytesIO()
        for array in (*arrays, *(part for runs in chunk.runs for part in runs)):
            np.save(record, array)
        self._append(record.getvalue())

    def __iter__(self) -> Iterator[Tracked]:
        records = self._records()
        next(records, None)
        return map(_unpack, records)

    def _append(self, record: bytes) -> None:
        self._file.seek(0, io.SEEK_END)
        self._file.writelines([len(record).to_bytes(_LENGTH_BYTES), record])

    def _records(self) -> Iterator[bytes]:
        """All the whole records. The remains of a last one are dropped from the file."""
        end, start = self._file.seek(0, io.SEEK_END), self._file.seek(0)
        while start + _LENGTH_BYTES <= end:
            length = int.from_bytes(self._file.read(_LENGTH_BYTES))
            if start + _LENGTH_BYTES + length > end:
                break
            yield self._file.read(length)
            start += _LENGTH_BYTES + length
        self._file.truncate(start)


def _unpack(record: bytes) -> Tracked:
    file = io.BytesIO(record)

    def read(count: int) -> list[Array]:
        return [np.load(file) for _ in range(count)]

    frames, tubes, starts, sums, weights, slopes, extents = read(7)
    graph, members, carry = RegionGraph(sums, Edges(*read(3))), Lists(*read(3)), Carry(*read(4))
    runs, landings = [Runs(*read(3)) for _ in range(frames)], np.empty((0, 2), np.float32)
    return Tracked(
        Chunk(starts, graph, weights, members, slopes, landings, extents, runs), tubes, carry
    )
