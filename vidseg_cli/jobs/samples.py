"""Predictions, each with its truth and its frame where those are given."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vidseg_cli.arrays import Array
from vidseg_cli.media.pairing import Partners, fitted_mask, pair
from vidseg_cli.media.settings import PairingSettings
from vidseg_cli.media.source import Entry, Source


class Sample(NamedTuple):
    entry: Entry
    labels: Array
    truth: Array | None
    frame: Array | None


class Matched(NamedTuple):
    entry: Entry
    truth: Entry | None
    frame: Entry | None
    pairing: PairingSettings

    def load(self) -> Sample:
        labels, frame, truth = self.entry.load(), self.frame and self.frame.load(), None
        if frame is not None:
            labels = fitted_mask(labels, self.entry.origin, frame.shape, self.pairing)
        if self.truth:
            truth = fitted_mask(self.truth.load(), self.truth.origin, labels.shape, self.pairing)
        return Sample(self.entry, labels, truth, frame)


def match(
    predicted: Source,
    truth: Source | None,
    frames: Source | None,
    pairing: PairingSettings,
    own: bool,
) -> Iterator[Matched]:
    """Our `own` predictions are named after their frames, however the truth is named."""
    partners = Partners(predicted, truth, pairing) if truth else None
    pairs: Iterable[tuple[Entry | None, Entry]] = ((None, entry) for entry in predicted)
    if frames:
        by_stem = own and _starts_alike(predicted, frames)
        pairs = pair(frames, predicted, PairingSettings() if by_stem else pairing)
    for frame, entry in pairs:
        yield Matched(entry, partners.take(entry) if partners else None, frame, pairing)
    if partners:
        partners.finish()


def _starts_alike(predicted: Source, frames: Source) -> bool:
    first = (predicted.stems or [""])[0]
    return first in frames.stems if frames.stems else len(first) == 6 and first.isdigit()
