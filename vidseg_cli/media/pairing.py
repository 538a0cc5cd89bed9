"""Matching the frames of one source with those of another."""

import logging
from collections.abc import Hashable, Iterator
from itertools import islice

from vidseg_cli.arrays import Array, resize_labels
from vidseg_cli.errors import InputError
from vidseg_cli.media.folders import FolderSource
from vidseg_cli.media.naming import frame_number, pairing_key
from vidseg_cli.media.settings import PairingSettings
from vidseg_cli.media.source import Entry, Source

_log = logging.getLogger(__name__)


class Partners:
    """Hands out the entries of `source` to those of `leader`, asked for in the leader's order.

    The leader may have frames without a partner, but every entry of `source` must find one, unless
    `spares` are allowed. With `excerpt` they are allowed if every frame has its own stem's partner,
    for then nothing can have slipped.
    """

    def __init__(
        self,
        leader: Source,
        source: Source,
        settings: PairingSettings,
        spares: bool = False,
        excerpt: bool = False,
    ) -> None:
        self._leader, self._settings, self._spares = leader, settings, spares
        self._unread = iter(source)
        self._waiting: dict[Hashable, Entry] = {}
        self._read(len(source.files) if isinstance(source, FolderSource) else 1)
        if leader.stems is not None:
            wanted = {
                self._key(number, stem, settings.offset) for number, stem in enumerate(leader.stems)
            }
            unwanted = [entry for key, entry in self._waiting.items() if key not in wanted]
            if unwanted and excerpt and settings.by == "stem" and wanted <= self._waiting.keys():
                self._spares = True
                _log.warning(
                    f"{source.path}: {len(unwanted)} masks have no frame, and are not used"
                )
            self._refuse(unwanted)

    def take(self, entry: Entry) -> Entry | None:
        partner = self._waiting.pop(
            self._key(entry.number, entry.stem, self._settings.offset), None
        )
        if partner:
            self._read(1)
        return partner

    def finish(self) -> None:
        """Call after the leader's last entry."""
        self._refuse(list(self._waiting.values()))

    def _read(self, count: int) -> None:
        for entry in islice(self._unread, count):
            twin = self._waiting.setdefault(self._key(entry.number, entry.stem, 0), entry)
            if twin is not entry:
                raise InputError(f"{entry.origin}: has the same number as {twin.origin}")

    def _key(self, position: int, stem: str, offset: int) -> Hashable:
        if self._settings.by == "order":
            return position + offset
        number = frame_number(stem) if self._settings.by == "number" else None
        return pairing_key(stem) if number is None else number + offset

    def _refuse(self, unpaired: list[Entry]) -> None:
        if unpaired and not self._spares:
            others = f" (nor have {len(unpaired) - 1} more)" if unpaired[1:] else ""
            hint = "; for other naming schemes see --pair" if self._settings.by == "stem" else ""
            raise InputError(
                f"{unpaired[0].origin}: has no partner in {self._leader.path}{others}{hint}"
            )


def pair(
    leader: Source, source: Source, settings: PairingSettings, excerpt: bool = False
) -> Iterator[tuple[Entry, Entry]]:
    """Each entry of `source` after its partner in `leader`."""
    partners = Partners(leader, source, settings, excerpt=excerpt)
    for entry in leader:
        if partner := partners.take(entry):
            yield entry, partner
    partners.finish()


def fitted_mask(
    mask: Array, origin: str, shape: tuple[int, ...], settings: PairingSettings
) -> Array:
    """A mask at its partner's size, which it must have already unless resizing is allowed."""
    height, width = shape[:2]
    if mask.shape != (height, width) and not settings.resize:
        sizes = f"is {mask.shape[1]}x{mask.shape[0]}, but its frame is {width}x{height}"
        raise InputError(f"{origin}: {sizes}; if that is intended, give --resize")
    return resize_labels(mask, shape)
