"""What every reader yields, whether it reads a folder or a video."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, Protocol

from vidseg_cli.arrays import Array

DEFAULT_RATE = Fraction(25)
"""Frames a second, where the source does not say."""


class Entry(NamedTuple):
    """One frame of a source. Decoding is left to `load`, so that any thread can do it."""

    number: int
    """Its position in the source, from 0."""
    stem: str
    sequence: str
    """The name that it shares with the frames of the same recording."""
    origin: str
    """How messages refer to it."""
    load: Callable[[], Array]
    time: Fraction | None = None
    """Seconds, if the source is a video."""
    duration: Fraction = 1 / DEFAULT_RATE

    @property
    def rate(self) -> Fraction:
        return (1 / self.duration).limit_denominator(1001) or DEFAULT_RATE

    @property
    def seconds(self) -> Fraction:
        return self.number * self.duration if self.time is None else self.time


class Source(Protocol):
    path: Path
    stems: list[str] | None
    """Known in advance for a folder, and not for a plain video."""
    expected_count: int | None
    """For progress bars only: headers can be wrong."""
    pixel_aspect: Fraction

    def __iter__(self) -> Iterator[Entry]: ...
