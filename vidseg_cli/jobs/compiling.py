"""`compile`: every kernel is compiled by being run once, on a few small frames."""

import logging
from collections import deque
from collections.abc import Callable
from itertools import islice

import numpy as np

from vidseg_cli import api
from vidseg_cli.arrays import Array
from vidseg_cli.crf.describing import Picture
from vidseg_cli.crf.stream import find_tubes
from vidseg_cli.crf.table import TubeTable
from vidseg_cli.errors import InputError
from vidseg_cli.jobs import street
from vidseg_cli.jobs.executors import on_processes
from vidseg_cli.jobs.run import Run
from vidseg_cli.metrics.tubes import TubeSample, TubeScores
from vidseg_cli.pbt.settings import PbtSettings
from vidseg_cli.pbt.training import Example, train
from vidseg_cli.vgs.preparation import Observation
from vidseg_cli.vgs.stream import solve_video
from vidseg_cli.workers import Workers


def compile_all(run: Run) -> None:
    """Numba compiles one thing at a time in a process, so the packages get a process each."""
    parts = [(_tubes,), (_labels,), (_classifier,)]
    for _, failure in run.progress(
        on_processes(_quietly, parts, min(run.threads, len(parts))), "compiling", len(parts), "part"
    ):
        if failure:
            raise InputError(f"compiling failed: {failure!r}")


def _quietly(part: Callable[[list[Array], list[Array]], None]) -> None:
    logging.getLogger("vidseg_cli.kernel_cache").disabled = True
    frames, masks = (
        [picture[::4, ::4].copy() for picture in each]
        for each in zip(*islice(street.street_clip(), 3), strict=True)
    )
    part(frames, masks)


def _classifier(frames: list[Array], masks: list[Array]) -> None:
    settings = PbtSettings(trees=1, depth=1, features=64, views=1)
    train([*map(Example, frames, masks)], len(street.CLASSES), settings, Workers()).logits(
        frames[0]
    )


def _labels(frames: list[Array], masks: list[Array]) -> None:
    scores = np.zeros((2, 4, 4), np.float32)
    seen = [
        Observation(frame, scores, keyframe=mask % 2)
        for frame, mask in zip(frames, masks, strict=True)
    ]
    for settings in (
        api.VgsSettings(),
        api.VgsSettings(fresh_every=2, link_start="nodes"),
        api.VgsSettings(solver="argmax"),
    ):
        for solution in solve_video(seen, settings, Workers(), has_keyframes=True):
            solution.motion()


def _tubes(frames: list[Array], masks: list[Array]) -> None:
    deque(api.segment_crf(frames, tubes=5, threads=1))
    for found in find_tubes(map(Picture, frames), api.CrfSettings(moves="both"), Workers()):
        TubeTable.of_frame(0, found.tubes, found.extents)
    TubeScores(unbroken=True).add(TubeSample.of(masks[0], None, None), follows_last=False)
