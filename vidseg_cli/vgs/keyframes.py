"""The pull of labelled frames on their neighbours.

An anchor holds the flow from a frame all the way to a keyframe. The keyframe's labels are then
sampled once, so they do not blur with distance as costs that are warped step by step would.
"""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import VOID, Array, resize_labels
from vidseg_cli.kernels import kernel
from vidseg_cli.motion.flow import Motion, brought_along, shrink, warp
from vidseg_cli.vgs.energy import NAT
from vidseg_cli.vgs.preparation import Prepared

_TRUST_POWER, _FADE = 0.1, 0.98
_COLOUR_GAP = 70


class Anchor(NamedTuple):
    mask: Array
    """uint8: the keyframe's labels, two to a cell each way."""
    picture: Array
    """uint8 (rows, columns, 3): the keyframe itself."""
    flow: Array
    """From each cell to the keyframe."""
    hold: Array
    """float32 (rows, columns): from 1 at the keyframe to 0 where the trail is lost."""

    @classmethod
    def at(cls, key: Prepared) -> "Anchor":
        assert key.keyframe is not None
        rows, columns = shape = key.costs.shape[:2]
        fine = resize_labels(key.keyframe, (2 * rows, 2 * columns)).copy()
        still, whole = np.zeros((*shape, 2), np.float32), np.ones(shape, np.float32)
        return cls(fine, shrink(key.frame, shape), still, whole)

    def reached_by(self, motion: Motion) -> "Anchor":
        """The anchor of the frame from which `motion` leads to this one."""
        hold = (
            warp(self.hold, motion.flow, outside=0)
            * motion.trust ** np.float32(_TRUST_POWER)
            * np.float32(_FADE)
        )
        return self._replace(flow=motion.flow + warp(self.flow, motion.flow), hold=hold)

    def pull(self, costs: Array, frame: Array, weight: float) -> None:
        """Add up to `weight` nats to the cell costs of all but the keyframe's label.

        A trail can slip off its object unnoticed, so its two ends must also be alike in colour.
        """
        own = shrink(frame, costs.shape).astype(np.float32)
        gaps = np.abs(own - brought_along(self.picture, self.flow, own)).sum(axis=2)
        alike = np.exp(-np.square(gaps / _COLOUR_GAP))
        _pull(self._replace(hold=self.hold * alike), NAT * float(weight), costs)


@kernel
def _pull(anchor: Anchor, weight: float, costs: Array) -> None:
    rows, columns, _ = costs.shape
    for row in range(rows):
        for column in range(columns):
            cell, quarter = costs[row, column], np.int16(weight * anchor.hold[row, column] / 4)
            left = int(np.rint(2 * (column + anchor.flow[row, column, 0])))
            top = int(np.rint(2 * (row + anchor.flow[row, column, 1])))
            for label in range(len(cell)):
                cell[label] += 4 * quarter
            for y in range(top, top + 2):
                for x in range(left, left + 2):
                    label = anchor.mask[
                        min(max(y, 0), 2 * rows - 1), min(max(x, 0), 2 * columns - 1)
                    ]
                    if label != VOID and label < len(cell):
                        cell[label] -= quarter
