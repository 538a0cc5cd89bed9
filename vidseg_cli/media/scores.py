"""Class scores from elsewhere: their files, their layout, and what their values mean."""

import threading
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import MAX_SCORES, Array
from vidseg_cli.errors import InputError, blaming
from vidseg_cli.limits import MAX_CLASSES, MAX_PIXELS
from vidseg_cli.media.folders import FolderSource
from vidseg_cli.media.frames import require
from vidseg_cli.media.naming import video_stem
from vidseg_cli.media.settings import ScoreSettings
from vidseg_cli.media.source import Entry, Source

_SUM_TOLERANCE = 0.03
_BANDS = 16
_HEADER_LOCK = threading.Lock()
"""NumPy parses a header as Python, which 3.11.5 to 3.11.7 cannot do on two threads at once."""


def open_scores(path: Path) -> Source:
    """A folder of `.npy` files, or one stack. Entries load as memory maps."""
    require(path)
    return FolderSource(path, (".npy",), _map) if path.is_dir() else StackSource(path)


class StackSource:
    pixel_aspect = Fraction(1)
    stems: list[str] | None = None

    def __init__(self, path: Path) -> None:
        self.path, shape = path, _map(path).shape
        if len(shape) not in (3, 4) or not shape[0]:
            raise InputError(
                f"{path}: a stack of scores has frames along the first of 4 axes, but this is "
                f"{shape}"
            )
        self.expected_count: int | None = shape[0]

    def __iter__(self) -> Iterator[Entry]:
        for number in range(self.expected_count or 0):
            yield Entry(
                number,
                video_stem(number),
                "",
                f"{self.path}, frame {number}",
                partial(self._load, number),
            )

    def _load(self, number: int) -> Array:
        scores: Array = _map(self.path)[number]  # Mapped anew, so that earlier frames leave memory.
        return scores


class ScoreFormat(NamedTuple):
    classes: int
    class_last: bool
    probabilities: bool

    @classmethod
    def infer(
        cls,
        samples: Iterable[tuple[Array, str]],
        classes: int | None,
        frame_shape: tuple[int, ...],
        settings: ScoreSettings,
    ) -> "ScoreFormat":
        """From the first of the (scores, origin) `samples` that leaves no doubt."""
        doubt = InputError("there are no scores")
        for raw, origin in samples:
            scores = _three_axes(raw, origin)
            class_last = _is_class_last(scores, classes, frame_shape, settings, origin)
            planes = _sample(scores, class_last)
            kind = _kind(planes) if settings.kind == "auto" else settings.kind
            if kind:
                return cls(max(len(planes), 2), class_last, kind == "probabilities")
            doubt = InputError(
                f"{origin}: values from 0 to 1 that do not sum to 1 may be logits or "
                "probabilities; say which with --scores-kind"
            )
        raise doubt

    def logits(self, load: Callable[[], Array], origin: str) -> Array:
        """float32 (classes, rows, columns), thinned out if the solver cannot use them all."""

        def planes() -> Array:
            scores = _three_axes(load(), origin)
            return np.moveaxis(scores, 2, 0) if self.class_last else scores

        scores = planes()
        if max(len(scores), 2) != self.classes:
            raise InputError(f"{origin}: holds {len(scores)} classes, not {self.classes}")
        scores = (
            _thinned(planes)
            if scores.size > MAX_SCORES
            else np.array(scores, np.float32, order="C")
        )
        best = scores.max(axis=0)
        if not np.isfinite(best).all():
            raise InputError(
                f"{origin}: holds {'NaN' if np.isnan(best).any() else 'infinite scores'}"
            )
        if self.probabilities and scores.min() < -1e-4:
            raise InputError(
                f"{origin}: holds negative probabilities; if they are logits, give "
                "--scores-kind logits"
            )
        if len(scores) == 1:  # The second of two classes alone, as a sigmoid's input or output.
            scores = np.concatenate([1 - scores if self.probabilities else 0 * scores, scores])
        return (
            np.log(np.maximum(scores, 1e-30, out=scores), out=scores)
            if self.probabilities
            else scores
        )


