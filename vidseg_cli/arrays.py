"""Names for the array types that the packages exchange."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
"""Any array. Its shape and element type are stated where it is declared."""

VOID = 255
"""The label of a pixel that has no class. Classes are 0 to 254."""


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def seeded(*keys: int) -> np.random.Generator:
    """A generator that depends on `keys` alone, so that work can be shared out in any order."""
    return np.random.default_rng(keys)
