"""train-pbt and segment-vgs from the command line."""

import json
import subprocess
import sys
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from helpers import (
    QUICK_TRAINING,
    ROOT,
    figures,
    read_pictures,
    refusal,
    save_pictures,
    save_video,
    vidseg,
)
from PIL import Image


@pytest.fixture
def segment(clip, tmp_path):
    def run(name, *options, frames=clip.frames):
        result = vidseg(
            "segment-vgs", frames, "--model", clip.model, "-o", tmp_path / name, *options
        )
        assert result.output == ""
        return tmp_path / name

    return run


def test_three_labelled_frames_label_the_clip(clip, segment):
    vgs, argmax = (
        figures(segment(name, "--solver", name), clip.truth, "--frames", clip.frames)
        for name in ("vgs", "argmax")
    )
    assert vgs["miou"] > argmax["miou"] > 70
    assert vgs["flicker"] < argmax["flicker"]


def test_masks_are_palette_pngs_with_a_manifest(clip, segment):
    out = segment("out")
    manifest = json.loads((out / "vidseg.json").read_text())
    assert manifest["stems"] == [path.stem for path in sorted(clip.frames.iterdir())]
    assert set(manifest["checksums"]) == {path.name for path in clip.frames.iterdir()}
    assert set(manifest["inputs"]) == {"frames", "model"}
    assert Image.open(out / "000003.png").mode == "P"


def test_threads_do_not_change_the_labels(segment):
    np.testing.assert_array_equal(
        *(read_pictures(segment(f"t{n}", "--threads", n)) for n in (1, 2))
    )


@pytest.mark.parametrize("name", ["out", "out.mkv"])
@pytest.mark.parametrize("style", ["palette", "grey", "rgb", "ids"])
def test_every_output_form_round_trips_exactly(clip, segment, tmp_path, name, style):
    names = clip.classes.read_text().partition("[")[2].strip("]").split(", ")
    table = tmp_path / "ids.yaml"
    table.write_text(
        json.dumps(
            {"classes": [{"name": each, "value": 700 - 100 * n} for n, each in enumerate(names)]}
        )
    )
    assert (
        figures(segment(name, "--style", style, "--classes", table), segment("plain"))["global"]
        == 100
    )


def test_a_label_video_is_ffv1_with_the_inputs_times_and_aspect(clip, segment, tmp_path):
    times = [200, 240, 900, 910, 2000]
    video = save_video(
        tmp_path / "vidéo 1.mkv", clip.pictures[:5], times=times, sample_aspect_ratio=Fraction(2)
    )
    with av.open(segment("out.mkv", frames=video)) as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.sample_aspect_ratio) == ("ffv1", 2)
        frames = list(container.decode(stream))
    assert [round(1000 * frame.time) for frame in frames] == times
    np.testing.assert_array_equal(
        [frame.to_ndarray() for frame in frames], read_pictures(segment("out", frames=video))
    )


def test_training_from_a_video_and_labelling_at_another_size(clip, tmp_path):
    video, model, out = (
        save_video(tmp_path / "a.mp4", clip.pictures),
        tmp_path / "m.npz",
        tmp_path / "out",
    )
    vidseg("train-pbt", video, clip.few, "--classes", clip.classes, "-o", model, *QUICK_TRAINING)
    large = save_pictures(
        tmp_path / "large", [cv2.resize(each, (403, 301)) for each in clip.pictures]
    )
    vidseg("segment-vgs", large, "--model", model, "-o", out)
    assert read_pictures(out)[0].shape == (301, 403)
    assert figures(out, clip.truth, "--resize")["global"] > 90


def test_the_motion_field_is_exported(segment, tmp_path):
    segment("out", "--motion", tmp_path / "motion")
    field = np.load(tmp_path / "motion" / "000004.npy")
    assert field.shape == (120, 160, 2)
    assert np.median(field[50:70], axis=(0, 1)).tolist() == [1, 0]


def test_the_paper_preset_trains_and_labels(clip, tmp_path):
    preset, model, out = (
        ["-c", ROOT / "configs" / "paper-vgs.yaml"],
        tmp_path / "m.npz",
        tmp_path / "out",
    )
    vidseg("train-pbt", clip.frames, clip.few, "--classes", clip.classes, "-o", model, *preset)
    vidseg("segment-vgs", clip.frames, "--model", model, "-o", out, *preset)
    assert figures(out, clip.truth)["global"] > 85


def test_a_flag_beats_set_which_beats_the_file(segment, tmp_path):
    config = tmp_path / "c.yaml"
    config.write_bytes(
        b"\xef\xbb\xbfvgs:\r\n  solver: vgs\r\n  rounds: 5\r\n  link_falloff: 1e-3\r\n"
    )
    out = segment(
        "out", "--solver=argmax", "--set=vgs.solver=mrf", "--set", "vgs.rounds=2", "-c", config
    )
    settings = json.loads((out / "vidseg.json").read_text())["settings"]["vgs"]
    assert [settings[key] for key in ("solver", "rounds", "link_falloff")] == ["argmax", 2, 0.001]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (
            "vgs:\n  pots_weight: 1",
            "unknown setting 'vgs.pots_weight'; did you mean 'vgs.potts_weight'?",
        ),
        ("potts_weight: 1", "did you mean 'vgs.potts_weight'?"),
        ("vgs:\n  rounds: 1\n  rounds: 2", "line 3: 'rounds' is given twice"),
        (
            "vgs:\n  potts_weight: -1",
            "vgs.potts_weight: Input should be greater than or equal to 0",
        ),
        ("vgs:\n  memory: 0,5", "vgs.memory: Input should be a valid number"),
        ("vgs:\n\trounds: 1", "line 2"),
    ],
)
def test_faulty_settings(clip, tmp_path, config, cause):
    (tmp_path / "c.yaml").write_text(config)
    line = refusal(
        "segment-vgs",
        clip.frames,
        "--model",
        clip.model,
        "-o",
        tmp_path / "o",
        "-c",
        tmp_path / "c.yaml",
        status=2,
    )
    assert "c.yaml" in line
    assert cause in line


def test_the_demo_ranks_the_solvers(tmp_path):
    lines = vidseg("demo", tmp_path / "demo", *QUICK_TRAINING).stdout.splitlines()
    rows = {words[0]: words for line in lines if (words := line.split())}
    miou = [float(rows[solver][-2]) for solver in ("argmax", "mrf", "vgs")]
    assert 70 < miou[0] < miou[1] < miou[2]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "vidseg_cli", "segment-vgs", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Examples:" in result.stdout
    assert not {"numpy", "numba", "cv2", "av", "pydantic"} & set(result.stderr.split())


def test_spare_masks_are_allowed_only_if_no_frame_lacks_one(clip, tmp_path):
    frames = save_pictures(tmp_path / "frames", clip.pictures[:3])
    options = ["--classes", clip.classes, "-o", tmp_path / "model.npz", *QUICK_TRAINING]
    assert "9 masks have no frame" in vidseg("train-pbt", frames, clip.truth, *options).stderr
    slipped = save_pictures(tmp_path / "slipped", {f"{n + 1:06d}": clip.masks[n] for n in range(3)})
    assert "000003.png: has no partner" in refusal("train-pbt", frames, slipped, *options)
