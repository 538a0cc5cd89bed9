"""Temporal links and the other terms of the energy, against the equations written out."""

import itertools

import cv2
import numpy as np
import pytest
from helpers import texture

from vidseg_cli.motion.flow import Motion
from vidseg_cli.vgs.cells import smooth_along_edges, to_pixels, unary_costs
from vidseg_cli.vgs.energy import NAT, potts_weights
from vidseg_cli.vgs.fusion import Evidence, absorb
from vidseg_cli.vgs.links import add_temporal_costs, motion_field, start_links
from vidseg_cli.vgs.node_motion import node_flow
from vidseg_cli.vgs.settings import VgsSettings


def planar(picture):
    return np.ascontiguousarray(picture.transpose(2, 0, 1))


@pytest.mark.parametrize(("classes", "stiffness"), [(3, 0), (20, 30)])
def test_temporal_costs_and_final_links_follow_eqs_6_to_9(classes, stiffness):
    random, (height, width) = np.random.default_rng(classes), (7, 37)
    now, before = planar(texture(1, height, width)), planar(texture(2, height, width))
    previous = np.repeat(
        random.integers(0, classes, (height, width // 4 + 1), np.uint8)[:1].repeat(height, 0), 4, 1
    )[:, :width].copy()
    flow = random.uniform(-1.4, 1.4, (height, width, 2)).astype(np.float32)
    trust = random.random((height, width), np.float32)
    settings = VgsSettings(temporal_weight=2, link_falloff=0.01, link_stiffness=stiffness)
    links = start_links(now, before, previous, Motion(flow, trust), settings)
    costs = np.zeros((height, width, -(-classes // 16) * 16), np.int16)
    add_temporal_costs(links, costs)
    labels = np.roll(previous, 1, axis=1)
    field = motion_field(links, labels)

    areas = np.bincount(previous[::4, ::4].ravel(), minlength=classes) + 1
    steadiness = np.minimum(areas / sorted(areas)[-2], 1) ** settings.small_class_ease
    for y, x in np.ndindex(height, width):
        column, row = np.rint(flow[y, x]).astype(int) + np.array([x, y])
        inside = 0 <= row < height and 0 <= column < width
        weights = np.minimum(steadiness, steadiness[previous[row, column]] if inside else 1)
        weights *= 2 * NAT * trust[y, x] ** 0.25
        candidates = {}
        for v, u in itertools.product(
            range(max(y - 1, 0), min(y + 2, height)), range(max(x - 1, 0), min(x + 2, width))
        ):
            column, row = np.rint(flow[v, u]).astype(int) + np.array([u, v])
            if 0 <= row < height and 0 <= column < width:
                distance = np.abs(
                    now[:, y, x].astype(int) - before[:, row, column]
                ).sum() + stiffness * ((v, u) != (y, x))
                candidates.setdefault(previous[row, column], []).append(
                    (distance, (column - x, row - y))
                )
        for label in range(classes):
            support = np.exp(-0.01 * min(candidates[label])[0]) if label in candidates else 0
            assert costs[y, x, label] == pytest.approx(weights[label] * (1 - support), abs=2.5)
        options = candidates.get(labels[y, x], [(0, tuple(np.rint(flow[y, x])))])
        assert (min(options)[0], tuple(field[y, x])) in options


def test_each_coarse_node_finds_its_own_motion():
    scene = texture(0, 80, 100)
    before = scene[20:60, 20:80]
    now = np.hstack([scene[23:63, 25:55], scene[18:58, 43:73]])
    nodes = np.repeat([[5] * 30 + [9] * 30], 40, axis=0)
    flow = node_flow(nodes, planar(now), planar(before))
    assert (flow[:, :30] == (5, 3)).all()
    assert (flow[:, 30:] == (-7, -2)).all()


def test_unary_costs_are_floored_negative_logarithms():
    costs = unary_costs(np.log([[[0.5]], [[0.25]], [[1e-9]]]), weight=2, floor=0.01)
    np.testing.assert_allclose(costs[0, 0, :3], 2 * NAT * np.log([1, 2, 100]), atol=0.6)


@pytest.mark.parametrize("shape", [(5, 6), (23, 31), (1, 1)])
def test_costs_reach_pixels_as_by_bilinear_resizing(shape):
    costs = np.random.default_rng(0).integers(0, 3000, (5, 6, 32)).astype(np.int16)
    expected = cv2.resize(costs.astype(np.float32), shape[::-1])
    np.testing.assert_allclose(
        to_pixels(costs, np.empty((*shape, 32), np.int16)), expected, atol=0.51
    )


def test_potts_weights_are_plain_or_fall_at_colour_edges():
    colours = np.zeros((3, 4, 40), np.uint8)
    colours[:, :, 20:] = 200
    right, down = potts_weights(colours, 2, 1, floor=1)
    assert (right[:, :-1] == 2 * NAT).all()
    assert (down[:-1] == 2 * NAT).all()
    assert not right[:, -1].any()
    assert not down[-1].any()
    right, _ = potts_weights(colours, 2, 1, floor=0.25)
    assert right[0, 18:21].tolist() == [2 * NAT, NAT // 2, 2 * NAT]


def test_smoothing_spreads_within_a_colour_but_not_across_an_edge():
    picture = np.zeros((9, 40, 3), np.uint8)
    picture[:, 20:] = 200
    costs = np.zeros((9, 40, 16), np.int16)
    costs[:, 17:20] = 1000
    smooth_along_edges(costs, picture, 0.8, 0.5)
    assert (costs[:, 15] > 50).all()
    assert not costs[:, 20:].any()


def test_fusion_is_a_weighted_mean_along_the_flow():
    random = np.random.default_rng(0)
    own, other = random.integers(0, 2000, (2, 6, 8, 16)).astype(np.int16)
    motion = Motion(np.full((6, 8, 2), (1.5, 0), np.float32), random.random((6, 8), np.float32))
    fused = absorb(
        Evidence.of_frame(own), Evidence(other, np.full((6, 8), 3, np.float32)), motion, 0.5
    )
    weight = (1.5 * motion.trust)[:, :6, None]
    expected = (own[:, :6] + weight * (other[:, 1:7] + other[:, 2:]) / 2) / (1 + weight)
    np.testing.assert_allclose(fused.costs[:, :6], expected, atol=0.51)
    np.testing.assert_array_equal(fused.costs[:, 7], own[:, 7])
