"""The energy of one frame (eq. 1), in integers, apart from any solver."""

from typing import NamedTuple

import cv2
import numpy as np

from vidseg_cli.arrays import VOID, Array
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.lanes import Lanes, bits, convert, count_bits, first_bit, load, lower, lowest
from vidseg_cli.smoothing import WIDTH

NAT = 256
"""Integer cost of one nat."""
NEVER = 16383
"""The cost of the labels that pad a row to WIDTH. The settings' limits keep real costs below it."""
DISTANCES = np.arange(3 * 255 + 1)
"""Every L1 distance between two colours."""
LANE = np.arange(WIDTH, dtype=np.int16)


class Energy(NamedTuple):
    costs: Array
    """int16 (height, width, padded labels): λ1 E1 + λ3 Et of each label at each pixel."""
    right: Array
    """int16 (height, width): λ2 E2 if a pixel differs from the next one; 0 at the border."""
    down: Array
    """int16 (height, width): the same for the pixel below."""

    def of(self, labels: Array) -> int:
        """Eq. 1 for any labelling (height, width), in units of 1 / NAT."""
        own = np.take_along_axis(self.costs, labels[..., None].astype(np.intp), axis=2)
        across = self.right[:, :-1][labels[:, 1:] != labels[:, :-1]]
        below = self.down[:-1][labels[1:] != labels[:-1]]
        return sum(int(term.sum(dtype=np.int64)) for term in (own, across, below))


def cheapest_labels(costs: Array, lead: int = 0) -> tuple[Array, Array]:
    """Each pixel's cheapest label as uint8, and the same with void where it leads by less."""
    labels, sure = np.empty((2, *costs.shape[:2]), np.uint8)
    _cheapest_labels(costs.reshape(labels.size, -1), int(lead), labels.ravel(), sure.ravel())
    return labels, sure


def potts_weights(
    colours: Array, weight: float, contrast: float, floor: float
) -> tuple[Array, Array]:
    """λ2 E2 (eq. 3) for `Energy.right` and `Energy.down`, from uint8 (3, height, width).

    The part of the weight above the share `floor` follows `likeness`. A `floor` of 1 gives the
    paper's plain Potts model.
    """
    share = floor + (1 - floor) * likeness(colours, contrast)
    return colour_steps(colours, np.rint(NAT * weight * share).astype(np.int16))


def likeness(colours: Array, contrast: float) -> Array:
    """How alike two colours are by their distance: 1/e at `contrast` times the mean step.

    Going by the picture's own steps makes one setting serve dusk and noon, sharp and blurred.
    """
    rows = colours[:, ::4].reshape(-1, colours.shape[2])
    mean_step = 3 * cv2.norm(rows[:, 1:], rows[:, :-1], cv2.NORM_L1) / rows.size
    curve: Array = np.exp(-DISTANCES / (contrast * (mean_step + 1)))
    return curve


def colour_steps(colours: Array, curve: Array) -> tuple[Array, Array]:
    """`curve[distance]` from each pixel to the one on its right and the one below; else 0."""
    right, down = np.zeros((2, *colours.shape[1:]), curve.dtype)
    flat, distances = colours.reshape(3, -1), np.empty(right.size, np.uint16)
    _colour_steps(flat, 1, curve, distances, right.ravel())
    _colour_steps(flat, colours.shape[2], curve, distances, down.ravel())
    right[:, -1] = 0
    return right, down


@inline
def is_label(first: int, label: int) -> Lanes:
    """Marks a label's lane among the WIDTH labels from `first` on."""
    return load(LANE, 0, WIDTH) == label - first


@inline
def cheapest_lane(costs: Lanes) -> tuple[int, int]:
    least = lowest(costs)
    return least, first_bit(bits(costs == least))


@inline
def colour_distances(colours: Array, at: int, others: Array, other_at: int, out: Array) -> None:
    """L1 distances between runs of pixels in two images of (3, pixels)."""
    red, green, blue = colours[0, at:], colours[1, at:], colours[2, at:]
    red_2, green_2, blue_2 = others[0, other_at:], others[1, other_at:], others[2, other_at:]
    for pixel in range(len(out)):
        out[pixel] = (
            _gap(red[pixel], red_2[pixel])
            + _gap(green[pixel], green_2[pixel])
            + _gap(blue[pixel], blue_2[pixel])
        )


@inline
def _gap(first: int, second: int) -> np.uint8:
    return np.uint8(max(first, second) - min(first, second))


@kernel
def _colour_steps(colours: Array, step: int, curve: Array, distances: Array, out: Array) -> None:
    colour_distances(colours, 0, colours, step, distances[: len(out) - step])
    for pixel in range(len(out) - step):
        out[pixel] = curve[distances[pixel]]


@kernel
def _cheapest_labels(costs: Array, lead: int, labels: Array, sure: Array) -> None:
    stride = costs.shape[1]
    for pixel in range(len(labels)):
        at = pixel * stride
        lows = load(costs, at, WIDTH)
        for first in range(WIDTH, stride, WIDTH):
            lows = lower(lows, load(costs, at + first, WIDTH))
        least, label, close = lowest(convert(lows, np.uint16)), 0, 0
        for first in range(stride - WIDTH, -1, -WIDTH):
            some = load(costs, at + first, WIDTH)
            ties = bits(some == least)
            label = first + first_bit(ties) if ties else label
            close += count_bits(bits(some < least + lead))
        labels[pixel], sure[pixel] = label, VOID if close > 1 else label
