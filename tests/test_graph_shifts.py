"""Graph-shifts against energies and gradients that are worked out from scratch."""

import cv2
import numpy as np
import pytest

from vidseg_cli.vgs.coarsening import refresh
from vidseg_cli.vgs.energy import NEVER, Energy, cheapest_labels
from vidseg_cli.vgs.hierarchy import NONE, Grid
from vidseg_cli.vgs.loose import Marks, choose_loose
from vidseg_cli.vgs.settings import VgsSettings
from vidseg_cli.vgs.solver import GraphShifts
from vidseg_cli.vgs.strips import StripSolver
from vidseg_cli.workers import Workers

SHAPES = [(9, 11, 3), (12, 7, 5), (8, 8, 19), (1, 14, 2), (13, 1, 4)]


def random_energy(seed, height, width, classes, potts=200):
    random = np.random.default_rng(seed)
    costs = np.full((height, width, -(-classes // 16) * 16), NEVER, np.int16)
    for label in range(classes):
        costs[..., label] = cv2.blur(random.uniform(0, 1500, (height, width)), (2, 2))
    right, down = (
        random.integers(0, potts + 1, (2, height, width))
        * (random.random((2, height, width)) < 0.9)
    ).astype(np.int16)
    right[:, -1] = down[-1] = 0
    return Energy(costs, right, down)


def started(energy):
    solver = GraphShifts(energy.costs.shape, VgsSettings())
    solver.labels[:] = energy.costs.argmin(axis=2)
    solver.group(energy, 0)
    return solver


def pixels_under(solver):
    """Every node below the roots, with the mask of its pixels."""
    tree, masks = solver.tree, {}
    for pixel in range(tree.first_group):
        node = pixel
        while node < tree.first_root:
            masks.setdefault(node, np.zeros(solver.labels.shape, bool)).flat[pixel] = True
            node = tree.parent[node]
    return masks


def gradients(solver, energy, classes):
    before = energy.of(solver.labels)
    return {
        node: np.array(
            [energy.of(np.where(mask, label, solver.labels)) - before for label in range(classes)]
        )
        for node, mask in pixels_under(solver).items()
    }


def check_invariants(solver, energy, classes):
    tree, true_gradients = solver.tree, gradients(solver, energy, classes)
    for node, mask in pixels_under(solver).items():
        parent = tree.parent[node]
        assert tree.label[parent] == tree.label[node]
        assert parent > node
        assert tree.level[parent] > tree.level[node]
        assert parent < tree.first_root or parent == tree.first_root + int(tree.label[node])
        assert tree.size[node] == mask.sum()
        if node >= tree.first_group:
            sums = tree.sums[node - tree.first_group, :classes]
            np.testing.assert_array_equal(sums - sums[tree.label[node]], true_gradients[node])
            children, child = [], tree.first_child[node]
            while child != NONE:
                children.append(child)
                child = tree.next_sibling[child]
            assert sorted(children) == list(
                np.flatnonzero(tree.parent[: solver.end_of_groups] == node)
            )


def test_energy_of_a_hand_worked_labelling():
    costs = np.array([[[1, 2], [3, 4]], [[5, 6], [7, 8]]], np.int16)
    energy = Energy(costs, np.array([[10, 0], [20, 0]]), np.array([[100, 200], [0, 0]]))
    assert energy.of(np.array([[0, 1], [0, 0]])) == 1 + 4 + 5 + 7 + 10 + 200


@pytest.mark.parametrize("classes", [1, 2, 16, 17, 40])
def test_cheapest_labels_and_leads(classes):
    costs = random_energy(classes, 9, 10, classes).costs // 50
    labels, sure = cheapest_labels(costs, 3)
    np.testing.assert_array_equal(labels, costs.argmin(axis=2))
    leads = np.diff(np.sort(costs, axis=2))[..., 0]
    np.testing.assert_array_equal(sure, np.where(leads >= 3, labels, 255))


@pytest.mark.parametrize(("seed", "shape"), list(enumerate(SHAPES)))
def test_each_shift_is_the_steepest_and_changes_the_energy_as_predicted(seed, shape):
    energy = random_energy(seed, *shape, potts=400)
    solver, shifts = started(energy), 0
    while True:
        check_invariants(solver, energy, shape[2])
        steepest = min(each.min() for each in gradients(solver, energy, shape[2]).values())
        before = energy.of(solver.labels)
        predicted = solver.shift(energy, limit=1)
        assert predicted == energy.of(solver.labels) - before == steepest
        if predicted == 0:
            break
        shifts += 1
    assert shifts > 0


@pytest.mark.parametrize("grouping", ["boundaries", "frame"])
@pytest.mark.parametrize("seed", range(6))
def test_no_improving_shift_is_left(seed, grouping):
    energy = random_energy(seed, 18, 21, 4, potts=100 * (seed + 1))
    solver = GraphShifts(energy.costs.shape, VgsSettings(grouping=grouping))
    labels = solver.minimise(energy)
    assert energy.of(labels) < energy.of(energy.costs.argmin(axis=2))
    assert min(each.min() for each in gradients(solver, energy, 4).values()) == 0
    check_invariants(solver, energy, 4)


@pytest.mark.parametrize("seed", range(4))
def test_a_reused_hierarchy_takes_on_the_new_energy(seed):
    first, second = random_energy(seed, 12, 13, 4), random_energy(seed + 50, 12, 13, 4)
    solver = GraphShifts(first.costs.shape, VgsSettings(fresh_every=2))
    solver.minimise(first)
    refresh(Grid.of(second), solver.tree, solver.queue, solver.end_of_groups)
    check_invariants(solver, second, 4)
    solver.minimise_from_last(second)
    check_invariants(solver, second, 4)
    assert min(each.min() for each in gradients(solver, second, 4).values()) == 0


def test_a_spawn_shift_brings_in_a_label_that_no_neighbour_has():
    energy = random_energy(0, 9, 9, 2, potts=10)
    energy.costs[..., :2] = 0, 900
    solver = started(energy)
    energy.costs[3:6, 3:6, :2] = 900, 0
    expected = np.pad(np.ones((3, 3)), 3)
    np.testing.assert_array_equal(solver.minimise_from_last(energy), expected)


def test_a_group_shifts_where_no_single_pixel_can():
    energy = random_energy(0, 12, 12, 2)
    energy.right[:, :-1] = energy.down[:-1] = 100
    energy.costs[..., :2] = 0, 900
    energy.costs[4:8, 4:8, :2] = 20, 0
    assert not GraphShifts(energy.costs.shape, VgsSettings()).minimise(energy).any()


def test_zero_weights_give_the_argmax():
    energy = random_energy(3, 20, 20, 6, potts=0)
    labels = GraphShifts(energy.costs.shape, VgsSettings()).minimise(energy)
    np.testing.assert_array_equal(labels, energy.costs.argmin(axis=2))


@pytest.mark.parametrize("shape", [(30, 64), (21, 65), (17, 130), (1, 70), (40, 1), (9, 63)])
def test_loose_pixels_match_morphology(shape):
    def near(mask, reach):
        return cv2.dilate(mask.view(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8)) > 0

    random, pixels = np.random.default_rng(shape), shape[0] * shape[1]
    labels = cv2.resize(random.integers(0, 3, (3, 6), np.uint8), shape[::-1], interpolation=0)
    doubtful, changed = random.random(shape) < 0.5, random.random(shape) < 0.02
    marks = Marks.allocate(*shape)
    marks.sure[:pixels] = np.where(doubtful, 255, labels).ravel()
    marks.before[:pixels] = np.where(changed, 255, labels).ravel()
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    boundary = cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, cross) > 0
    expected = (boundary | doubtful & near(boundary, 2)) & near(changed, 4)
    count = choose_loose(np.pad(labels.ravel(), (0, 64)), marks, 2, 4)
    np.testing.assert_array_equal(marks.chosen[:count], np.flatnonzero(expected))


@pytest.mark.parametrize("shape", [(200, 12), (280, 1), (140, 70)])
def test_strips_leave_no_pixel_that_could_improve_even_at_their_seams(shape):
    energy = random_energy(1, *shape, 4, potts=500)
    found = []
    for threads in (1, 2):
        with Workers(threads) as workers:
            found.append(StripSolver(energy.costs.shape, VgsSettings()).minimise(energy, workers))
    np.testing.assert_array_equal(*found)
    agrees, local = np.eye(4)[found[0]], energy.costs[..., :4].astype(float)
    local[:, :-1] -= energy.right[:, :-1, None] * agrees[:, 1:]
    local[:, 1:] -= energy.right[:, :-1, None] * agrees[:, :-1]
    local[:-1] -= energy.down[:-1, :, None] * agrees[1:]
    local[1:] -= energy.down[:-1, :, None] * agrees[:-1]
    np.testing.assert_array_equal((local * agrees).sum(axis=2), local.min(axis=2))
