import csv
import json

import numpy as np
import pytest
from helpers import figures, refusal, save_pictures, texture, vidseg
from PIL import Image

TRUTH = [[0, 0, 0, 0], [1, 1, 255, 255]]
GUESS = [[0, 0, 0, 1], [1, 255, 0, 2]]


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.yaml").write_text("classes: [a, '=b()', c, d]")
    return ["--classes", tmp_path / "t.yaml"]


def test_a_hand_worked_case(tmp_path, table):
    found = figures(
        save_pictures(tmp_path / "p", [GUESS]), save_pictures(tmp_path / "t", [TRUTH]), *table
    )
    assert found["confusion"][:2] == [[3, 1, 0, 0, 0], [0, 1, 0, 0, 1]]
    assert found["global"] == pytest.approx(100 * 4 / 6)
    assert found["class_average"] == pytest.approx(100 * (3 / 4 + 1 / 2) / 2)
    assert found["miou"] == pytest.approx(100 * (3 / 4 + 1 / 3) / 2)
    assert found["classes"]["c"] == {"accuracy": None, "iou": None, "pixels": 0}
    assert found["flicker"] is None


def test_one_matrix_over_all_frames_and_one_for_each_sequence(tmp_path, table):
    guesses = {"dusk_1": [[0, 0, 0, 0]], "dusk_2": [[3, 3, 3, 3]], "day_1": [[0, 1, 1, 2]]}
    truth = {"dusk_1_L": [[0, 0, 0, 0]], "day_1_L": [[1, 1, 1, 1]]}
    found = figures(
        save_pictures(tmp_path / "p", guesses), save_pictures(tmp_path / "t", truth), *table
    )
    assert (found["frames"], found["scored_frames"]) == (3, 2)
    assert found["miou"] == pytest.approx(100 * (4 / 5 + 2 / 4 + 0) / 3)
    assert {name: each["global"] for name, each in found["sequences"].items()} == {
        "day": 50,
        "dusk": 100,
    }


def test_flicker_follows_motion_and_stops_at_sequences(tmp_path, table):
    scene = texture(0, 80, 140)
    stripes = np.tile(np.arange(140) // 10 % 2, (80, 1))
    stems = ["a_0", "a_1", "a_2", "b_0"]
    frames = save_pictures(
        tmp_path / "f", {stem: scene[:, 3 * n : 3 * n + 120] for n, stem in enumerate(stems)}
    )
    moving = {stem: stripes[:, 3 * n : 3 * n + 120] for n, stem in enumerate(stems)} | {
        "b_0": np.full((80, 120), 3)
    }
    frozen = dict.fromkeys(stems, stripes[:, :120])
    assert figures(save_pictures(tmp_path / "m", moving), "--frames", frames, *table)["flicker"] < 1
    assert figures(save_pictures(tmp_path / "z", frozen), "--frames", frames, *table)[
        "flicker"
    ] == pytest.approx(30, abs=2)


def test_other_naming_schemes_pair_only_when_told_how(tmp_path, table):
    masks = [np.full((2, 2), n) for n in range(3)]
    guesses = save_pictures(tmp_path / "p", masks)
    truth = save_pictures(
        tmp_path / "t", {f"gt{n + 1}": np.tile(mask, (2, 2)) for n, mask in enumerate(masks)}
    )
    assert "gt1.png: has no partner" in refusal("evaluate", guesses, truth, *table)
    assert "gt3.png: has no partner" in refusal("evaluate", guesses, truth, *table, "--pair=number")
    assert "gt1.png: is 4x4" in refusal("evaluate", guesses, truth, *table, "--pair=order")
    for how in (["--pair=order"], ["--pair=number", "--pair-offset=1"]):
        assert figures(guesses, truth, *table, *how, "--resize")["global"] == 100


def test_the_report_folder(tmp_path, table):
    arguments = [
        save_pictures(tmp_path / "p", [GUESS]),
        save_pictures(tmp_path / "t", [TRUTH]),
        *table,
    ]
    report = tmp_path / "report"
    for _ in range(2):
        assert "66.67" in vidseg("evaluate", *arguments, "-o", report).stdout
    assert json.loads((report / "report.json").read_text()) == figures(*arguments)
    rows = list(csv.reader((report / "confusion.csv").read_text("utf-8-sig").splitlines()))
    assert rows[2] == ["'=b()", "0", "1", "0", "0", "1"]
    assert Image.open(report / "confusion.png").width > 300


def test_missing_options_are_usage_errors(tmp_path):
    masks = save_pictures(tmp_path / "p", [GUESS])
    assert "--classes" in refusal("evaluate", masks, masks, status=2)
