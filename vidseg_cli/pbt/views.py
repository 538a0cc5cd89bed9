"""Varied views of a labelled frame, so that a classifier does not learn its light and framing."""

from typing import NamedTuple

import cv2
import numpy as np

from vidseg_cli.arrays import VOID, Array
from vidseg_cli.pbt.channels import CELL, working_size


class View(NamedTuple):
    """A recipe: views are drawn again whenever they are needed, and never kept."""

    frame: int
    to_source: Array
    """float64 (2, 3): from pixels of the view to pixels of the frame."""
    tones: Array
    """uint8 (256, 1, 3): the new value of each level of red, green and blue."""

    def picture(self, frame: Array) -> Array:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = frame.shape[1], frame.shape[0]
        moved = cv2.warpAffine(
            frame, self.to_source, size, flags=flags, borderMode=cv2.BORDER_REFLECT
        )
        return cv2.LUT(moved, self.tones)

    def cell_labels(self, mask: Array, side: int) -> Array:
        """The label in the middle of each cell; void outside the frame."""
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        size = [length // CELL for length in working_size(mask.shape, side)]
        wide, tall = mask.shape[1] / size[0], mask.shape[0] / size[1]
        to_source = self.to_source @ [
            [wide, 0, (wide - 1) / 2],
            [0, tall, (tall - 1) / 2],
            [0, 0, 1],
        ]
        return cv2.warpAffine(mask, to_source, size, flags=flags, borderValue=VOID)


def draw_view(
    frame: int,
    shape: tuple[int, ...],
    variation: float,
    mirrored: bool,
    random: np.random.Generator,
) -> View:
    """A random view. With a `variation` of 0 it is the frame itself, or its mirror image."""

    def vary(spread: float, count: int = 1) -> Array:
        return variation * random.uniform(-spread, spread, count)

    size = np.array([shape[1], shape[0]])
    scale = np.exp(vary(0.25) - 0.05 * variation) * [-1 if mirrored else 1, 1]
    centre = (size - 1) / 2
    to_source = np.column_stack([np.diag(scale), centre * (1 - scale) + size * vary(0.05, 2)])
    levels = np.linspace(0, 1, 256)[:, None, None] ** np.exp(vary(0.35))
    tones = 255 * levels * np.exp(vary(0.3) - 0.1 * variation + vary(0.05, 3))
    return View(frame, to_source, tones.round().clip(0, 255).astype(np.uint8))
