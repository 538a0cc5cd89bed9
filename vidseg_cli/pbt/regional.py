"""Means of channels over the patch of like colour around each cell, whatever its shape."""

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import kernel
from vidseg_cli.smoothing import WIDTH, smooth

_GUIDE_WEIGHTS = (1, 0.5, 0.3)
_REACH, _CONTRAST, _PASSES = 0.95, 2, 2
_FRACTION_BITS = 6


def regional_means(planes: Array, guides: Array) -> Array:
    """Of uint8 (planes, rows, columns). `guides` are three such: lightness, and two of hue."""
    steps = np.zeros((2, *planes.shape[1:]), np.float32)
    for guide, weight in zip(guides.astype(np.float32), _GUIDE_WEIGHTS, strict=True):
        steps[0, :, :-1] += weight * np.abs(guide[:, 1:] - guide[:, :-1])
        steps[1, :-1] += weight * np.abs(guide[1:] - guide[:-1])
    right, down = _REACH * np.exp(steps / np.float32(-_CONTRAST * (steps.mean() + 0.5)))
    out, cells = np.empty_like(planes), np.zeros((*planes.shape[1:], WIDTH), np.int16)
    for first in range(0, len(planes), WIDTH):
        _interleave(planes[first : first + WIDTH].reshape(-1, right.size), cells.reshape(-1, WIDTH))
        for _ in range(_PASSES):
            smooth(cells, right, down)
        _separate(cells.reshape(-1, WIDTH), out[first : first + WIDTH].reshape(-1, right.size))
    return out


@kernel
def _interleave(planes: Array, cells: Array) -> None:
    for layer, plane in enumerate(planes):
        for cell in range(len(cells)):
            cells[cell, layer] = plane[cell] << _FRACTION_BITS


@kernel
def _separate(cells: Array, planes: Array) -> None:
    for layer, plane in enumerate(planes):
        for cell in range(len(cells)):
            plane[cell] = cells[cell, layer] >> _FRACTION_BITS
