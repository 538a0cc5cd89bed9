"""Bad input gives one line and no output, and `-o` spares what people made."""

import shutil

import numpy as np
import pytest
from helpers import QUICK_TRAINING, refusal, save_pictures, snapshot, vidseg

from vidseg_cli.errors import InputError
from vidseg_cli.media.publishing import publishing
from vidseg_cli.pbt.channels import CHANNELS


@pytest.fixture
def harmless_refusal(tmp_path):
    def run(*arguments, status=1):
        before = snapshot(tmp_path)
        line = refusal(*arguments, status=status)
        assert snapshot(tmp_path) == before
        return line

    return run


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent.mp4", "no such file"),
        ("text.mp4", "cannot be read as video"),
        ("empty", "holds no"),
    ],
)
def test_unusable_inputs(clip, tmp_path, harmless_refusal, name, cause):
    (tmp_path / "text.mp4").write_text("not a video")
    (tmp_path / "empty").mkdir()
    line = harmless_refusal(
        "segment-vgs", tmp_path / name, "--model", clip.model, "-o", tmp_path / "a" / "out"
    )
    assert f"{name}: {cause}" in line


@pytest.mark.parametrize("name", ["out", "out.mkv"])
def test_a_damaged_frame_leaves_the_previous_output(clip, tmp_path, harmless_refusal, name):
    frames = shutil.copytree(clip.frames, tmp_path / "frames")
    command = ["segment-vgs", frames, "--model", clip.model, "-o", tmp_path / name]
    vidseg(*command)
    (frames / "000009.png").write_bytes((frames / "000009.png").read_bytes()[:500])
    assert "000009.png" in harmless_refusal(*command)


@pytest.mark.parametrize(
    "damage",
    [
        lambda arrays: arrays.pop("vidseg_model"),
        lambda arrays: arrays.pop("stage1_vote"),
        lambda arrays: arrays["stage0_child"].put(0, 0),
        lambda arrays: arrays["stage0_child"].put(0, 10**6),
        lambda arrays: arrays["stage0_feature"].put(3, 60000),
        lambda arrays: arrays["stage0_probes"].put(1, -500),
        lambda arrays: arrays["stage0_planes"].put(0, CHANNELS),
        lambda arrays: arrays["stage1_first_stump"].put(1, 10**8),
        lambda arrays: arrays["stage1_histogram"].put(1, np.nan),
        lambda arrays: arrays.update(stage0_bias=np.array([print], object)),
    ],
)
def test_damaged_models(clip, tmp_path, harmless_refusal, damage):
    arrays = dict(np.load(clip.model))
    damage(arrays)
    np.savez(tmp_path / "m.npz", **arrays)
    line = harmless_refusal(
        "segment-vgs", clip.frames, "--model", tmp_path / "m.npz", "-o", tmp_path / "out"
    )
    assert "m.npz: is not an intact vidseg model" in line


def test_a_truncated_model(clip, tmp_path, harmless_refusal):
    (tmp_path / "m.npz").write_bytes(clip.model.read_bytes()[:3000])
    assert "m.npz" in harmless_refusal(
        "segment-vgs", clip.frames, "--model", tmp_path / "m.npz", "-o", tmp_path / "out"
    )


def test_faulty_training_labels(clip, tmp_path, harmless_refusal):
    def train(masks, table=clip.classes):
        return harmless_refusal(
            "train-pbt", clip.frames, masks, "--classes", table, "-o", tmp_path / "m.npz"
        )

    assert "not in the class table 'binary'" in train(clip.few, "binary")
    assert "nor a built-in" in train(clip.few, "camvid12")
    assert "000000.png: is 160x50, but its frame is 160x120" in train(
        save_pictures(tmp_path / "a", [clip.masks[0][:50]])
    )
    assert "x.png: has no partner" in train(save_pictures(tmp_path / "b", {"x": clip.masks[0]}))
    assert "--classes binary" in train(save_pictures(tmp_path / "c", [(clip.masks[0] > 3) * 255]))


def test_an_output_is_replaced_only_while_untouched(clip, tmp_path, harmless_refusal):
    out = tmp_path / "out"
    out.mkdir()
    command = ["segment-vgs", clip.frames, "--model", clip.model, "-o", out]
    vidseg(*command)
    (out / ".DS_Store").write_text("")
    vidseg(*command)
    (out / "notes.txt").write_text("mine")
    assert "notes.txt" in harmless_refusal(*command)
    (out / "notes.txt").unlink()
    save_pictures(out, clip.masks[:1])
    assert "000000.png, which was edited" in harmless_refusal(*command)
    vidseg(*command, "--overwrite")
    vidseg(*command)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_peoples_own_files_are_never_outputs(clip, tmp_path, harmless_refusal):
    frames = shutil.copytree(clip.frames, tmp_path / "work" / "frames")
    (tmp_path / "mine.mkv").write_text("mine")
    (tmp_path / "link").symlink_to(frames)
    segment = ["segment-vgs", frames, "--model", clip.model, "-o"]
    assert "mine.mkv: exists" in harmless_refusal(*segment, tmp_path / "mine.mkv")
    assert ".mp4 cannot hold" in harmless_refusal(*segment, tmp_path / "out.mp4", status=2)
    for out in (frames, frames.parent, tmp_path / "link"):
        assert "contains the input" in harmless_refusal(*segment, out, "--overwrite", status=2)
    assert "not even --overwrite" in harmless_refusal("demo", frames.parent, "--overwrite")
    train = ["train-pbt", frames, clip.few, "--classes", clip.classes, *QUICK_TRAINING]
    assert "not a vidseg model" in harmless_refusal(*train, "-o", tmp_path / "mine.mkv")


def test_two_runs_cannot_write_one_output(clip, tmp_path):
    with publishing(tmp_path / "out", [], False) as staged:
        assert "another vidseg" in refusal(
            "segment-vgs", clip.frames, "--model", clip.model, "-o", tmp_path / "out"
        )
        staged.write_text("first")
    assert (tmp_path / "out").read_text() == "first"


def test_a_file_that_appears_during_the_run_is_kept(tmp_path):
    def race():
        with publishing(tmp_path / "out", [], False) as staged:
            staged.write_text("ours")
            (tmp_path / "out").write_text("theirs")

    with pytest.raises(InputError, match="exists"):
        race()
    assert (tmp_path / "out").read_text() == "theirs"
