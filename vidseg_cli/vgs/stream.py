"""Labelling a video frame by frame (§3.4)."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.motion.flow import Motion
from vidseg_cli.vgs.cells import to_pixels
from vidseg_cli.vgs.energy import Energy, cheapest_labels, potts_weights
from vidseg_cli.vgs.links import Links, add_temporal_costs, motion_field, start_links
from vidseg_cli.vgs.node_motion import node_flow
from vidseg_cli.vgs.preparation import Observation, Prepared, prepare
from vidseg_cli.vgs.settings import VgsSettings
from vidseg_cli.vgs.solver import GraphShifts
from vidseg_cli.workers import Workers


class Solution(NamedTuple):
    labels: Array
    """uint8 (height, width)"""
    energy: Energy | None = None
    """What was minimised. None for `argmax`."""
    links: Links | None = None
    """None where nothing ties the frame to the one before."""

    def motion(self) -> Array:
        """The final links as float32 (height, width, 2): x and y to the previous frame, or NaN."""
        if self.links is None:
            return np.full((*self.labels.shape, 2), np.nan, np.float32)
        return motion_field(self.links, self.labels)


class _Problem(NamedTuple):
    """All of a frame's energy that does not wait for the previous labels."""

    energy: Energy
    colours: Array
    back: Motion | None


def solve_video(
    observations: Iterable[Observation], settings: VgsSettings, workers: Workers
) -> Iterator[Solution]:
    """One solution for each observation, in order. Memory does not grow with their number."""
    prepared = prepare(observations, settings, workers)
    if settings.solver == "argmax":
        return workers.map(_argmax, prepared)
    return _minimise(workers.map(lambda frame: _pose(frame, settings), prepared), settings)


def _argmax(prepared: Prepared) -> Solution:
    return Solution(cheapest_labels(to_pixels(prepared.costs, prepared.frame.shape))[0])


def _pose(prepared: Prepared, settings: VgsSettings) -> _Problem:
    shape = prepared.frame.shape
    colours = np.ascontiguousarray(prepared.frame.transpose(2, 0, 1))
    edges = potts_weights(
        colours, settings.potts_weight, settings.edge_contrast, settings.edge_floor
    )
    back = prepared.back and prepared.back.resized(shape)
    return _Problem(Energy(to_pixels(prepared.costs, shape), *edges), colours, back)


def _minimise(problems: Iterable[_Problem], settings: VgsSettings) -> Iterator[Solution]:
    solver, age = None, 0
    previous_colours = labels = np.empty(0, np.uint8)
    for energy, colours, back in problems:
        if solver is None or solver.shape != energy.costs.shape:
            solver = GraphShifts(energy.costs.shape, settings)
        age = age + 1 if back else 0
        reuse, links = age % settings.fresh_every != 0, None
        if back:
            flow = back.flow
            if settings.link_start == "same":
                flow = np.zeros_like(flow)
            elif settings.link_start == "nodes":
                flow = node_flow(solver.coarse_nodes(energy, reuse), colours, previous_colours)
            links = start_links(colours, previous_colours, labels, flow, back.trust, settings)
            add_temporal_costs(links, energy.costs)
        labels = solver.minimise_from_last(energy) if reuse else solver.minimise(energy)
        previous_colours = colours
        yield Solution(labels, energy, links)
