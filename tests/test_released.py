"""What users stored with a release opens whole. Each folder of `released` is a format version."""

import shutil

import pytest
from helpers import ROOT, figures, vidseg

pytestmark = pytest.mark.parametrize(
    "stored", sorted((ROOT / "tests/released").iterdir()), ids=lambda folder: folder.name
)


def test_a_model_and_a_config_give_the_labels_that_they_gave(stored, tmp_path):
    options = ["--model", stored / "model.npz", "-c", stored / "config.yaml", "--solver=argmax"]
    vidseg("segment-vgs", stored / "frames", "-o", tmp_path / "labels", *options)
    assert figures(tmp_path / "labels", stored / "labels")["global"] > 99


def test_label_outputs_are_read_by_their_manifests(stored):
    found = figures(stored / "labels.mkv", stored / "labels")
    assert (found["scored_frames"], found["miou"]) == (2, 100)
    assert figures(stored / "tubes.mkv")["tubes"] == 20


def test_an_untouched_output_is_still_known_as_ours(stored, tmp_path):
    out = shutil.copytree(stored / "labels", tmp_path / "out")
    vidseg("segment-crf", stored / "frames", "-o", out)
    assert (out / "tubes.csv").exists()
