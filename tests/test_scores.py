"""--scores, --save-scores, --onnx, --keyframes and tune."""

import numpy as np
import pytest
import yaml
from helpers import ROOT, figures, read_pictures, refusal, save_pictures, save_scores, vidseg
from PIL import Image
from scipy.signal import correlate
from scipy.special import softmax

NETWORKS = ROOT / "tests" / "networks"


@pytest.fixture
def segment(clip, tmp_path):
    def run(*options, name="out"):
        vidseg("segment-vgs", clip.frames, "-o", tmp_path / name, *options)
        return np.array(read_pictures(tmp_path / name))

    return run


@pytest.fixture
def refuse(clip, tmp_path):
    def run(*options, status=1):
        line = refusal("segment-vgs", clip.frames, "-o", tmp_path / "no", *options, status=status)
        assert not (tmp_path / "no").exists()
        return line

    return run


@pytest.mark.parametrize("stacked", [False, True])
@pytest.mark.parametrize(
    "convert",
    [
        lambda logits: logits.astype(np.float16),
        lambda logits: np.asfortranarray(logits, ">f8"),
        lambda logits: logits.transpose(0, 2, 3, 1),
        lambda logits: softmax(logits, axis=1),
        lambda logits: softmax(logits, axis=1).transpose(0, 2, 3, 1).astype(np.float16),
        lambda logits: np.log(softmax(logits, axis=1)),
        lambda logits: logits + 100,
    ],
)
def test_every_form_of_scores_gives_the_same_labels(clip, segment, tmp_path, convert, stacked):
    path = tmp_path / "stack.npy" if stacked else save_scores(tmp_path / "s", convert(clip.logits))
    np.save(tmp_path / "stack.npy", convert(clip.logits))
    plain = segment("--scores", clip.scores)
    assert np.mean(segment("--scores", path) == plain) > 0.995
    assert np.mean(plain == clip.masks) > 0.9


def test_one_plane_is_the_foreground(clip, segment, tmp_path):
    road = np.array(clip.masks) == 5
    for name, scores in (("logits", 6.0 * road - 3), ("shares", 0.8 * road + 0.1)):
        labels = segment("--scores", save_scores(tmp_path / name, scores), "--classes=binary")
        assert np.mean(labels == road) > 0.99


def test_doubt_names_the_option_that_settles_it(segment, refuse, tmp_path):
    random = np.random.default_rng(0)
    cubes = save_scores(tmp_path / "cubes", random.normal(size=(12, 8, 8, 8)))
    assert "--scores-layout" in refuse("--scores", cubes)
    assert segment("--scores", cubes, "--scores-layout=class-last").max() < 8
    shares = save_scores(tmp_path / "shares", random.random((12, 3, 30, 40)))
    assert "--scores-kind" in refuse("--scores", shares)
    assert segment("--scores", shares, "--scores-kind=probabilities").max() < 3


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path, scores: np.save(path, np.where(scores > 5, np.nan, scores)), "NaN"),
        (lambda path, scores: np.save(path, np.where(scores > 5, np.inf, scores)), "infinite"),
        (lambda path, scores: path.unlink(), "has no scores for"),
        (lambda path, scores: np.save(path, scores[:5]), "5 classes, not 8"),
        (lambda path, scores: np.save(path, scores.argmax(axis=0)), "scores are floats"),
        (lambda path, scores: np.save(path, np.array([{}], object)), "not an intact"),
        (lambda path, scores: path.write_bytes(path.read_bytes()[:999]), "not an intact"),
    ],
)
def test_bad_scores(clip, refuse, tmp_path, damage, cause):
    folder = save_scores(tmp_path / "scores", clip.logits)
    damage(folder / "000007.npy", clip.logits[7])
    line = refuse("--scores", folder)
    assert cause in line
    assert "000007" in line


def test_scores_must_fit_the_video_and_the_table(clip, refuse, tmp_path):
    assert "11 classes" in refuse("--scores", clip.scores, "--classes=camvid11")
    for stack in (clip.logits[:-1], np.concatenate([clip.logits, clip.logits[:1]])):
        np.save(tmp_path / "stack.npy", stack)
        assert "stack.npy" in refuse("--scores", tmp_path / "stack.npy")
    assert "exactly one" in refuse("--scores", clip.scores, "--model", clip.model, status=2)


def test_saved_scores_repeat_the_run(clip, segment, tmp_path):
    first = segment("--model", clip.model, "--save-scores", tmp_path / "saved", name="first")
    np.testing.assert_array_equal(segment("--scores", tmp_path / "saved"), first)
    assert figures(tmp_path / "out", clip.truth)["table"] == "classes"


