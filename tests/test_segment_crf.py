"""segment-crf from the command line."""

import csv
from functools import partial

import numpy as np
import pytest
from helpers import ROOT, figures, read_ids, refusal, save_pictures, texture, vidseg

from vidseg_cli.crf import stream
from vidseg_cli.media.tubes import MAX_TUBES, tube_ids


@pytest.fixture
def segment(tmp_path):
    def run(frames, *options, name="out"):
        folder = save_pictures(tmp_path / "frames", frames) if isinstance(frames, list) else frames
        assert vidseg("segment-crf", folder, "-o", tmp_path / name, *options).output == ""
        return None if "{" in name else read_ids(tmp_path / name)

    return run


def noise(frames, height, width):
    return list(np.random.default_rng(0).integers(0, 256, (frames, height, width, 3), np.uint8))


def is_unbroken(ids):
    lives = np.array([np.isin(np.unique(ids), frame) for frame in ids])
    return (np.diff(lives.astype(int), axis=0, prepend=0) == 1).sum(axis=0).max() == 1


@pytest.mark.parametrize("options", [[], ["--tubes=12"], ["--set=crf.moves=both"]])
def test_an_object_keeps_its_id_across_chunks_and_a_newcomer_gets_its_own(segment, options):
    frames = [texture(0, 80, 120) // 16 + 110 for _ in range(30)]
    for time, frame in enumerate(frames):
        frame[10:26, 10 + 2 * time : 26 + 2 * time] = (230, 30, 30)
        frame[50:66, max(0, 2 * time - 40) : max(0, 2 * time - 24)] = (30, 30, 230)
    ids = segment(frames, *options)
    assert len({ids[time, 18, 18 + 2 * time] for time in range(30)}) == 1
    (newcomer,) = {ids[time, 58, 2 * time - 32] for time in range(20, 30)}
    assert newcomer not in ids[:12]
    assert is_unbroken(ids)


@pytest.mark.parametrize("count", [1, 40, 3000])
def test_the_wanted_count_is_met(clip, segment, count):
    ids = segment(clip.frames, "--tubes", count)
    assert abs(len(np.unique(ids)) - count) <= 0.05 * count
    assert is_unbroken(ids)


def test_levels_are_nested(clip, segment, tmp_path):
    segment(clip.frames, "--tubes=20", "--tubes=200", name="level{tubes}")
    coarse, fine = (read_ids(tmp_path / f"level{count}").ravel() for count in (20, 200))
    assert (len(set(coarse)), len(set(fine)), len(set(zip(coarse, fine, strict=True)))) == (
        20,
        200,
        200,
    )
    line = refusal(
        "segment-crf", clip.frames, "--tubes=2", "--tubes=3", "-o", tmp_path / "x", status=2
    )
    assert "{tubes}" in line


def test_a_count_that_cannot_be_is_explained(tmp_path):
    flat = save_pictures(tmp_path / "flat", [np.full((20, 20, 3), 9)] * 2)
    assert "as many as 50" in refusal("segment-crf", flat, "--tubes=50", "-o", tmp_path / "out")
    shots = save_pictures(
        tmp_path / "shots", {f"{name}_{n}": texture(0, 20, 20) for name in "abc" for n in (1, 2, 3)}
    )
    assert "3 shots" in refusal("segment-crf", shots, "--tubes=2", "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("options", [[], ["--tubes=1"]])
@pytest.mark.parametrize(
    "frames",
    [
        noise(1, 30, 40),
        [np.full((30, 40, 3), 80)] * 10,
        noise(10, 30, 40),
        noise(3, 1, 1),
        noise(3, 1, 50),
        noise(3, 3, 2),
    ],
)
def test_odd_clips(segment, frames, options):
    ids = segment(frames, *options)
    assert ids.shape == np.shape(frames)[:3]
    assert is_unbroken(ids)
    assert np.ptp(frames) or len(np.unique(ids)) == 1


@pytest.mark.parametrize(
    ("name", "table"), [("out", "out/tubes.csv"), ("out.mkv", "out.tubes.csv")]
)
def test_the_table_describes_the_masks(clip, segment, tmp_path, name, table):
    ids = segment(clip.frames, "--tubes=30", name=name)
    rows = list(csv.reader((tmp_path / table).read_text().splitlines()))[1:]
    assert len(rows) == 30
    for tube, *row in np.array(rows, int).tolist():
        time, y, x = np.nonzero(ids == tube)
        colour = np.floor(np.array(clip.pictures)[ids == tube].mean(axis=0) + 0.5)
        assert row == [
            time.min(),
            time.max(),
            len(time),
            *colour,
            x.min(),
            y.min(),
            x.max(),
            y.max(),
        ]
    segment(clip.frames, "--tubes=30", name=name)
    (tmp_path / table).write_text("my notes")
    assert "tubes.csv" in refusal("segment-crf", clip.frames, "-o", tmp_path / name)


def test_many_ids_survive_both_forms(segment):
    run = partial(segment, noise(12, 160, 240), "--set=crf.moves=none", "--set=crf.leaf_size=1")
    folder, video = run(), run(name="out.mkv")
    assert len(np.unique(folder)) > 65_535
    np.testing.assert_array_equal(folder, video)


def test_ids_never_collide_and_never_wrap(clip, tmp_path, monkeypatch):
    used = np.zeros(1 << 24, bool)
    used[tube_ids(np.arange(MAX_TUBES), "")] = True
    assert used[1:].all()
    nearly_spent = stream.Carry.nothing()._replace(next_tube=np.array(MAX_TUBES - 10))
    monkeypatch.setattr(stream.Carry, "nothing", lambda: nearly_spent)
    assert "run out of" in refusal("segment-crf", clip.frames, "-o", tmp_path / "out")


@pytest.mark.parametrize("options", [[], ["--tubes=50"]])
def test_threads_do_not_change_the_tubes(clip, segment, options):
    np.testing.assert_array_equal(*(segment(clip.frames, "--threads", n, *options) for n in (1, 3)))


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["-c", ROOT / "configs/paper-crf.yaml"],
        ["--set=crf.spatial_cliques=no"],
        ["--set=crf.clique_weight=0"],
        ["--max-side=60"],
    ],
)
def test_tubes_follow_the_classes(clip, segment, tmp_path, options):
    segment(clip.frames, "--tubes=150", *options)
    assert figures(tmp_path / "out", clip.truth, "--classes", clip.classes)["leakage"] < 10
