"""The stages ahead of the solver: scores become cell costs, which are fused along the flow."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.motion.cuts import is_cut
from vidseg_cli.motion.flow import Motion, dense_flow, judge, reverse, shrink, thumbnail
from vidseg_cli.vgs.cells import grid_shape, resample_scores, smooth_along_edges, unary_costs
from vidseg_cli.vgs.fusion import Evidence, absorb, absorb_chain
from vidseg_cli.vgs.settings import LOWEST_FLOOR, VgsSettings
from vidseg_cli.workers import Workers, with_previous

_FLOW_SIDE = 90


class Observation(NamedTuple):
    """One frame, and what a classifier makes of it."""

    frame: Array
    """uint8 (height, width, 3), RGB."""
    scores: Array
    """float32 (classes, rows, columns) at any resolution: log-probabilities, or logits."""
    starts_sequence: bool = False
    """Whether it is known to be unrelated to the frame before."""


class Prepared(NamedTuple):
    frame: Array
    thumbnail: Array
    costs: Array
    """Cell costs."""
    starts_sequence: bool
    back: Motion | None = None
    """From this frame's cells to the previous frame. None at the start of a shot."""
    arrival: Motion | None = None
    """From the previous frame's cells to this frame."""


def prepare(
    observations: Iterable[Observation], settings: VgsSettings, workers: Workers
) -> Iterator[Prepared]:
    frames = workers.map(lambda observation: _prepare_alone(observation, settings), observations)
    if settings.solver != "vgs":
        return frames
    frames = workers.map(lambda pair: _track(*pair, settings), with_previous(frames))
    if not settings.memory:
        return frames
    return workers.map(lambda window: _fuse(*window, settings.memory), _windows(frames, settings))


def _prepare_alone(observation: Observation, settings: VgsSettings) -> Prepared:
    frame, scores, starts_sequence = observation
    shape = grid_shape(frame.shape, scores.shape)
    smoothing = settings.smoothing if settings.solver != "argmax" else 0
    scores = resample_scores(scores, shape, sharp=smoothing > 0)
    floor = settings.probability_floor if settings.solver != "argmax" else LOWEST_FLOOR
    costs = unary_costs(scores, settings.unary_weight, floor)
    picture = shrink(frame, shape)
    if smoothing:
        smooth_along_edges(costs, picture, smoothing, settings.smoothing_contrast)
    return Prepared(frame, thumbnail(picture, _FLOW_SIDE), costs, starts_sequence)


def _track(before: Prepared | None, now: Prepared, settings: VgsSettings) -> Prepared:
    if before is None or now.starts_sequence:
        return now
    same_shapes = (before.frame.shape, before.costs.shape) == (now.frame.shape, now.costs.shape)
    if not same_shapes or is_cut(before.thumbnail, now.thumbnail):
        return now

    def motion(start: Prepared, end: Prepared, flow: Array) -> Motion:
        if settings.tolerance is None:
            return Motion(flow, np.ones(flow.shape[:2], np.float32)).resized(now.costs.shape)
        return judge(start.thumbnail, end.thumbnail, flow, settings.tolerance).resized(
            now.costs.shape
        )

    flow = dense_flow(now.thumbnail, before.thumbnail)
    arrival = (
        motion(before, now, reverse(flow)) if settings.memory and settings.look_ahead else None
    )
    return now._replace(back=motion(now, before, flow), arrival=arrival)


def _windows(
    frames: Iterable[Prepared], settings: VgsSettings
) -> Iterator[tuple[Prepared, Evidence, list[Prepared]]]:
    """Each frame with the evidence up to it, and the frames that it may look ahead to."""
    waiting: deque[Prepared] = deque()
    past = None

    def release() -> tuple[Prepared, Evidence, list[Prepared]]:
        nonlocal past
        now = waiting.popleft()
        own = Evidence.of_frame(now.costs)
        past = absorb(own, past, now.back, settings.memory) if past and now.back else own
        return now, past, list(takewhile(lambda later: later.back, waiting))

    for frame in frames:
        waiting.append(frame)
        if len(waiting) > settings.look_ahead:
            yield release()
    while waiting:
        yield release()


def _fuse(now: Prepared, past: Evidence, future: list[Prepared], memory: float) -> Prepared:
    evidence = [past, *(Evidence.of_frame(later.costs) for later in future)]
    steps = [later.arrival for later in future if later.arrival]
    return now._replace(costs=absorb_chain(evidence, steps, memory).costs)
