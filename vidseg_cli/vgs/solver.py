"""Graph-shifts on one frame after another: coarsen, shift until converged, and again."""

import numpy as np

from vidseg_cli.arrays import VOID, Array
from vidseg_cli.kernels import kernel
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
_LARGEST_GROUP = MAX_GROUP_PIXELS // 2
_NO_LIMIT = np.iinfo(np.int64).max


class GraphShifts:
    """Minimises energies of one shape, and keeps its memory from frame to frame."""

    def __init__(self, shape: tuple[int, ...], settings: VgsSettings) -> None:
        height, width, padded_labels = shape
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
        rounds = self.settings.rounds
        if self.settings.grouping == "frame":
            for number in range(rounds):
                self.group(energy, number)
                if not self.shift(energy):
                    break
        else:
            self._work_on_boundaries(energy, 0, rounds, _FIRST_REACH)
            if self.settings.fresh_every > 1:
                self.group(energy, rounds)  # The next frames need all of it.
                self.shift(energy)
        return self.labels.copy()

    def mend(self, energy: Energy, rows: list[int]) -> Array:
        """Go on from `labels` and `sure`, which were found without the edges into these rows."""
        self._before[:] = self.labels
        self._before[rows] = VOID
        self._work_on_boundaries(energy, self.settings.rounds, 1, _LATER_REACH)
        return self.labels.copy()

    def minimise_from_last(self, energy: Energy) -> Array:
        """Start from the last frame's hierarchy and labels instead (§3.4)."""
        self.queue.clear()
        refresh(Grid.of(energy), self.tree, self.queue, self.end_of_groups)
        self.shift(energy)
        return self.labels.copy()

    def group(self, energy: Energy, number: int) -> None:
        """Build a hierarchy over the current labels of all pixels."""
        loose = np.arange(self.labels.size)
        largest = min(max(len(loose) // _COARSE_NODES, 16), _LARGEST_GROUP)
        recipe = Recipe(self.settings.seed + number, _CHANCE_IN_WHOLE_FRAME, largest)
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
            self.group(energy, 0)
        parent = self.tree.parent[: self.end_of_groups]
        top = np.where(parent < self.tree.first_root, parent, np.arange(len(parent)))
        while not np.array_equal(higher := top[top], top):
            top = higher
        return top[: self.labels.size].reshape(self.labels.shape)

    def _work_on_boundaries(self, energy: Energy, number: int, rounds: int, reach: int) -> None:
        self.queue.clear()
        parts = Grid.of(energy), self.tree, self.queue, self.level, self.scratch, self._marks
        self.end_of_groups = _boundary_rounds(*parts, self.settings.seed + number, rounds, reach)


@kernel
def _boundary_rounds(
    grid: Grid,
    tree: Hierarchy,
    queue: ShiftQueue,
    level: Level,
    scratch: ShiftScratch,
    marks: Marks,
    first_seed: int,
    rounds: int,
    reach: int,
) -> int:
    """Group the loose pixels and shift, until that gains nothing. Returns the end of the groups."""
    end = tree.first_group
    for seed in range(first_seed, first_seed + rounds):
        loose = marks.chosen[: choose_loose(tree.label, marks, reach, _STIRRED_REACH)]
        end = coarsen(grid, tree, queue, level, loose, Recipe(seed, 0.0, _LARGEST_GROUP))
        if not run_shifts(grid, tree, queue, scratch, _NO_LIMIT):
            break
        reach = _LATER_REACH
    return end
