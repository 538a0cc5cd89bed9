"""One frame on many threads: strips are solved apart, and then their seams together.

The strips depend on the frame's height alone, so the labels do not depend on the threads.
"""

from collections.abc import Callable
from itertools import pairwise

from vidseg_cli.arrays import Array
from vidseg_cli.vgs.energy import Energy
from vidseg_cli.vgs.settings import VgsSettings
from vidseg_cli.vgs.solver import GraphShifts
from vidseg_cli.workers import Workers

_STRIP_ROWS = 90


class StripSolver:
    def __init__(self, shape: tuple[int, ...], settings: VgsSettings) -> None:
        self.whole = GraphShifts(shape, settings)
        needs_whole = settings.grouping == "frame" or settings.fresh_every > 1
        count = 1 if needs_whole else max(1, round(shape[0] / _STRIP_ROWS))
        self._rows = [
            slice(*ends) for ends in pairwise(shape[0] * part // count for part in range(count + 1))
        ]
        self._solvers = [
            GraphShifts((rows.stop - rows.start, *shape[1:]), settings)
            for rows in self._rows
            if count > 1
        ]

    def minimise(
        self, energy: Energy, workers: Workers, fill: Callable[[slice], None] = lambda _: None
    ) -> Array:
        """`fill` writes some rows of the costs, which are then solved while still in the cache."""
        if not self._solvers:
            fill(self._rows[0])
            return self.whole.minimise(energy)

        def solve(part: tuple[slice, GraphShifts]) -> None:
            rows, solver = part
            fill(rows)
            down = energy.down[rows].copy()
            down[-1] = 0
            self.whole.labels[rows] = solver.minimise(
                Energy(energy.costs[rows], energy.right[rows], down)
            )
            self.whole.sure[rows] = solver.sure

        workers.each(solve, zip(self._rows, self._solvers, strict=True))
        return self.whole.mend(energy, [rows.start for rows in self._rows[1:]])
