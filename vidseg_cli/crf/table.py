"""The tube table: each tube's frames, volume, mean colour and bounding box."""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array, read_only
from vidseg_cli.kernels import kernel

COLUMNS = (
    "id",
    "first_frame",
    "last_frame",
    "volume",
    "r",
    "g",
    "b",
    "left",
    "top",
    "right",
    "bottom",
)

# An extent is a row of four sums (volume, R, G, B), then three lowest and three highest values of
# x, y and the frame number.
_SUMS, _LOWS, _EXTENT = 4, 7, 10
_NOTHING = np.array([0] * 4 + [np.iinfo(np.int32).max] * 3 + [0] * 3)


def leaf_extents(frame: Array, leaf_map: Array, leaves: int) -> Array:
    extents = np.tile(_NOTHING, (leaves, 1))
    _measure(read_only(frame), leaf_map, extents)
    return extents.astype(np.min_scalar_type(extents.max()))


class TubeTable(NamedTuple):
    """The extents of some tubes so far."""

    ids: Array
    extents: Array

    @classmethod
    def empty(cls) -> "TubeTable":
        return cls(np.empty(0, np.int64), np.empty((0, _EXTENT), np.int64))

    @classmethod
    def of_frame(cls, number: int, ids: Array, extents: Array) -> "TubeTable":
        """From each leaf's tube and extent."""
        table = cls._merged(ids, extents)
        table.extents[:, [_LOWS - 1, _EXTENT - 1]] = number
        return table

    def advanced(self, frame: "TubeTable") -> tuple["TubeTable", "TubeTable"]:
        """The tubes that live on into the next frame or begin there, and those that have ended."""
        ids, extents = self._merged(*map(np.concatenate, zip(self, frame, strict=True)))
        alive = extents[:, -1] == frame.extents[0, -1]
        return TubeTable(ids[alive], extents[alive]), TubeTable(ids[~alive], extents[~alive])

    def rows(self) -> Array:
        """One for each tube, by COLUMNS."""
        volume, red, green, blue, left, top, first, right, bottom, last = self.extents.T
        colour = [(2 * total + volume) // (2 * volume) for total in (red, green, blue)]
        return np.column_stack([self.ids, first, last, volume, *colour, left, top, right, bottom])

    @classmethod
    def _merged(cls, ids: Array, extents: Array) -> "TubeTable":
        known, group = np.unique(ids, return_inverse=True)
        merged = np.tile(_NOTHING, (len(known), 1))
        _merge(extents.astype(np.int64), group, merged)
        return cls(known.astype(np.int64), merged)


@kernel
def _measure(frame: Array, leaf_map: Array, extents: Array) -> None:
    height, width = leaf_map.shape
    for row in range(height):
        for column in range(width):
            extent = extents[np.uint32(leaf_map[row, column])]
            extent[0] += 1
            for channel in range(3):
                extent[1 + channel] += frame[row, column, channel]
            extent[_SUMS], extent[_SUMS + 1] = (
                min(extent[_SUMS], column),
                min(extent[_SUMS + 1], row),
            )
            extent[_LOWS], extent[_LOWS + 1] = max(extent[_LOWS], column), row


@kernel
def _merge(extents: Array, group: Array, merged: Array) -> None:
    for part in range(len(group)):
        extent, whole = extents[part], merged[group[part]]
        for column in range(_SUMS):
            whole[column] += extent[column]
        for column in range(_SUMS, _LOWS):
            whole[column] = min(whole[column], extent[column])
        for column in range(_LOWS, _EXTENT):
            whole[column] = max(whole[column], extent[column])
