"""Spreading values over a grid of cells, but not across the edges of its picture.

Values are int16 (rows, columns, layers), with the layers padded to a multiple of WIDTH.
"""

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.lanes import Lanes, convert, load, store

WIDTH = 16
"""Layers are handled this many at a time."""
_BAND = 8


@inline
def load_layers(values: Array, at: int) -> Lanes:
    return convert(load(values, at, WIDTH), np.float32)


@inline
def store_layers(values: Array, at: int, layers: Lanes) -> None:
    store(values, at, convert(layers + 0.5, np.int32))


@inline
def blend(first: Lanes, second: Lanes, share: np.float32) -> Lanes:
    return first + (second - first) * share


@kernel
def smooth(values: Array, right: Array, down: Array) -> None:
    """The recursive domain transform (Gastal and Oliveira, 2011), in place.

    `right` and `down` are float32 (rows, columns): the share that passes to the next cell.
    """
    rows, columns = right.shape
    # Across is swept a column at a time, so that consecutive steps do not wait for each other.
    for top in range(0, rows, _BAND):
        band = range(top, min(top + _BAND, rows))
        for column in range(1, columns):
            for row in band:
                _pull(values, row * columns + column, -1, right[row, column - 1])
        for column in range(columns - 2, -1, -1):
            for row in band:
                _pull(values, row * columns + column, 1, right[row, column])
    for row in range(1, rows):
        for column in range(columns):
            _pull(values, row * columns + column, -columns, down[row - 1, column])
    for row in range(rows - 2, -1, -1):
        for column in range(columns):
            _pull(values, row * columns + column, columns, down[row, column])


@inline
def _pull(values: Array, cell: int, step: int, share: np.float32) -> None:
    layers = values.shape[2]
    for at in range(cell * layers, (cell + 1) * layers, WIDTH):
        store_layers(
            values,
            at,
            blend(load_layers(values, at), load_layers(values, at + step * layers), share),
        )
