"""Searching for the weights that suit some labelled frames."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from vidseg_cli.vgs.settings import VgsSettings

CHOICES = {
    "smoothing": (0, 0.5, 0.75, 0.9, 0.97),
    "smoothing_contrast": (0.2, 0.45, 0.9, 1.8),
    "memory": (0, 0.3, 0.55, 0.8, 0.9, 0.97),
    "foresight": (0, 0.4, 0.7, 0.84, 0.95),
    "tolerance": (0.3, 0.6, 1.2, 2.4),
    "probability_floor": (0.001, 0.004, 0.012, 0.05),
    "potts_weight": (0, 1, 2, 4, 8, 15),
    "edge_contrast": (0.45, 0.9, 1.8, 3.6),
    "edge_floor": (0, 0.02, 0.08, 0.25),
    "temporal_weight": (0, 0.3, 0.8, 1.5, 2.4, 3.5),
    "small_class_ease": (0, 0.1, 0.22, 0.4),
}
_TEMPORAL = ("memory", "foresight", "tolerance", "temporal_weight", "small_class_ease")
_SWEEPS = 3
_LEAST_GAIN = 0.03
"""Points of mIoU below which a change is more likely luck."""
_FLICKER_PRICE = 10
"""The points of mIoU that would pay for doubling the flicker."""


class Quality(NamedTuple):
    miou: float
    flicker: float | None


def search(start: VgsSettings, measure: Callable[[VgsSettings], Quality]) -> VgsSettings:
    """Walk along one weight after another while that pays. Flicker may rise only on the way."""
    seen = {start: measure(start)}
    allowed = seen[start].flicker

    def excess(settings: VgsSettings) -> float:
        return (
            max((seen[settings].flicker or 0) - allowed, 0) / (allowed + 0.1)
            if allowed is not None
            else 0
        )

    def worth(settings: VgsSettings) -> float:
        if settings not in seen:
            seen[settings] = measure(settings)
        return seen[settings].miou - _FLICKER_PRICE * excess(settings)

    best = start
    for _ in range(_SWEEPS):
        before = best
        for key in (key for key in CHOICES if start.solver == "vgs" or key not in _TEMPORAL):
            for direction in (1, -1):
                for candidate in _steps(best, key, direction):
                    if worth(candidate) < worth(best) + _LEAST_GAIN:
                        break
                    best = candidate
        if best == before:
            break
    return max(
        (each for each in seen if not excess(each)),
        key=lambda each: worth(each) + _LEAST_GAIN * (each in (start, best)),
    )


def _steps(settings: VgsSettings, key: str, direction: int) -> Iterator[VgsSettings]:
    now = getattr(settings, key)
    for value in CHOICES[key][::direction]:
        if now is not None and (value - now) * direction > 0:
            yield settings.model_copy(update={key: float(value)})
