"""Dense optical flow between thumbnails of frames, and the trust that it deserves."""

import functools
import threading
from typing import NamedTuple

import cv2
import numpy as np

from vidseg_cli.arrays import Array

SMALLEST_SIDE = 16
_WIDER_AREA = 91
_LOST_SHARE = 0.25
"""Trust falls to 1/e where this share of the wider area is past the tolerance."""
_NOISE = 4
"""Squared levels of mismatch that even a flat area is allowed."""
_FLAT_SHARE = 0.1
"""The share of the frame's mean texture that is added to that allowance."""
_per_thread = threading.local()


class Motion(NamedTuple):
    """Where each point of one picture is in another."""

    flow: Array
    """float32 (rows, columns, 2): the step in x and y, in cells of this grid."""
    trust: Array
    """float32 (rows, columns): 1 where the two pictures match along the flow, falling to 0."""

    def resized(self, shape: tuple[int, ...]) -> "Motion":
        rows, columns = shape[:2]
        if (rows, columns) == self.trust.shape:
            return self
        return Motion(resize_flow(self.flow, shape), cv2.resize(self.trust, (columns, rows)))


def resize_flow(flow: Array, shape: tuple[int, ...]) -> Array:
    """The same motion on, and in units of, a grid of (rows, columns)."""
    rows, columns = shape[:2]
    stretch = np.diag([columns / flow.shape[1], rows / flow.shape[0]])
    return cv2.resize(cv2.transform(flow, stretch), (columns, rows))


def shrink(frame: Array, shape: tuple[int, ...]) -> Array:
    """Resize to (rows, columns) without aliasing. Halving is OpenCV's fast case."""
    rows, columns = shape[:2]
    while frame.shape[0] >= 2 * rows and frame.shape[1] >= 2 * columns:
        frame = cv2.resize(frame, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return frame if frame.shape[:2] == (rows, columns) else cv2.resize(frame, (columns, rows))


def thumbnail(frame: Array, side: int, least: int = SMALLEST_SIDE) -> Array:
    """The frame with its shorter side cut to `side`, but no side below `least`."""
    scale = min(1, side / min(frame.shape[:2]))
    return shrink(frame, tuple(max(least, round(n * scale)) for n in frame.shape[:2]))


def dense_flow(picture: Array, other: Array) -> Array:
    """DIS flow (Kroeger et al., 2016) from one RGB thumbnail to another."""
    if not hasattr(_per_thread, "dis"):
        _per_thread.dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    _per_thread.dis.setFinestScale(0)
    first, second = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (picture, other))
    flow: Array = _per_thread.dis.calc(first, second, None)
    return flow


def warp(other: Array, flow: Array, outside: float | None = None) -> Array:
    """What lies at the end of each step of the flow. Past the border: `outside`, or the border."""
    places = flow + _places(*flow.shape[:2])
    border = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    return cv2.remap(
        other, places, None, cv2.INTER_LINEAR, borderMode=border, borderValue=outside or 0
    )


def reverse(flow: Array) -> Array:
    """The flow in the opposite direction, by fixed-point iteration."""
    return -warp(flow, -warp(flow, -flow))


def brought_along(other: Array, flow: Array, own: Array) -> Array:
    """An RGB picture warped by the flow, as float32, and relit to the mean colour of `own`."""
    moved = warp(other, flow).astype(np.float32)
    lift = np.subtract(cv2.mean(own), cv2.mean(moved))[:3]
    return cv2.transform(moved, np.column_stack([np.eye(3), lift]))


def judge(picture: Array, other: Array, flow: Array, tolerance: float) -> Motion:
    """Trust falls with the mismatch along the flow, measured against the texture at that place.

    It also falls where much of the wider area mismatches: between frames that are far apart, a
    plain patch matches some other plain patch by accident.
    """
    own = picture.astype(np.float32)
    moved = brought_along(other, flow, own)
    mismatch = cv2.cvtColor(np.square(own - moved), cv2.COLOR_RGB2GRAY)
    texture = cv2.blur(_detail(own) + _detail(moved), (3, 3))
    near = cv2.blur(mismatch, (3, 3)) / (texture + (_FLAT_SHARE * cv2.mean(texture)[0] + _NOISE))
    lost = cv2.blur((near > tolerance).astype(np.float32), (_WIDER_AREA, _WIDER_AREA))
    doubt = np.square(near / tolerance) + np.square(lost / _LOST_SHARE)
    return Motion(flow, np.exp(-np.minimum(doubt, 30)))


@functools.lru_cache(maxsize=4)
def _places(rows: int, columns: int) -> Array:
    return np.dstack([*np.indices((rows, columns), np.float32)[::-1]])


def _detail(picture: Array) -> Array:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    return cv2.pow(grey - cv2.blur(grey, (5, 5)), 2)
