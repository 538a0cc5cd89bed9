"""A trained classifier: stages of trees, each of which sees the probabilities of the one before."""

from typing import NamedTuple

import cv2
import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.pbt.channels import GUIDES, frame_channels
from vidseg_cli.pbt.features import Planes, Pool, compute_planes
from vidseg_cli.pbt.forest import Forest, posterior
from vidseg_cli.pbt.regional import regional_means


class Stage(NamedTuple):
    side: int
    """The shorter side, in pixels, to which frames are scaled."""
    ambiguity: float
    pool: Pool
    forest: Forest

    def probabilities(self, channels: Array, context: Array | None) -> Array:
        planes = stage_planes(self.pool, channels, context)
        return posterior(self.forest, planes, channels.shape[1:], self.ambiguity)


class Classifier(NamedTuple):
    stages: tuple[Stage, ...]

    def probabilities(self, frame: Array) -> Array:
        """P(class) for an RGB frame of any size, as float32 (classes, rows, columns) of cells."""
        channels = {
            side: frame_channels(frame, side) for side in {stage.side for stage in self.stages}
        }
        context = None
        for stage in self.stages[:-1]:
            context = as_context(stage.probabilities(channels[stage.side], context))
        return self.stages[-1].probabilities(channels[self.stages[-1].side], context)

    def logits(self, frame: Array) -> Array:
        return np.log(self.probabilities(frame) + np.float32(1e-9))


def as_context(probabilities: Array) -> Array:
    """Probabilities as byte channels. The root keeps faint evidence for rare classes."""
    context: Array = (np.sqrt(probabilities) * 255).astype(np.uint8)
    return context


def stage_planes(pool: Pool, channels: Array, context: Array | None) -> Planes:
    if context is not None:
        size = channels.shape[2], channels.shape[1]
        context = np.array([cv2.resize(plane, size) for plane in context])
        channels = np.concatenate([channels, context, regional_means(context, channels[GUIDES])])
    return compute_planes(pool, channels)
