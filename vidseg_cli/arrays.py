"""What the packages agree on about the arrays that they exchange."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
"""Any array. Its shape and element type are stated where it is declared."""

VOID = 255
"""The label of a pixel that has no class. Classes are 0 to 254."""

MAX_SCORES = 8_000_000
"""The most scores of one frame that are used. Finer ones are thinned out, to bound memory."""


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def read_only(array: Array) -> Array:
    """A contiguous, read-only view. A kernel is compiled anew for each other kind of array."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def resize_labels(labels: Array, shape: tuple[int, ...]) -> Array:
    """To (height, width) by nearest neighbour, which invents no labels."""
    if labels.shape == shape[:2]:
        return labels
    return cv2.resize(labels, (shape[1], shape[0]), interpolation=cv2.INTER_NEAREST_EXACT)


def seeded(*keys: int) -> np.random.Generator:
    """A generator that depends on `keys` alone, so that work can be shared out in any order."""
    return np.random.default_rng(keys)
