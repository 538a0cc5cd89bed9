"""The stages that work on one frame or one pair: scores become cell costs, and motion is found."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.motion.cuts import is_cut
from vidseg_cli.motion.flow import Motion, dense_flow, judge, reverse, shrink, thumbnail
from vidseg_cli.vgs.cells import grid_shape, resample_scores, smooth_along_edges, unary_costs
from vidseg_cli.vgs.settings import LOWEST_FLOOR, VgsSettings
from vidseg_cli.workers import Workers, with_previous

_FLOW_SIDE = 90


class Observation(NamedTuple):
    """One frame, and what is known of its classes."""

    frame: Array
    """uint8 (height, width, 3), RGB."""
    scores: Array
    """float32 (classes, rows, columns) at any resolution: log-probabilities, or logits."""
    starts_sequence: bool = False
    """Whether it is known to be unrelated to the frame before."""
    keyframe: Array | None = None
    """uint8 (height, width): labels that a person gave it. Void leaves a pixel to the solver."""


class Prepared(NamedTuple):
    full_shape: tuple[int, ...]
    frame: Array
    """At working size."""
    thumbnail: Array
    costs: Array
    """Cell costs."""
    starts_sequence: bool
    keyframe: Array | None
    back: Motion | None = None
    """From this frame's cells to the previous frame. None at the start of a shot."""
    arrival: Motion | None = None
    """From the previous frame's cells to this frame, if anything looks ahead."""


def prepare(
    observations: Iterable[Observation], settings: VgsSettings, workers: Workers
) -> Iterator[Prepared]:
    frames = workers.map(lambda observation: _prepare_alone(observation, settings), observations)
    if settings.solver != "vgs":
        return frames
    return workers.map(lambda pair: _track(*pair, settings), with_previous(frames))


def _prepare_alone(observation: Observation, settings: VgsSettings) -> Prepared:
    frame = thumbnail(observation.frame, settings.max_side, least=1)
    shape, plain = grid_shape(frame.shape, observation.scores.shape), settings.solver == "argmax"
    smoothing, floor = (
        (0, LOWEST_FLOOR) if plain else (settings.smoothing, settings.probability_floor)
    )
    costs = unary_costs(
        resample_scores(observation.scores, shape, smoothing > 0), settings.unary_weight, floor
    )
    picture = shrink(frame, shape)
    if smoothing:
        smooth_along_edges(costs, picture, smoothing, settings.smoothing_contrast)
    small = thumbnail(picture, _FLOW_SIDE)
    return Prepared(
        observation.frame.shape[:2],
        frame,
        small,
        costs,
        observation.starts_sequence,
        observation.keyframe,
    )


def _track(before: Prepared | None, now: Prepared, settings: VgsSettings) -> Prepared:
    if before is None or now.starts_sequence:
        return now
    same_shapes = (before.full_shape, before.costs.shape) == (now.full_shape, now.costs.shape)
    if not same_shapes or is_cut(before.thumbnail, now.thumbnail):
        return now

    def motion(start: Prepared, end: Prepared, flow: Array) -> Motion:
        if settings.tolerance is None:
            return Motion(flow, np.ones(flow.shape[:2], np.float32)).resized(now.costs.shape)
        return judge(start.thumbnail, end.thumbnail, flow, settings.tolerance).resized(
            now.costs.shape
        )

    flow = dense_flow(now.thumbnail, before.thumbnail)
    arrival = motion(before, now, reverse(flow)) if settings.look_ahead else None
    return now._replace(back=motion(now, before, flow), arrival=arrival)
