"""Labelling a video frame by frame (§3.4)."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from vidseg_cli.arrays import VOID, Array, resize_labels
from vidseg_cli.motion.flow import Motion, resize_flow
from vidseg_cli.vgs.cells import to_pixels
from vidseg_cli.vgs.energy import Energy, cheapest_labels, potts_weights
from vidseg_cli.vgs.fusion import Evidence
from vidseg_cli.vgs.keyframes import Anchor
from vidseg_cli.vgs.links import Links, add_temporal_costs, motion_field, start_links
from vidseg_cli.vgs.node_motion import node_flow
from vidseg_cli.vgs.preparation import Observation, Prepared, prepare
from vidseg_cli.vgs.settings import VgsSettings
from vidseg_cli.vgs.strips import StripSolver
from vidseg_cli.vgs.window import Past, Window, windows
from vidseg_cli.workers import Workers

State = Mapping[str, Array]


class Solution(NamedTuple):
    labels: Array
    """uint8 (height, width)"""
    state: State | None
    """What `solve_video` needs to go on from this frame. None if it would need the hierarchy."""
    energy: Energy | None = None
    """What was minimised. Its costs are overwritten by the next frame's. None for `argmax`."""
    links: Links | None = None
    """None where nothing ties the frame to the one before."""

    def motion(self) -> Array:
        """The final links as float32 (height, width, 2): x and y to the previous frame, or NaN."""
        if self.links is None:
            return np.full((*self.labels.shape, 2), np.nan, np.float32)
        field = motion_field(self.links, resize_labels(self.labels, self.links.trust.shape))
        return resize_flow(field, self.labels.shape)


class _Problem(NamedTuple):
    """All of a frame's energy that does not wait for the previous labels."""

    now: Prepared
    past: Past
    cell_costs: Array
    edges: tuple[Array, Array]
    colours: Array
    back: Motion | None


def solve_video(
    observations: Iterable[Observation],
    settings: VgsSettings,
    workers: Workers,
    has_keyframes: bool = False,
    state: State | None = None,
) -> Iterator[Solution]:
    """One solution for each observation, in order. Memory does not grow with their number.

    Given a `state`, the first observation is the one that it came with, and has no solution.
    """
    prepared = prepare(observations, settings, workers)
    if settings.solver == "argmax":
        return workers.map(_argmax, islice(prepared, int(state is not None), None))
    if settings.solver == "mrf":
        framed: Iterator[Window] = map(Window.alone, prepared)
    else:
        framed = windows(prepared, settings, has_keyframes, _past_from(state) if state else None)
    return _minimise(
        workers.map(lambda window: _pose(window, settings), framed), settings, workers, state
    )


def _argmax(now: Prepared) -> Solution:
    costs = np.empty((*now.frame.shape[:2], now.costs.shape[2]), np.int16)
    return Solution(_finished(cheapest_labels(to_pixels(now.costs, costs))[0], now), {})


def _pose(window: Window, settings: VgsSettings) -> _Problem:
    now = window.now
    colours = np.array(cv2.split(now.frame))
    edges = potts_weights(
        colours, settings.potts_weight, settings.edge_contrast, settings.edge_floor
    )
    back = now.back and now.back.resized(now.frame.shape)
    return _Problem(now, window.past, window.costs(settings), edges, colours, back)


def _minimise(
    problems: Iterator[_Problem], settings: VgsSettings, workers: Workers, state: State | None
) -> Iterator[Solution]:
    solver, age = None, -1
    costs = previous_colours = labels = np.empty(0, np.uint8)
    if state:
        previous_colours, labels = next(problems).colours, state["labels"]
    for now, past, cell_costs, edges, colours, back in problems:
        shape = (*colours.shape[1:], cell_costs.shape[2])
        if solver is None or costs.shape != shape:
            solver, costs = StripSolver(shape, settings), np.empty(shape, np.int16)
        energy, links = Energy(costs, *edges), None
        age = (age + 1) % settings.fresh_every if back else 0
        if back:
            if settings.link_start == "same":
                back = back._replace(flow=np.zeros_like(back.flow))
            elif settings.link_start == "nodes":
                to_pixels(cell_costs, costs)
                nodes = solver.whole.coarse_nodes(energy, age > 0)
                back = back._replace(flow=node_flow(nodes, colours, previous_colours))
            links = start_links(colours, previous_colours, labels, back, settings)
        fill = partial(_fill, costs, cell_costs, links)
        if age:
            fill(slice(None))
        solved = (
            solver.whole.minimise_from_last(energy)
            if age
            else solver.minimise(energy, workers, fill)
        )
        finished = _finished(solved, now)
        labels, previous_colours = (
            resize_labels(finished, shape) if now.keyframe is not None else solved,
            colours,
        )
        next_is_fresh = age + 1 == settings.fresh_every
        yield Solution(finished, _state_of(labels, past) if next_is_fresh else None, energy, links)


def _fill(costs: Array, cell_costs: Array, links: Links | None, rows: slice) -> None:
    to_pixels(cell_costs, costs, rows)
    if links:
        add_temporal_costs(links, costs, rows)


def _finished(labels: Array, now: Prepared) -> Array:
    labels = resize_labels(labels, now.full_shape)
    return labels if now.keyframe is None else np.where(now.keyframe == VOID, labels, now.keyframe)


def _state_of(labels: Array, past: Past) -> State:
    return {
        "labels": labels,
        **past.evidence._asdict(),
        **(past.anchor._asdict() if past.anchor else {}),
    }


def _past_from(state: State) -> Past:
    anchor = Anchor(*(state[name] for name in Anchor._fields)) if "mask" in state else None
    return Past(Evidence(*(state[name] for name in Evidence._fields)), anchor)
