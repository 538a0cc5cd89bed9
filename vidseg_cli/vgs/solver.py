"""Graph-shifts on one frame after another: coarsen, shift until converged, and again."""

import numpy as np

from vidseg_cli.arrays import VOID, Array
from vidseg_cli.vgs.coarsening import Level, Recipe, coarsen, refresh
from vidseg_cli.vgs.energy import NAT, Energy, cheapest_labels
from vidseg_cli.vgs.hierarchy import MAX_GROUP_PIXELS, Grid, Hierarchy
from vidseg_cli.vgs.loose import Marks, choose_loose
from vidseg_cli.vgs.queue import ShiftQueue
from vidseg_cli.vgs.settings import VgsSettings
from vidseg_cli.vgs.shifts import ShiftScratch, run_shifts

_DOUBT = 0.3
"""A pixel is doubtful if its best label leads by less than this share of λ2."""
_FIRST_REACH, _LATER_REACH, _STIRRED_REACH = 4, 2, 4
_CHANCE_IN_WHOLE_FRAME = 0.6
_COARSE_NODES = 64
_NO_LIMIT = np.iinfo(np.int64).max


class GraphShifts:
    """Minimises energies of one shape, and keeps its memory from frame to frame."""

    def __init__(self, shape: tuple[int, ...], settings: VgsSettings) -> None:
        height, width, padded_labels = self.shape = shape
        self.settings, self._doubt = settings, round(_DOUBT * NAT * settings.potts_weight)
        self.tree = Hierarchy.allocate(height * width, padded_labels)
        self.queue = ShiftQueue.allocate(len(self.tree.parent))
        self.scratch = ShiftScratch.allocate(len(self.tree.parent))
        self.level = Level.allocate(height * width)
        self.labels = self.tree.label[: height * width].reshape(height, width)
        self.end_of_groups = self.tree.first_group
        self._marks = Marks.allocate(height, width)
        self.sure, self._before = (
            flat[: height * width].reshape(height, width)
            for flat in (self._marks.sure, self._marks.before)
        )

    def minimise(self, energy: Energy) -> Array:
        """Start from each pixel's cheapest label, and return uint8 (height, width)."""
        self.labels[:], self.sure[:] = cheapest_labels(energy.costs, self._doubt)
        self._before[:] = VOID
        whole_frame = self.settings.grouping == "frame"
        for number in range(self.settings.rounds):
            reach = _LATER_REACH if number else _FIRST_REACH
            self.group(energy, None if whole_frame else self._loose(reach), number)
            if not self.shift(energy):
                break
        if self.settings.fresh_every > 1 and not whole_frame:
            self.group(energy, None, self.settings.rounds)  # The next frames need all of it.
            self.shift(energy)
        return self.labels.copy()

    def mend(self, energy: Energy, rows: list[int]) -> Array:
        """Go on from `labels` and `sure`, which were found without the edges into these rows."""
        self._before[:] = self.labels
        self._before[rows] = VOID
        self.group(energy, self._loose(_LATER_REACH), self.settings.rounds)
        self.shift(energy)
        return self.labels.copy()

    def minimise_from_last(self, energy: Energy) -> Array:
        """Start from the last frame's hierarchy and labels instead (§3.4)."""
        self.queue.clear()
        refresh(Grid.of(energy), self.tree, self.queue, self.end_of_groups)
        self.shift(energy)
        return self.labels.copy()

    def group(self, energy: Energy, loose: Array | None, number: int) -> None:
        """Build a hierarchy over the current labels, from the `loose` pixels or else from all."""
        seed, pixels = self.settings.seed + number, self.labels.size
        if loose is None:
            largest = min(max(pixels // _COARSE_NODES, 16), MAX_GROUP_PIXELS // 2)
            loose, recipe = np.arange(pixels), Recipe(seed, _CHANCE_IN_WHOLE_FRAME, largest)
        else:
            recipe = Recipe(seed, 0.0, MAX_GROUP_PIXELS // 2)
        self.queue.clear()
        self.end_of_groups = coarsen(
            Grid.of(energy), self.tree, self.queue, self.level, loose, recipe
        )

    def shift(self, energy: Energy, limit: int = _NO_LIMIT) -> int:
        """Make up to `limit` shifts, and return the change in energy."""
        return run_shifts(Grid.of(energy), self.tree, self.queue, self.scratch, limit)

    def coarse_nodes(self, energy: Energy, reuse: bool) -> Array:
        """Each pixel's highest ancestor below the roots, in a new hierarchy or the last frame's."""
        if not reuse:
            self.labels[:] = cheapest_labels(energy.costs)[0]
            self.group(energy, None, 0)
        parent = self.tree.parent[: self.end_of_groups]
        top = np.where(parent < self.tree.first_root, parent, np.arange(len(parent)))
        while not np.array_equal(higher := top[top], top):
            top = higher
        return top[: self.labels.size].reshape(self.labels.shape)

    def _loose(self, reach: int) -> Array:
        return self._marks.chosen[
            : choose_loose(self.tree.label, self._marks, reach, _STIRRED_REACH)
        ]
