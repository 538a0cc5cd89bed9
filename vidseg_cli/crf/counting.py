"""A wanted number of tubes, at one or several nested levels.

The first pass tracks fine tubes and sets the chunks aside. The graph of those tubes is merged down
to the wanted numbers. The second pass solves the CRF with the merged tubes as its labels.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO

import numpy as np

from vidseg_cli.crf.describing import Picture
from vidseg_cli.crf.labels import Labels
from vidseg_cli.crf.merging import TubeGraph, Tubes, merge_down
from vidseg_cli.crf.settings import CrfSettings
from vidseg_cli.crf.spill import Spill
from vidseg_cli.crf.stream import Tracked, TubeFrame, solve_chunk, track
from vidseg_cli.workers import Workers

_TOLERANCE = 0.05
_FINER = 6


class UnreachableCountError(ValueError):
    """The video cannot have the wanted number of tubes."""


def count_tubes(
    pictures: Callable[[int], Iterable[Picture]],
    counts: Sequence[int],
    settings: CrfSettings,
    workers: Workers,
    file: IO[bytes],
    skip: int = 0,
) -> Iterator[list[TubeFrame]]:
    """For each picture after the first `skip`, one result for each of `counts`.

    `pictures(n)` gives those from the nth on; it is called again if a pass was too coarse. `file`
    is for the chunks: it is empty, or as an earlier run with the same arguments left it.
    """
    finest, spill = max(counts), Spill(file)
    tubes = _first_pass(pictures, finest, settings, workers, spill)
    merged, to_finest = merge_down(tubes, finest)
    looks, coarser, group = merged.graph.means(), {}, np.arange(len(merged.lives), dtype=np.int32)
    for count in sorted(counts, reverse=True):
        merged, step = merge_down(merged, count)
        coarser[count] = group = step.take(group)
        if len(merged.lives) > count * (1 + _TOLERANCE):
            shots = f"it has {len(merged.lives)} shots, and no tube crosses a cut"
            raise UnreachableCountError(f"cannot be as few as {count} tubes: {shots}")

    def finish(tracked: Tracked) -> list[list[TubeFrame]]:
        chunk, label = tracked.chunk, to_finest.take(tracked.tubes)
        if settings.refine and settings.moves != "none":
            present, local = np.unique(label, return_inverse=True)
            labels = Labels(local.astype(np.int32), looks[present])
            label = present.take(solve_chunk(chunk, labels, True, settings, Workers()))
        levels = [tracked._replace(tubes=coarser[count].take(label)).frames() for count in counts]
        return [list(frames) for frames in zip(*levels, strict=True)]

    def unwritten() -> Iterator[tuple[Tracked, int]]:
        first = 0
        for tracked in spill:
            if first + len(tracked.chunk.runs) > skip:
                yield tracked, max(skip - first, 0)
            first += len(tracked.chunk.runs)

    for frames in workers.map(lambda part: finish(part[0])[part[1] :], unwritten()):
        yield from frames


def _first_pass(
    pictures: Callable[[int], Iterable[Picture]],
    wanted: int,
    settings: CrfSettings,
    workers: Workers,
    spill: Spill,
) -> Tubes:
    fine = settings.model_copy(update={"tube_size": settings.tube_size / _FINER})
    settings = spill.settings() or spill.restart(fine)
    while True:
        graph, carry = TubeGraph(), None
        for tracked in spill:
            graph.add(tracked.chunk, tracked.tubes)
            carry = tracked.carry
        remaining = pictures(max(graph.frames - 1, 0))
        for tracked in track(remaining, settings, workers, carry, solve=not settings.refine):
            graph.add(tracked.chunk, tracked.tubes)
            spill.add(tracked)
        if graph.count >= wanted:
            return graph.whole()
        if settings.moves == "none":
            if graph.count >= wanted * (1 - _TOLERANCE):
                return graph.whole()
            regions = f"its frames hold only {graph.count} regions of distinct colour"
            raise UnreachableCountError(f"cannot be as many as {wanted} tubes: {regions}")
        finer = {"leaf_size": settings.leaf_size / _FINER, "tube_size": settings.tube_size / _FINER}
        hopeless = settings.leaf_size < _FINER**2 or wanted > graph.count * _FINER**2
        changes = {"leaf_size": 1, "moves": "none"} if hopeless else finer
        settings = spill.restart(settings.model_copy(update=changes))
