"""The two solvers for Python programs: iterables of arrays in, an iterator of labels out.

Both are the streams that the commands run. They read their input a few frames ahead of what they
have yielded, and copy it, so a source may reuse one buffer. Bad input raises `VidsegError`.
"""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice, zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vidseg_cli.arrays import VOID, Array
from vidseg_cli.crf.counting import UnreachableCountError, count_tubes
from vidseg_cli.crf.describing import Picture
from vidseg_cli.crf.settings import CrfSettings
from vidseg_cli.crf.stream import TubeFrame, find_tubes
from vidseg_cli.errors import InputError, UsageError, VidsegError
from vidseg_cli.jobs.scoring import SAMPLES, load_classifier
from vidseg_cli.limits import check_frame_size
from vidseg_cli.media.models import model_path
from vidseg_cli.media.scores import ScoreFormat
from vidseg_cli.media.settings import ScoreSettings
from vidseg_cli.media.tubes import tube_ids
from vidseg_cli.vgs.preparation import Observation
from vidseg_cli.vgs.settings import VgsSettings
from vidseg_cli.vgs.stream import solve_video
from vidseg_cli.workers import Workers, available_cores

__all__ = [
    "CrfSettings",
    "ScoreSettings",
    "VgsSettings",
    "VidsegError",
    "segment_crf",
    "segment_vgs",
]


def segment_vgs(
    frames: Iterable[ArrayLike],
    scores: Iterable[ArrayLike] | None = None,
    *,
    model: str | PathLike[str] | None = None,
    keyframes: Mapping[int, ArrayLike] | None = None,
    settings: VgsSettings | None = None,
    score_format: ScoreSettings | None = None,
    threads: int | None = None,
) -> Iterator[NDArray[np.uint8]]:
    """Steady class labels, as uint8 (height, width) for each frame.

    Args:
        frames: uint8 (height, width, 3), RGB.
        scores: One float array for each frame: class-first or class-last, logits or probabilities,
            at any resolution. Give either this or `model`.
        model: A file from `train-pbt`, or `"camvid11"`.
        keyframes: Labels (height, width) by frame number, which are kept. 255 is unlabelled.
        settings: The `vgs` section of a config.
        score_format: The layout and kind of `scores`, where the data leaves doubt.
        threads: All cores if not given.
    """
    if (scores is None) == (model is None):
        raise UsageError("give exactly one of scores and model")
    classifier = load_classifier(model_path(Path(model)))[0] if model else None
    pictures, keys = _checked(frames), keyframes or {}

    def observe(numbered: tuple[int, tuple[Array, Any]]) -> Observation:
        number, (frame, logits_of) = numbered
        logits = classifier.logits(frame) if classifier else logits_of()
        key = _keyframe(keys[number], number, frame, len(logits)) if number in keys else None
        return Observation(frame, logits, keyframe=key)

    def stream() -> Iterator[NDArray[np.uint8]]:
        pairs: Iterable[tuple[Array, Any]] = ((frame, None) for frame in pictures)
        if scores is not None:
            pairs = _with_scores(pictures, scores, score_format or ScoreSettings())
        count = 0
        with Workers(threads or available_cores()) as workers:
            for solution in solve_video(
                workers.map(observe, enumerate(pairs)),
                settings or VgsSettings(),
                workers,
                bool(keys),
            ):
                yield solution.labels.copy()  # The next frame is tied to the original.
                count += 1
        for number in (number for number in keys if number not in range(count)):
            raise InputError(f"keyframe {number}: there are only {count} frames")

    return stream()


def segment_crf(
    frames: Iterable[ArrayLike],
    *,
    tubes: int | None = None,
    settings: CrfSettings | None = None,
    threads: int | None = None,
) -> Iterator[NDArray[np.uint32]]:
    """Region tubes, as uint32 (height, width) ids for each frame. They are the ids of the masks.

    Args:
        frames: uint8 (height, width, 3), RGB.
        tubes: How many the whole video gets. All frames are then read before the first result,
            and are set aside in a temporary file.
        settings: The `crf` section of a config.
        threads: All cores if not given.
    """
    if tubes is not None and tubes < 1:
        raise UsageError("tubes must be at least 1")

    def paint(frame: TubeFrame) -> Array:
        return frame.runs.paint(tube_ids(frame.tubes, "the video"))

    def stream() -> Iterator[NDArray[np.uint32]]:
        with Workers(threads or available_cores()) as workers:
            if tubes:
                found = _counted(_checked(frames), tubes, settings or CrfSettings(), workers)
            else:
                found = find_tubes(
                    map(Picture, _checked(frames)), settings or CrfSettings(), workers
                )
            yield from workers.map(paint, found)

    return stream()


def _counted(
    frames: Iterator[Array], tubes: int, settings: CrfSettings, workers: Workers
) -> Iterator[TubeFrame]:
    with tempfile.TemporaryFile() as kept, tempfile.TemporaryFile() as spill:
        count = 0
        for frame in frames:
            np.save(kept, frame)
            count += 1

        def pictures(first: int) -> Iterator[Picture]:
            kept.seek(0)
            return islice((Picture(np.load(kept)) for _ in range(count)), first, None)

        try:
            yield from (
                levels[0]
                for levels in (
                    count_tubes(pictures, [tubes], settings, workers, spill) if count else ()
                )
            )
        except UnreachableCountError as error:
            raise InputError(f"the video {error}") from error


def _checked(frames: Iterable[ArrayLike]) -> Iterator[Array]:
    for number, given in enumerate(frames):
        frame = np.asarray(given)
        if frame.dtype != np.uint8 or frame.ndim != 3 or frame.shape[2] != 3 or not frame.size:
            raise InputError(
                f"frame {number}: is {frame.dtype} {frame.shape}, not uint8 (height, width, 3)"
            )
        check_frame_size(f"frame {number}", frame.shape[1], frame.shape[0])
        yield frame.copy()


def _with_scores(
    frames: Iterator[Array], scores: Iterable[ArrayLike], settings: ScoreSettings
) -> Iterator[tuple[Array, Any]]:
    """Each frame, with a function that gives its logits."""

    def paired() -> Iterator[tuple[Array, Array, str]]:
        for number, (frame, given) in enumerate(zip_longest(frames, scores)):
            if frame is None or given is None:
                raise InputError(
                    f"the {'frames' if frame is None else 'scores'} end first, after {number}"
                )
            yield frame, np.asarray(given).copy(), f"the scores of frame {number}"

    def sampled() -> Iterator[tuple[Array, str]]:
        yield head[0][1:]
        for each in islice(rest, SAMPLES):
            head.append(each)
            yield each[1:]

    rest = paired()
    if head := list(islice(rest, 1)):
        form = ScoreFormat.infer(sampled(), None, head[0][0].shape, settings)
        for frame, raw, origin in chain(head, rest):
            yield frame, partial(form.logits, raw.view, origin)


def _keyframe(given: ArrayLike, number: int, frame: Array, classes: int) -> Array:
    labels = np.asarray(given)
    if labels.shape != frame.shape[:2] or labels.dtype.kind not in "iub":
        raise InputError(
            f"keyframe {number}: is {labels.dtype} {labels.shape}, not integers {frame.shape[:2]}"
        )
    if not np.isin(labels, [*range(classes), VOID]).all():
        raise InputError(
            f"keyframe {number}: holds values other than 0 to {classes - 1} and {VOID}"
        )
    return labels.astype(np.uint8)
