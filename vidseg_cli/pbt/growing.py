"""Growing one tree from a table of samples."""

from collections import deque
from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import kernel
from vidseg_cli.pbt.boosting import (
    BINS,
    GROUP,
    Stumps,
    boost,
    gather,
    positive_shares,
    split_classes,
)
from vidseg_cli.pbt.forest import LEAF, Forest
from vidseg_cli.pbt.settings import PbtSettings

_GROUPS_PER_NODE = 32
_FEWEST_ROUNDS, _ROUNDS_PER_ROOT = 12, 0.55
"""A node's rounds grow with the square root of its samples."""
_PURE = 0.99
_NO_STUMPS = Stumps(np.empty(0, np.uint16), np.empty(0, np.uint8), np.empty(0, np.int16))


class SampleTable(NamedTuple):
    bins: Array
    """uint8 (samples, features)"""
    bin_tops: Array
    """uint8 (features, BINS - 1): the highest feature value in each bin."""
    labels: Array
    """uint8 (samples,)"""
    classes: int


def bin_samples(values: Array, labels: Array, classes: int) -> SampleTable:
    """Turn uint8 (samples, features) into bins of about equal population, in place."""
    ordered = np.sort(values[:: len(values) // 20_000 + 1], axis=0)
    tops = np.ascontiguousarray(ordered[np.arange(1, BINS) * len(ordered) // BINS].T)
    _recode(values, (tops[:, :, None] < np.arange(256)).sum(axis=1, dtype=np.uint8))
    return SampleTable(values, tops, labels, classes)


def grow_tree(
    table: SampleTable, samples: Array, settings: PbtSettings, random: np.random.Generator
) -> Forest:
    """Grow a tree on some of a table's rows, breadth first, so that siblings are adjacent."""
    waiting = deque([(samples, np.ones(len(samples), np.float32), np.zeros(table.classes), 0)])
    children, histograms, biases, classifiers = [], [], [], []
    while waiting:
        samples, weights, parent_histogram, depth = waiting.popleft()
        # One sample's worth of the parent keeps a small node from ruling classes out.
        counts = np.bincount(table.labels[samples], weights, table.classes) + parent_histogram
        histogram = counts / counts.sum()
        stumps, bias = _NO_STUMPS, 0.0
        if (
            depth < settings.depth
            and counts.sum() >= settings.min_samples
            and max(histogram) < _PURE
        ):
            stumps, bias = _train_node(table, samples, weights, settings, random)
        histograms.append(histogram)
        biases.append(bias)
        classifiers.append(stumps)
        children.append(len(histograms) + len(waiting) if len(stumps.vote) else LEAF)
        if len(stumps.vote):
            positive = positive_shares(table.bins, samples, stumps, bias)
            for share in (1 - positive, positive):
                routed = _route(samples, weights, share, settings.ambiguity)
                waiting.append((*routed, histogram, depth + 1))
    feature, last_low_bin, vote = map(np.concatenate, zip(*classifiers, strict=True))
    return Forest(
        roots=np.zeros(1, np.int32),
        child=np.array(children, np.int32),
        histogram=np.array(histograms, np.float16).astype(np.float32),  # As model files hold it.
        bias=np.array(biases, np.float32),
        first_stump=np.cumsum([0, *(len(node.vote) for node in classifiers)], dtype=np.int32),
        feature=feature,
        threshold=table.bin_tops[feature, last_low_bin],
        vote=vote,
    )


def _route(samples: Array, weights: Array, share: Array, ambiguity: float) -> tuple[Array, Array]:
    """A child gets its confident samples whole, and the ambiguous ones weighted by its share."""
    sent = np.flatnonzero(share >= 0.5 - ambiguity)
    share = share[sent]
    return samples[sent], weights[sent] * np.where(share > 0.5 + ambiguity, 1, share)


def _train_node(
    table: SampleTable,
    samples: Array,
    weights: Array,
    settings: PbtSettings,
    random: np.random.Generator,
) -> tuple[Stumps, float]:
    rounds = min(settings.rounds, max(_FEWEST_ROUNDS, int(_ROUNDS_PER_ROOT * len(samples) ** 0.5)))
    if len(samples) > settings.node_samples:
        chosen = np.sort(random.choice(len(samples), settings.node_samples, replace=False))
        samples, weights = samples[chosen], weights[chosen]
    groups = random.permutation(table.bins.shape[1] // GROUP)[:_GROUPS_PER_NODE]
    bins, labels = gather(table.bins, samples, groups), table.labels[samples]
    targets = split_classes(bins[0], labels, weights, table.classes)[labels]
    return boost(bins, groups, targets, weights, rounds, settings)


@kernel
def _recode(values: Array, codes: Array) -> None:
    for group in range(0, values.shape[1], GROUP):  # One group's codes stay in the cache.
        for row in values:
            for feature in range(group, group + GROUP):
                row[feature] = codes[feature, row[feature]]
