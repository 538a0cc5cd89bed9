"""The stages ahead of the CRF, which work on one frame or one pair at a time."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array, resize_labels
from vidseg_cli.crf.overlaps import Overlaps, flow_histograms, overlaps
from vidseg_cli.crf.potentials import spatial_weights, temporal_weights
from vidseg_cli.crf.regions import Regions, photometric_tree
from vidseg_cli.crf.runs import Runs
from vidseg_cli.crf.settings import CrfSettings
from vidseg_cli.crf.table import leaf_extents
from vidseg_cli.motion.cuts import is_cut
from vidseg_cli.motion.flow import dense_flow, thumbnail
from vidseg_cli.workers import Workers, with_previous


class Picture(NamedTuple):
    frame: Array
    """uint8 (height, width, 3), RGB."""
    starts_sequence: bool = False
    """Whether it is known to be unrelated to the frame before."""


class _Alone(NamedTuple):
    regions: Regions
    runs: Runs
    extents: Array
    thumbnail: Array
    starts_sequence: bool


class Described(NamedTuple):
    regions: Regions
    runs: Runs
    extents: Array
    spatial_weights: Array
    overlaps: Overlaps | None
    """With the frame before. None at the start of a shot."""
    temporal_weights: Array


def describe(
    pictures: Iterable[Picture], settings: CrfSettings, workers: Workers
) -> Iterator[Described]:
    def alone(picture: Picture) -> _Alone:
        frame = picture.frame
        regions = photometric_tree(thumbnail(frame, settings.max_side, least=1), settings.leaf_size)
        leaf_map = resize_labels(regions.leaf_map, frame.shape)
        extents = leaf_extents(frame, leaf_map, len(regions.graph.sums))
        small = thumbnail(frame, settings.flow_side)
        return _Alone(regions, Runs.of(leaf_map), extents, small, picture.starts_sequence)

    pairs = with_previous(workers.map(alone, pictures))
    return workers.map(lambda pair: _relate(*pair, settings), pairs)


def _relate(before: _Alone | None, now: _Alone, settings: CrfSettings) -> Described:
    regions, means = now.regions, now.regions.graph.means()
    if (
        before is None
        or now.starts_sequence
        or not np.array_equal(before.runs.shape, now.runs.shape)
        or is_cut(before.thumbnail, now.thumbnail)
    ):
        spatial = spatial_weights(regions.graph.edges, means, None, settings)
        return Described(regions, now.runs, now.extents, spatial, None, np.empty(0, np.int32))
    backward = dense_flow(now.thumbnail, before.thumbnail)
    spatial = spatial_weights(
        regions.graph.edges, means, flow_histograms(regions, backward), settings
    )
    shared = overlaps(
        before.regions, regions, dense_flow(before.thumbnail, now.thumbnail), backward
    )
    temporal = temporal_weights(
        shared, np.concatenate([before.regions.graph.means(), means]), settings
    )
    return Described(regions, now.runs, now.extents, spatial, shared, temporal)
