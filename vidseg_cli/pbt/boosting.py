"""What one node of a tree learns: a split of the classes in two, and AdaBoost for that split.

Features are binned, so choosing a stump is a matter of histograms. They come in groups of one
cache line, and a node works on a few groups.
"""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.lanes import load, store
from vidseg_cli.pbt.forest import VOTE_UNIT, positive_share
from vidseg_cli.pbt.settings import PbtSettings

BINS = 32
GROUP = 64
GROUPS_PER_ROUND = 2


class Stumps(NamedTuple):
    """A strong classifier on binned features."""

    feature: Array
    last_low_bin: Array
    vote: Array


def gather(table: Array, samples: Array, groups: Array) -> Array:
    """Part of uint8 (all samples, features), as a compact (groups, samples, GROUP)."""
    out = np.empty((len(groups), len(samples), GROUP), np.uint8)
    _gather(table, samples, groups, out)
    return out


def split_classes(bins: Array, labels: Array, weights: Array, classes: int) -> Array:
    """True for the classes that lie high on the one feature whose split leaves least entropy."""
    histograms = np.zeros((classes, GROUP, BINS), np.float32)
    _fill_histograms(bins, labels, weights, histograms)
    totals = histograms[:, 0].sum(axis=1)
    present = totals > 0
    low = histograms[present].cumsum(axis=2)
    high = np.maximum(low[..., -1:] - low, 0)
    entropy = sum(_x_log_x(side.sum(axis=0)) - _x_log_x(side).sum(axis=0) for side in (low, high))
    best_high = high.reshape(len(high), -1)[:, np.argmin(entropy)]
    positive = np.zeros(classes, np.uint8)
    positive[present] = best_high / totals[present] > best_high.sum() / totals.sum()
    if positive[present].min() == positive[present].max():
        positive = (np.arange(classes) == totals.argmax()).astype(np.uint8)
    return positive


def boost(
    bins: Array, groups: Array, targets: Array, weights: Array, rounds: int, settings: PbtSettings
) -> tuple[Stumps, float]:
    """Gentle AdaBoost on stumps, for targets of 0 and 1. Returns the stumps and the bias."""
    stumps = Stumps(*(np.empty(rounds, kind) for kind in (np.uint16, np.uint8, np.int16)))
    histograms = np.empty((2, GROUP, BINS), np.float32)
    count, bias = _boost(
        bins,
        groups,
        targets,
        weights / weights.sum(),
        settings.max_error,
        settings.sharpness,
        histograms,
        stumps,
    )
    return Stumps(*(column[:count] for column in stumps)), bias


def positive_shares(table: Array, samples: Array, stumps: Stumps, bias: float) -> Array:
    """q(+1|x) of the given samples."""
    out = np.empty(len(samples), np.float32)
    _positive_shares(table, samples, stumps, bias, out)
    return out


def _x_log_x(values: Array) -> Array:
    product: Array = values * np.log(values + np.float32(1e-9))
    return product


@kernel
def _gather(table: Array, samples: Array, groups: Array, out: Array) -> None:
    for index, sample in enumerate(samples):
        for slot, group in enumerate(groups):
            line = load(table, sample * table.shape[1] + group * GROUP, GROUP)
            store(out, (slot * len(samples) + index) * GROUP, line)


@kernel
def _fill_histograms(bins: Array, labels: Array, weights: Array, histograms: Array) -> None:
    for sample in range(len(labels)):
        row, weight, label = bins[sample], weights[sample], labels[sample]
        for feature in range(GROUP):
            histograms[label, feature, row[feature]] += weight


@inline
def _best_stump(histograms: Array) -> tuple[float, int, int, float, float]:
    """The least-squares stump: its gain, feature, last low bin, and low and high outputs."""
    best = (0.0, 0, 0, 0.0, 0.0)
    total = balance = 0.0
    for level in range(BINS):
        total += histograms[1, 0, level] + histograms[0, 0, level]
        balance += histograms[1, 0, level] - histograms[0, 0, level]
    damping = 0.002 * total
    for feature in range(GROUP):
        weight = lead = 0.0
        for level in range(BINS - 1):
            weight += histograms[1, feature, level] + histograms[0, feature, level]
            lead += histograms[1, feature, level] - histograms[0, feature, level]
            low, high = lead / (weight + damping), (balance - lead) / (total - weight + damping)
            gain = (low * lead + high * (balance - lead)) / total
            if gain > best[0]:
                best = (gain, feature, level, low, high)
    return best


@kernel
def _boost(
    bins: Array,
    groups: Array,
    targets: Array,
    weights: Array,
    max_error: float,
    sharpness: float,
    histograms: Array,
    stumps: Stumps,
) -> tuple[int, float]:
    bias = 0.0
    for count in range(len(stumps.vote)):
        best, best_slot = (0.0, 0, 0, 0.0, 0.0), 0
        for turn in range(count * GROUPS_PER_ROUND, (count + 1) * GROUPS_PER_ROUND):
            histograms[:] = 0
            _fill_histograms(bins[turn % len(bins)], targets, weights, histograms)
            candidate = _best_stump(histograms)
            if candidate[0] > best[0]:
                best, best_slot = candidate, turn % len(bins)
        gain, feature, level, low, high = best
        if (1 - np.sqrt(gain)) / 2 >= max_error:  # The error of a ±1 stump with this gain.
            return count, bias
        stumps.feature[count] = groups[best_slot] * GROUP + feature
        stumps.last_low_bin[count] = level
        stumps.vote[count] = np.rint((high - low) * sharpness * VOTE_UNIT)
        bias += low * sharpness
        factors = (np.exp(low), np.exp(-low), np.exp(high), np.exp(-high))
        for sample in range(len(targets)):
            weights[sample] *= factors[
                2 * (bins[best_slot, sample, feature] > level) + targets[sample]
            ]
    return len(stumps.vote), bias


@kernel
def _positive_shares(table: Array, samples: Array, stumps: Stumps, bias: float, out: Array) -> None:
    for index, sample in enumerate(samples):
        row, votes = table[sample], 0
        for stump in range(len(stumps.vote)):
            votes += stumps.vote[stump] * (row[stumps.feature[stump]] > stumps.last_low_bin[stump])
        out[index] = positive_share(min(max(votes / VOTE_UNIT + bias, -4.0), 4.0))
