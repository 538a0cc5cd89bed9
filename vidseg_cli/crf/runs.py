"""Leaf maps as runs of equal pixels, which are small to keep and quick to paint."""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array


class Runs(NamedTuple):
    shape: Array
    leaf: Array
    length: Array

    @classmethod
    def of(cls, leaf_map: Array) -> "Runs":
        flat = leaf_map.ravel()
        starts = np.flatnonzero(np.concatenate([[True], flat[1:] != flat[:-1], [True]]))
        leaf, length = flat.take(starts[:-1]), np.diff(starts)
        narrow = (each.astype(np.min_scalar_type(each.max())) for each in (leaf, length))
        return cls(np.array(leaf_map.shape), *narrow)

    def paint(self, values: Array) -> Array:
        """The picture (height, width) in which each leaf has its value."""
        return np.repeat(values.take(self.leaf), self.length).reshape(self.shape)
