"""The classifier's kernels against plain NumPy, and its training on problems with known answers."""

import numpy as np
import pytest
from helpers import texture

from vidseg_cli.arrays import VOID, seeded
from vidseg_cli.pbt.boosting import BINS, GROUP, boost, positive_shares, split_classes
from vidseg_cli.pbt.channels import CHANNELS, TEXTURE, frame_channels
from vidseg_cli.pbt.features import cell_features, compute_planes, draw_pool
from vidseg_cli.pbt.forest import FAINT, LEAF, VOTE_UNIT, join, posterior
from vidseg_cli.pbt.growing import bin_samples, grow_tree
from vidseg_cli.pbt.settings import PbtSettings
from vidseg_cli.pbt.storage import from_arrays, to_arrays
from vidseg_cli.pbt.training import Example, train
from vidseg_cli.pbt.views import draw_view
from vidseg_cli.workers import Workers, thin_out

QUICK = PbtSettings(stages=2, trees=2, depth=5, rounds=8, features=128, min_samples=20)


def all_features(pool, channels):
    rows, columns = np.divmod(np.arange(channels[0].size), channels.shape[2])
    out = np.empty((len(rows), len(pool.probes)), np.uint8)
    cell_features(compute_planes(pool, channels), rows, columns, out)
    return out


def test_features_are_differences_of_box_means():
    channels = seeded(0).integers(0, 256, (CHANNELS + 4, 7, 37), np.uint8)
    pool, margin = draw_pool(64, 2, seeded(1)), 40
    padded = np.pad(channels, ((0, 0), (margin, margin), (margin, margin)), "edge")

    def box_mean(row, column, plane, down, across):
        channel, tall, wide = pool.planes[plane]
        y, x = margin + row + down, margin + column + across
        return int(padded[channel, y - tall : y + tall + 1, x - wide : x + wide + 1].mean() + 0.5)

    expected = [
        [
            np.clip(box_mean(*cell, *plus) - box_mean(*cell, *minus) + 128, 0, 255)
            for plus, minus in pool.probes
        ]
        for cell in np.ndindex(7, 37)
    ]
    np.testing.assert_array_equal(all_features(pool, channels), expected)


def test_texture_channels_tell_orientations_apart():
    stripes = np.tile(np.arange(64) // 4 % 2 * 150 + 50, (64, 1)).astype(np.uint8)
    orientations = slice(TEXTURE.start + 1, TEXTURE.start + 7)
    for picture, strongest in ((stripes, 0), (stripes.T, 3)):
        channels = frame_channels(np.dstack([picture] * 3), 64)
        assert channels[orientations].mean(axis=(1, 2)).argmax() == strongest


@pytest.mark.parametrize("ambiguity", [0.0, 0.1, 0.4])
def test_posterior_is_tus_recursion(ambiguity):
    channels = frame_channels(texture(0, 72, 84), 72)
    pool = draw_pool(128, 0, seeded(2))
    values = all_features(pool, channels)
    labels = (
        ((channels[5] // 64 + seeded(3).integers(0, 2, channels[5].shape)) % 4)
        .astype(np.uint8)
        .ravel()
    )
    table = bin_samples(values.copy(), labels, 4)
    settings = QUICK.model_copy(update={"sharpness": 1.0})
    forest = join([grow_tree(table, np.arange(len(labels)), settings, seeded(n)) for n in range(3)])

    def recurse(node, x, mass=1):
        if forest.child[node] == LEAF:
            return forest.histogram[node]
        stumps = slice(*forest.first_stump[node : node + 2])
        votes = forest.vote[stumps][x[forest.feature[stumps]] > forest.threshold[stumps]]
        q = 1 / (1 + np.exp(-2 * (forest.bias[node] + votes.sum() / VOTE_UNIT)))
        sides = ((forest.child[node], 1 - q), (forest.child[node] + 1, q))
        return sum(
            share
            * (
                recurse(child, x, mass * share)
                if share >= 0.5 - ambiguity and mass * share >= FAINT
                else forest.histogram[child]
            )
            for child, share in sides
        )

    expected = [np.mean([recurse(root, x) for root in forest.roots], axis=0) for x in values]
    found = posterior(forest, compute_planes(pool, channels), channels.shape[1:], ambiguity)
    assert len(forest.child) > 15
    assert np.quantile(np.abs(found.reshape(4, -1).T - expected), 0.98) < 0.005


def test_boosting_learns_a_sum_that_no_stump_can():
    bins = seeded(0).integers(0, BINS, (1, 3000, GROUP), np.uint8)
    targets = (bins[0, :, :3].sum(axis=1) > 46).astype(np.uint8)

    def accuracy(rounds):
        stumps, bias = boost(
            bins, np.array([0]), targets, np.ones(3000, np.float32), rounds, PbtSettings()
        )
        return np.mean((positive_shares(bins[0], np.arange(3000), stumps, bias) > 0.5) == targets)

    assert accuracy(1) < 0.75
    assert accuracy(40) > 0.93


def test_boosting_stops_when_no_stump_beats_chance():
    bins = seeded(0).integers(0, BINS, (1, 20000, GROUP), np.uint8)
    targets = seeded(1).integers(0, 2, 20000, np.uint8)
    stumps, _ = boost(
        bins, np.array([0]), targets, np.ones(20000, np.float32), 64, PbtSettings(max_error=0.45)
    )
    assert len(stumps.vote) == 0


def test_classes_split_along_the_most_telling_feature():
    labels = seeded(0).integers(0, 4, 500, np.uint8)
    bins = seeded(1).integers(0, BINS, (500, GROUP), np.uint8)
    bins[:, 9] = np.where(labels % 2, 20, 3)
    assert split_classes(bins, labels, np.ones(500, np.float32), 5).tolist() == [0, 1, 0, 1, 0]


def test_a_views_labels_stay_on_its_picture():
    mask = np.zeros((80, 120), np.uint8)
    mask[20:60, 10:50] = 1
    view = draw_view(0, mask.shape, 1, True, seeded(4))
    bright = view.picture(np.dstack([mask * 255] * 3))[2::4, 2::4, 0] > 60
    labels = view.cell_labels(mask, 80)
    assert np.mean((bright == labels)[labels != VOID]) > 0.97
    assert labels[:, 15:].clip(0, 2).tolist() != np.zeros((20, 15)).tolist()


def test_training_is_seeded_whatever_the_threads_and_survives_storage(clip):
    examples = [Example(clip.pictures[n], clip.masks[n]) for n in (0, 6)]

    def trained(threads, seed):
        with Workers(threads) as workers:
            return train(examples, 8, QUICK.model_copy(update={"seed": seed}), workers)

    frame = clip.pictures[3]
    probabilities = trained(1, 0).probabilities(frame)
    np.testing.assert_allclose(probabilities.sum(axis=0), 1, atol=2e-3)
    np.testing.assert_array_equal(
        from_arrays(to_arrays(trained(2, 0)), 8).probabilities(frame), probabilities
    )
    assert (trained(1, 1).probabilities(frame) != probabilities).any()


def test_very_many_examples_are_thinned_evenly():
    kept = thin_out(range(10_000), 2400)
    assert len(kept) < 2500
    assert kept == list(range(0, 10_000, kept[1]))