def test_a_network_sees_what_the_config_says(clip, segment, tmp_path):
    """The saved scores equal the same convolutions done by SciPy."""
    options = "--set=network.mean=[0.1, 0.2, 0.3]", "--set=network.channels=bgr"
    segment("--onnx", NETWORKS / "dynamic.onnx", *options, "--save-scores", tmp_path / "saved")
    weights = np.load(NETWORKS / "weights.npz")
    planes = (
        (clip.pictures[3][..., ::-1] / 255 - [0.1, 0.2, 0.3]) / [0.229, 0.224, 0.225]
    ).transpose(2, 0, 1)
    for layer, stride in (("0", 2), ("2", 2), ("4", 1)):
        padded = np.pad(planes if layer == "0" else planes.clip(0), ((0, 0), (1, 1), (1, 1)))
        filters = zip(weights[f"{layer}.weight"], weights[f"{layer}.bias"], strict=True)
        planes = np.array(
            [
                correlate(padded, taps, "valid")[0, ::stride, ::stride] + bias
                for taps, bias in filters
            ]
        )
    np.testing.assert_allclose(np.load(tmp_path / "saved" / "000003.npy"), planes, atol=1e-3)


@pytest.mark.parametrize(
    ("network", "options"),
    [
        ("dynamic", []),
        ("dynamic", ["--set=network.width=176", "--set=network.height=128"]),
        ("fixed", []),
    ],
)
def test_networks_label_the_clip(clip, segment, network, options):
    labels = segment("--onnx", NETWORKS / f"{network}.onnx", "--classes", clip.classes, *options)
    assert np.mean(labels == clip.masks) > 0.85


def test_bad_networks(clip, refuse):
    assert "cannot be loaded" in refuse("--onnx", clip.model)
    assert "network.width" in refuse(
        "--onnx", NETWORKS / "fixed.onnx", "--set=network.width=99", status=2
    )
    assert "11 classes" in refuse("--onnx", NETWORKS / "fixed.onnx", "--classes=camvid11")


@pytest.mark.parametrize("options", [[], ["--max-side=60"]])
def test_keyframes_are_kept_and_pull_both_ways(clip, segment, tmp_path, options):
    key = np.where(clip.masks[6] == 0, 3, clip.masks[6])  # The scores say sky.
    key[100:] = 255
    keys, weak = (
        save_pictures(tmp_path / "keys", {"000006": key}),
        save_scores(tmp_path / "weak", clip.logits / 2),
    )
    labels = segment("--scores", weak, "--classes", clip.classes, "--keyframes", keys, *options)
    np.testing.assert_array_equal(labels[6, :100], key[:100])
    assert np.mean(labels[6, 100:] == clip.masks[6][100:]) > 0.8
    for frame in (3, 9):
        assert np.mean(labels[frame][clip.masks[frame] == 0] == 3) > 0.8


def test_a_keyframe_without_a_frame_is_an_error(clip, refuse, tmp_path):
    keys = save_pictures(tmp_path / "keys", {"000099": Image.fromarray(clip.masks[0])})
    assert "000099" in refuse("--model", clip.model, "--keyframes", keys)


def test_tune_mends_bad_weights(clip, segment, tmp_path):
    scores, config = ["--scores", clip.scores, "--classes", clip.classes], tmp_path / "tuned.yaml"
    bad = [
        "--set=vgs.smoothing=0",
        "--set=vgs.potts_weight=0",
        "--set=vgs.memory=0",
        "--set=vgs.seed=4",
    ]
    command = ["tune", clip.frames, clip.few, *scores, *bad, "-o", config]
    table = vidseg(*command).stdout
    assert all(word in table for word in ("before", "after", "pedestrian"))
    assert yaml.safe_load(config.read_text())["vgs"]["seed"] == 4
    segment(*scores, *bad, name="before")
    segment(*scores, "-c", config, name="after")
    before, after = (figures(tmp_path / name, clip.truth)["miou"] for name in ("before", "after"))
    assert after > before + 2
    config.write_text(config.read_text().replace("seed: 4", "seed: 5"))
    assert "--overwrite" in refusal(*command)


def test_classes_that_were_only_numbered_can_be_named_later(clip, tmp_path):
    labels, saved, named = tmp_path / "labels", tmp_path / "saved", tmp_path / "named"
    vidseg(
        "segment-vgs", clip.frames, "--scores", clip.scores, "-o", labels, "--save-scores", saved
    )
    vidseg("segment-vgs", clip.frames, "--scores", saved, "--classes", clip.classes, "-o", named)
    found = figures(labels, clip.truth, "--classes", clip.classes)
    assert found["classes"] == figures(named, clip.truth)["classes"]
    assert "sky" in found["classes"]
