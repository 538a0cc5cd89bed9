"""Class costs on a grid of cells: from scores (eq. 2), along image edges, and on to pixels.

Cell costs are int16 (rows, columns, padded labels), in the units of `Energy.costs`.
"""

import functools

import cv2
import numpy as np

from vidseg_cli.arrays import MAX_SCORES, Array, round_up
from vidseg_cli.kernels import kernel
from vidseg_cli.lanes import load, store
from vidseg_cli.smoothing import WIDTH, blend, load_layers, smooth, store_layers
from vidseg_cli.vgs.energy import NAT, NEVER, colour_steps, likeness

_CELL = 4
_MIN_SIDE = 90


def grid_shape(frame_shape: tuple[int, ...], scores_shape: tuple[int, ...]) -> tuple[int, int]:
    """Cells of about four pixels, or as fine as the scores, within a bound on memory."""
    (height, width), (classes, rows, columns) = frame_shape[:2], scores_shape
    scale = max(1 / _CELL, _MIN_SIDE / min(height, width), rows / height, columns / width)
    scale = min(scale, 1, (MAX_SCORES / (height * width * round_up(classes, WIDTH))) ** 0.5)
    return max(1, round(height * scale)), max(1, round(width * scale))


def resample_scores(scores: Array, shape: tuple[int, int], sharp: bool) -> Array:
    """Resize float32 (classes, rows, columns). `sharp` is bicubic, which keeps thin peaks."""
    if scores.shape[1:] == shape:
        return scores
    # A class that is ruled out by a huge margin would make the cubic overshoot.
    scores = np.maximum(scores - scores.max(axis=0), -12 if sharp else -60, dtype=np.float32)
    method = cv2.INTER_CUBIC if sharp else cv2.INTER_LINEAR
    method = cv2.INTER_AREA if shape[0] < scores.shape[1] else method
    out = np.empty((len(scores), *shape), np.float32)
    for plane, resized in zip(scores, out, strict=True):
        cv2.resize(plane, shape[::-1], resized, interpolation=method)
    return out


def unary_costs(scores: Array, weight: float, floor: float) -> Array:
    """λ1 E1 (eq. 2) from log-probabilities (classes, rows, columns), less each cell's lowest."""
    costs = np.empty((*scores.shape[1:], round_up(len(scores), WIDTH)), np.int16)
    flat = np.ascontiguousarray(scores, np.float32).reshape(len(scores), -1)
    ceiling, scale = np.float32(-np.log(floor)), np.float32(NAT * weight)
    _unary_costs(flat, flat.max(axis=0), ceiling, scale, costs.reshape(flat.shape[1], -1))
    return costs


def smooth_along_edges(costs: Array, picture: Array, strength: float, contrast: float) -> None:
    """Spread costs between neighbouring cells as far as their colours are alike."""
    colours = np.ascontiguousarray(picture.transpose(2, 0, 1))
    right, down = colour_steps(colours, (strength * likeness(colours, contrast)).astype(np.float32))
    smooth(costs, right, down)


def to_pixels(costs: Array, out: Array, rows: slice = slice(None)) -> Array:
    """Fill some rows of the pixel costs bilinearly, with the sampling positions of `cv2.resize`."""
    down, across = map(_positions, out.shape[:2], costs.shape[:2])
    _to_pixels(
        costs, down[rows], across, np.zeros((costs.shape[1] + 1, costs.shape[2]), "f4"), out[rows]
    )
    return out


@functools.lru_cache(maxsize=8)
def _positions(pixels: int, cells: int) -> Array:
    return ((np.arange(pixels) + 0.5) * cells / pixels - 0.5).clip(0, cells - 1).astype(np.float32)


@kernel
def _unary_costs(
    scores: Array, best: Array, ceiling: np.float32, scale: np.float32, out: Array
) -> None:
    for cell in range(len(out)):
        for label in range(len(scores)):
            cost = min(best[cell] - scores[label, cell], ceiling) * scale
            out[cell, label] = np.int32(cost + np.float32(0.5))
        for label in range(len(scores), out.shape[1]):
            out[cell, label] = NEVER


@kernel
def _to_pixels(costs: Array, down: Array, across: Array, line: Array, out: Array) -> None:
    rows, columns, labels = costs.shape
    stride, at = columns * labels, 0
    for position in down:
        above = int(position)
        below, share = min(above + 1, rows - 1), position - np.float32(above)
        for entry in range(0, stride, WIDTH):
            upper, under = (
                load_layers(costs, above * stride + entry),
                load_layers(costs, below * stride + entry),
            )
            store(line, entry, blend(upper, under, share))
        for position in across:
            left = int(position)
            for entry in range(left * labels, (left + 1) * labels, WIDTH):
                west, east = load(line, entry, WIDTH), load(line, entry + labels, WIDTH)
                store_layers(out, at, blend(west, east, position - np.float32(left)))
                at += WIDTH
