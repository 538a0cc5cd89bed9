import weakref

import cv2
import numpy as np
import pytest
from helpers import texture

from vidseg_cli.motion.cuts import is_cut
from vidseg_cli.vgs.preparation import Observation
from vidseg_cli.vgs.settings import VgsSettings
from vidseg_cli.vgs.stream import solve_video
from vidseg_cli.workers import Workers


def panning(seed, count=8, step=2):
    """A pan over two halves, with noisy scores, and the truth."""
    random, scene = np.random.default_rng(seed), texture(seed, 64, 96 + step * count)
    truth = np.zeros(scene.shape[:2], np.uint8)
    truth[:, 56:] = 1
    scene = scene // 2 + 100 * truth[..., None]
    windows = [np.s_[:, step * time : step * time + 96] for time in range(count)]
    noise = [cv2.resize(random.normal(0, 1, (6, 8)), (96, 64)) for _ in windows]
    leads = [truth[window] - 0.5 + each for window, each in zip(windows, noise, strict=True)]
    scores = [np.stack([-lead, lead]).astype(np.float32) for lead in leads]
    observations = [
        Observation(scene[window].copy(), each)
        for window, each in zip(windows, scores, strict=True)
    ]
    return observations, np.array([truth[window] for window in windows])


def solve(observations, threads=1, **settings):
    with Workers(threads) as workers:
        return list(solve_video(observations, VgsSettings(**settings), workers))


def labels(observations, **settings):
    return np.array([solution.labels for solution in solve(observations, **settings)])


def test_each_solver_improves_on_the_last():
    observations, truth = panning(0)
    errors = [
        (labels(observations, solver=name) != truth).mean() for name in ("argmax", "mrf", "vgs")
    ]
    assert errors[0] > errors[1] > 2 * errors[2]


def test_zero_weights_give_the_argmax():
    observations, _ = panning(1)
    plain = labels(
        observations, potts_weight=0, temporal_weight=0, smoothing=0, memory=0, foresight=0
    )
    np.testing.assert_array_equal(plain, labels(observations, solver="argmax"))
    assert (plain == [each.scores.argmax(axis=0) for each in observations]).mean() > 0.995


@pytest.mark.parametrize(
    "settings",
    [{}, {"link_start": "nodes"}, {"fresh_every": 3}, {"fresh_every": 2, "link_start": "nodes"}],
)
def test_labels_do_not_depend_on_the_thread_count(settings):
    observations, _ = panning(2)
    np.testing.assert_array_equal(
        labels(observations, **settings), labels(observations, threads=3, **settings)
    )


@pytest.mark.parametrize(("start", "step"), [("flow", 3), ("nodes", 3), ("same", 1)])
def test_final_links_are_the_motion_field(start, step):
    solutions = solve(panning(3, step=step)[0], link_start=start, link_stiffness=0)
    assert np.isnan(solutions[0].motion()).all()
    assert (solutions[4].motion() == (step, 0)).all(axis=2).mean() > 0.75


def test_nothing_crosses_the_start_of_a_sequence():
    first, _ = panning(4)
    second = [each._replace(scores=-each.scores) for each in first[::-1]]
    joined = [*first, second[0]._replace(starts_sequence=True), *second[1:]]
    apart = np.concatenate([labels(first), labels(second)])
    np.testing.assert_array_equal(labels(joined), apart)
    assert (labels(first + second) != apart).any()


def test_nothing_crosses_a_cut_or_a_change_of_size():
    first, second = (
        panning(5)[0],
        [each._replace(frame=each.frame[:, ::-1] // 3) for each in panning(6)[0]],
    )
    small = [each._replace(frame=each.frame[:30, :50]) for each in second]
    solutions = solve(first + second + small, tolerance=None)
    assert [number for number, each in enumerate(solutions) if each.links is None] == [0, 8, 16]


def test_motion_and_light_are_not_cuts():
    scene = texture(0, 90, 160, grain=4)
    assert not is_cut(scene[:, :120], scene[:, 8:128])
    assert not is_cut(scene, scene // 2)
    assert is_cut(scene, texture(1, 90, 160, grain=4) // 2)


@pytest.mark.parametrize("shape", [(1, 1), (2, 50), (50, 3), (17, 400)])
def test_tiny_and_thin_frames(shape):
    observation = Observation(np.zeros((*shape, 3), np.uint8), np.float32([[[0]], [[1]]]))
    np.testing.assert_array_equal(labels([observation] * 3), np.ones((3, *shape)))


def test_frames_held_do_not_grow_with_the_video():
    template, alive, most = panning(0, count=1)[0][0], [], 0

    def observations():
        for _ in range(120):
            alive.append(weakref.ref(frame := template.frame.copy()))
            yield template._replace(frame=frame)

    with Workers(2) as workers:
        for _ in solve_video(observations(), VgsSettings(), workers):
            most = max(most, sum(each() is not None for each in alive))
    assert most < 30
