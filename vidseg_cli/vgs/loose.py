"""The pixels that are worth grouping: those on label boundaries, and doubtful ones near them.

A pixel off the boundaries that has its cheapest label has no improving shift. Sets of pixels are
rows of 64-bit words, with a margin of empty words all round.
"""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.lanes import bits, first_bit, load

WORD = 64
"""Labels are read this many at a time, which may go past the last."""
_MARGIN = 8
"""Empty rows, which is the longest reach."""


class Marks(NamedTuple):
    """Label maps are flat, with a word to spare at the end."""

    sure: Array
    """Each pixel's cheapest label, or void if it leads by little."""
    before: Array
    """The labels at the last choice. Only pixels near a change are chosen again."""
    boundary: Array
    changed: Array
    chosen: Array
    width: int

    @classmethod
    def allocate(cls, height: int, width: int) -> "Marks":
        sure, before = np.zeros((2, height * width + WORD), np.uint8)
        boundary, changed = np.zeros((2, height + 2 * _MARGIN, (width - 1) // WORD + 3), np.uint64)
        return cls(sure, before, boundary, changed, np.empty(height * width, np.int64), width)


@kernel
def choose_loose(labels: Array, marks: Marks, reach: int, change_reach: int) -> int:
    """Fill `marks.chosen` in raster order, and return how many. `labels` has room to spare too."""
    width, height, words = (
        marks.width,
        len(marks.boundary) - 2 * _MARGIN,
        marks.boundary.shape[1] - 2,
    )
    every = ~np.uint64(0)
    for row in range(height):
        up, down = width * (row > 0), width * (row + 1 < height)
        carry = np.uint64(0)
        for word in range(words):
            at, left = row * width + word * WORD, width - word * WORD
            inside = every >> np.uint64(max(WORD - left, 0))
            own = load(labels, at, WORD)
            east = bits(own != load(labels, at + 1, WORD)) & (inside >> np.uint64(left <= WORD))
            upright = bits(
                (own != load(labels, at - up, WORD)) | (own != load(labels, at + down, WORD))
            )
            marks.boundary[_MARGIN + row, 1 + word] = (
                upright | east | east << np.uint64(1) | carry
            ) & inside
            marks.changed[_MARGIN + row, 1 + word] = (
                bits(own != load(marks.before, at, WORD)) & inside
            )
            carry = east >> np.uint64(WORD - 1)
    count = 0
    for row in range(height):
        for word in range(words):
            at, left = row * width + word * WORD, width - word * WORD
            doubtful = bits(load(labels, at, WORD) != load(marks.sure, at, WORD))
            loose = marks.boundary[_MARGIN + row, 1 + word] | doubtful & _near(
                marks.boundary, row, word, reach
            )
            loose &= _near(marks.changed, row, word, change_reach) & (
                every >> np.uint64(max(WORD - left, 0))
            )
            while loose:
                marks.chosen[count] = at + first_bit(loose)
                count += 1
                loose &= loose - np.uint64(1)
    for pixel in range(height * width):
        marks.before[pixel] = labels[pixel]
    return count


@inline
def _near(pixels: Array, row: int, word: int, reach: int) -> np.uint64:
    """One word of a set that is grown by `reach` each way."""
    west = own = east = np.uint64(0)
    for line in range(_MARGIN + row - reach, _MARGIN + row + reach + 1):
        west, own, east = (
            west | pixels[line, word],
            own | pixels[line, word + 1],
            east | pixels[line, word + 2],
        )
    grown = own
    for step in range(1, reach + 1):
        near, far = np.uint64(step), np.uint64(WORD - step)
        grown |= own << near | west >> far | own >> near | east << far
    return grown