def _map(path: Path) -> Array:
    with (
        blaming(
            path,
            "is not an intact .npy array",
            ValueError,
            OverflowError,
            SyntaxError,
            TypeError,
            TokenError,
        ),
        _HEADER_LOCK,
    ):
        return np.lib.format.open_memmap(path, "r")


def _three_axes(scores: Array, origin: str) -> Array:
    if scores.dtype.kind != "f":
        raise InputError(
            f"{origin}: holds {scores.dtype} values, but scores are floats, one for each class"
        )
    shaped = (
        scores[0]
        if scores.ndim == 4 and len(scores) == 1
        else scores[None]
        if scores.ndim == 2
        else scores
    )
    if shaped.ndim != 3 or not 0 < shaped.size <= MAX_CLASSES * MAX_PIXELS:
        raise InputError(f"{origin}: has the shape {scores.shape}, not that of one frame's scores")
    return shaped


def _is_class_last(
    scores: Array,
    classes: int | None,
    frame_shape: tuple[int, ...],
    settings: ScoreSettings,
    origin: str,
) -> bool:
    def fits_table(last: bool) -> bool:
        count = scores.shape[2 if last else 0]
        return max(count, 2) == classes if classes else count <= MAX_CLASSES

    def sums_to_one(last: bool) -> bool:
        planes = _sample(scores, last)
        return len(planes) > 1 and bool(np.abs(planes.sum(axis=0) - 1).max() < _SUM_TOLERANCE)

    def fits_frame(last: bool) -> bool:
        rows, columns = scores.shape[:2] if last else scores.shape[1:]
        return bool(0.8 < rows * frame_shape[1] / (columns * frame_shape[0]) < 1.25)

    allowed = (False, True) if settings.layout == "auto" else (settings.layout == "class-last",)
    layouts = [last for last in allowed if fits_table(last)]
    if not layouts:
        wanted = f"the table's {classes} classes" if classes else f"at most {MAX_CLASSES} classes"
        raise InputError(f"{origin}: has the shape {scores.shape}, with no class axis for {wanted}")
    for evidence in (fits_table, sums_to_one) if classes else (fits_table, sums_to_one, fits_frame):
        if len(supported := [last for last in layouts if evidence(last)]) == 1:
            return supported[0]
    raise InputError(
        f"{origin}: either end of the shape {scores.shape} may be the classes; say which with "
        "--scores-layout"
    )


def _kind(planes: Array) -> str | None:
    """Values that always have one sum are shares of it, be that 1, 100 or 255."""
    low, high, sums = planes.min(), planes.max(), planes.sum(axis=0)
    if not (low >= 0 and high < np.inf):
        return "logits"
    is_share = len(planes) > 1 and any(
        np.abs(sums / whole - 1).max() < _SUM_TOLERANCE for whole in (1, 100, 255)
    )
    if is_share or (len(planes) == 1 and 0.5 < high <= 1):
        return "probabilities"
    return "logits" if high > 1 else None


def _sample(scores: Array, class_last: bool) -> Array:
    planes = np.moveaxis(scores, 2, 0) if class_last else scores
    return np.array(
        planes[:, :: planes.shape[1] // 32 + 1, :: planes.shape[2] // 64 + 1], np.float64
    )


def _thinned(planes: Callable[[], Array]) -> Array:
    """Evenly spaced rows and columns. Each band is mapped anew, so little stays in memory."""
    shape, scale = planes().shape, (MAX_SCORES / planes().size) ** 0.5
    counts = (max(1, int(length * scale)) for length in shape[1:])
    rows, columns = (
        ((np.arange(count) + 0.5) * length / count).astype(int)
        for count, length in zip(counts, shape[1:], strict=True)
    )
    bands = [planes()[:, band][:, :, columns] for band in np.array_split(rows, _BANDS)]
    return np.concatenate(
        bands, axis=1, out=np.empty((shape[0], len(rows), len(columns)), np.float32)
    )
