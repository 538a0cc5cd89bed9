"""Scene cuts."""

import cv2
import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.motion.flow import SMALLEST_SIDE, dense_flow, thumbnail, warp

_SIDE = 90
_MIN_COLOUR_CHANGE = 0.15
_MAX_LIKENESS = 0.6


def is_cut(before: Array, after: Array) -> bool:
    """Whether two RGB frames differ in their colours, and in a way that motion does not explain.

    Either sign alone misleads: light changes the colours, and noise defeats the flow. A tiny
    picture shows too little to tell.
    """
    before, after = thumbnail(before, _SIDE), thumbnail(after, _SIDE)
    if before.shape != after.shape:
        return True
    shares, later_shares = _colour_shares(before), _colour_shares(after)
    by_chance = np.sqrt(np.count_nonzero(shares + later_shares) / after[..., 0].size / 2)
    change = np.abs(shares - later_shares).sum() / 2
    if change < max(_MIN_COLOUR_CHANGE, by_chance) or min(after.shape[:2]) <= SMALLEST_SIDE:
        return False
    moved = warp(before, dense_flow(after, before))
    first, second = (
        cv2.cvtColor(each, cv2.COLOR_RGB2GRAY).astype(float) for each in (moved, after)
    )
    covariance = np.mean((first - first.mean()) * (second - second.mean()))
    return bool(covariance < _MAX_LIKENESS * (first.std() * second.std() + 1))


def _colour_shares(picture: Array) -> Array:
    counts = cv2.calcHist([picture], [0, 1, 2], None, [8, 8, 8], [0, 256] * 3)
    shares: Array = counts / counts.sum()
    return shares
