"""evaluate for tubes, against whole-volume definitions."""

import numpy as np
import pytest
from helpers import figures, read_ids, refusal, save_pictures, vidseg


def edges(volume):
    padded = np.pad(volume, 1, "edge")
    moved = (np.roll(padded, step, axis)[1:-1, 1:-1, 1:-1] for axis in range(3) for step in (1, -1))
    return np.any([each != volume for each in moved], axis=0)


def oracle(ids, truth, video):
    tubes = [ids == each for each in np.unique(ids)]
    classes = [truth == each for each in np.unique(truth) if each]
    shared = np.array([[np.sum(tube & area) for tube in tubes] for area in classes])
    sizes, mean = np.sum(tubes, axis=(1, 2, 3)), video.mean(axis=(0, 1, 2))
    explained = sum(tube.sum() * np.sum((video[tube].mean(axis=0) - mean) ** 2) for tube in tubes)
    return {
        "tubes": len(tubes),
        "undersegmentation": np.mean([sizes[row > 0].sum() / row.sum() - 1 for row in shared]),
        "leakage": 100 - 100 * shared.max(axis=0).sum() / shared.sum(),
        "accuracy": np.mean([row[2 * row >= sizes].sum() / row.sum() for row in shared]),
        "boundary_recall": edges(ids)[edges(truth) & (truth > 0)].mean(),
        "boundary_share": edges(ids).mean(),
        "explained_variation": explained / np.sum((video - mean) ** 2),
        "duration": np.mean([tube.any(axis=(1, 2)).sum() for tube in tubes]),
    }


@pytest.mark.parametrize("name", ["tubes", "tubes.mkv"])
def test_our_tubes_with_truth_as_libsvx_stores_it(clip, tmp_path, name):
    vidseg("segment-crf", clip.frames, "--tubes=60", "-o", tmp_path / name)
    large = {
        f"clip_cif{n + 1:06d}_GT_index": mask.repeat(2, 0).repeat(2, 1)
        for n, mask in enumerate(clip.masks)
    }
    truth = save_pictures(tmp_path / "truth", large)
    found = figures(tmp_path / name, truth, "--frames", clip.frames, "--pair=order", "--resize")
    wanted = oracle(read_ids(tmp_path / name), np.array(clip.masks), np.array(clip.pictures))
    assert {key: found[key] for key in wanted} == pytest.approx(wanted)
    alone = figures(tmp_path / name)
    assert (alone["tubes"], alone["leakage"], alone["entropy"]) == (60, None, None)
    assert alone["duration"] == found["duration"]


def test_colour_coded_tubes_of_another_tool_may_return(tmp_path):
    random = np.random.default_rng(0)
    ids = random.integers(0, 30, (5, 3, 4)).repeat(3, 1).repeat(3, 2)
    truth, video = (
        random.integers(0, 4, (5, 9, 3)).repeat(4, 2),
        random.integers(0, 256, (5, 9, 12, 3)),
    )
    tubes = save_pictures(tmp_path / "tubes", random.integers(0, 256, (30, 3))[ids], ".ppm")
    options = (
        save_pictures(tmp_path / "truth", truth),
        "--frames",
        save_pictures(tmp_path / "frames", video),
    )
    found, wanted = figures(tubes, *options, "--kind=tubes"), oracle(ids, truth, video)
    assert {key: found[key] for key in wanted} == pytest.approx(wanted)


def test_majority_vote_and_entropy_by_hand(tmp_path):
    tubes = save_pictures(tmp_path / "tubes", [[[1, 1, 1, 1, 2, 2, 2, 2]]])
    truth = save_pictures(tmp_path / "truth", [[[255, 255, 255, 0, 0, 0, 0, 0]]])
    frames = save_pictures(tmp_path / "frames", [[[10, 20, 30, 40, 90, 90, 90, 90]]])
    found = figures(tubes, truth, "--kind=tubes", "--classes=binary", "--frames", frames)
    votes = [
        found[f"{side}ground_{what}"]
        for side in ("fore", "back")
        for what in ("precision", "recall")
    ]
    assert votes == [75, 100, 100, 80]
    assert found["entropy"] == pytest.approx(0.5 * 2 + 0.5 * 0 + 1)
    assert "--classes binary" in refusal("evaluate", tubes, truth, "--kind=tubes")
