"""Averaging cell costs along trusted optical flow, from earlier frames and from later ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import kernel
from vidseg_cli.motion.flow import Motion
from vidseg_cli.smoothing import WIDTH, blend, load_layers, store_layers


class Evidence(NamedTuple):
    """A weighted mean of cell costs."""

    costs: Array
    weight: Array
    """float32 (rows, columns): how many frames' worth it is."""

    @classmethod
    def of_frame(cls, costs: Array) -> "Evidence":
        return cls(costs, np.ones(costs.shape[:2], np.float32))


def absorb(own: Evidence, other: Evidence, motion: Motion, memory: float) -> Evidence:
    """Add the evidence of the frame that `motion` leads to, weakened by `memory` and by trust."""
    out = Evidence(np.empty_like(own.costs), np.empty_like(own.weight))
    _absorb(own, other, motion, np.float32(memory), out)
    return out


def absorb_chain(chain: Sequence[Evidence], steps: Sequence[Motion], memory: float) -> Evidence:
    """Carry evidence from the last of `chain` to the first. `steps[i]` leads from i to i + 1."""
    evidence = chain[-1]
    for own, motion in zip(chain[-2::-1], steps[::-1], strict=True):
        evidence = absorb(own, evidence, motion, memory)
    return evidence


@kernel
def _absorb(
    own: Evidence, other: Evidence, motion: Motion, memory: np.float32, out: Evidence
) -> None:
    rows, columns, labels = own.costs.shape
    for row in range(rows):
        for column in range(columns):
            free_x = np.float32(column) + motion.flow[row, column, 0]
            free_y = np.float32(row) + motion.flow[row, column, 1]
            x = min(max(free_x, np.float32(0)), np.float32(columns - 1))
            y = min(max(free_y, np.float32(0)), np.float32(rows - 1))
            left, top = int(x), int(y)
            inside = max(np.float32(1) - abs(x - free_x) - abs(y - free_y), np.float32(0))
            carried = memory * inside * motion.trust[row, column] * other.weight[top, left]
            out.weight[row, column] = total = own.weight[row, column] + carried
            across, down, share = x - np.float32(left), y - np.float32(top), carried / total
            east, south = labels * (left < columns - 1), labels * columns * (top < rows - 1)
            for first in range(0, labels, WIDTH):
                at, source = (
                    (row * columns + column) * labels + first,
                    (top * columns + left) * labels + first,
                )
                upper = blend(
                    load_layers(other.costs, source),
                    load_layers(other.costs, source + east),
                    across,
                )
                source += south
                under = blend(
                    load_layers(other.costs, source),
                    load_layers(other.costs, source + east),
                    across,
                )
                store_layers(
                    out.costs,
                    at,
                    blend(load_layers(own.costs, at), blend(upper, under, down), share),
                )
