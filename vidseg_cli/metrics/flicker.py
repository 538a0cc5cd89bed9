"""Flicker: the share of reliably tracked pixels whose label differs from the frame before."""

import cv2
import numpy as np

from vidseg_cli.arrays import Array


def track(before: Array, now: Array) -> tuple[Array, Array]:
    """Flat indices of the pixels of `now` that can be followed both ways, and of their origins.

    The flow is Farneback's, so that a solver built on DIS flow is not judged by its own errors.
    """
    before, now = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in (before, now))
    back, forth = _farneback(now, before), _farneback(before, now)
    height, width = now.shape
    x = np.rint(back[..., 0] + np.arange(width)).astype(np.intp)
    y = np.rint(back[..., 1] + np.arange(height)[:, None]).astype(np.intp)
    pixels = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
    origins = (y * width + x).take(pixels)
    round_trip = back.view(np.complex64).take(pixels) + forth.view(np.complex64).take(origins)
    reliable = np.abs(round_trip) < 1
    return pixels[reliable], origins[reliable]


def count_changes(before: Array, now: Array, tracks: tuple[Array, Array]) -> Array:
    """How many tracked pixels changed label, and how many were tracked."""
    pixels, origins = tracks
    return np.array([np.count_nonzero(now.take(pixels) != before.take(origins)), len(pixels)])


def _farneback(start: Array, end: Array) -> Array:
    flow = np.zeros((*start.shape, 2), np.float32)
    return cv2.calcOpticalFlowFarneback(
        start,
        end,
        flow,
        pyr_scale=0.5,
        levels=4,
        winsize=15,
        iterations=3,
        poly_n=5,
        poly_sigma=1.2,
        flags=0,
    )
