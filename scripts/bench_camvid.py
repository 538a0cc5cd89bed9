"""Quality of segment-vgs on CamVid, with our classifier and with a network's scores."""

from pathlib import Path

import numpy as np

from scripts import peers
from scripts.footage import frames_of, save_pictures, shipped_logits
from scripts.measuring import CONFIGS, Places, evaluate, needs, run, settings, show
from vidseg_cli.media.frames import open_frames

PAPER = ["-c", CONFIGS / "paper-vgs.yaml"]
SOLVERS = ("argmax", "mrf", "vgs")
SPLITS = ("test", "val")
HEADINGS = ["test global", "test class average", "test mIoU", "val mIoU", "val flicker"]


def train(places: Places, name: str, *options):
    data, model = (places.camvid / "train", places.camvid / "trainannot"), places.work / name
    return model, run("train-pbt", *data, "--classes", "camvid11", "-o", model, *options)


def score(places: Places, split: str, labels: Path) -> dict:
    """Only `val` is dense enough for flicker."""
    frames = ["--frames", places.camvid / split] if split == "val" else []
    return evaluate(labels, places.camvid / f"{split}annot", "--classes", "camvid11", *frames)


def segment(places: Places, split: str, *options) -> dict:
    run("segment-vgs", places.camvid / split, "-o", places.work / "labels", *options)
    return score(places, split, places.work / "labels")


def clean_with_dense_crf(places: Places, split: str, logits) -> dict:
    frames = places.camvid / split
    pairs = zip(frames_of(frames), logits, strict=True)
    labels = (peers.dense_crf(*pair, (10, 8, 3))[0] for pair in pairs)
    return score(
        places, split, save_pictures(places.work / "dense", labels, open_frames(frames).stems)
    )


def network_options(places: Places, split: str) -> list:
    return ["--scores", places.network / split, "--classes", "camvid11"]


def show_runs(title: str, runs: dict[str, list[dict]]) -> None:
    rows = [
        [name, test["global"], test["class_average"], test["miou"], val["miou"], val["flicker"]]
        for name, (test, val) in runs.items()
    ]
    show(title, ["", *HEADINGS], rows)


@needs("camvid")
def training(places: Places) -> None:
    show("Training on CamVid", ["seconds", "MB"], [train(places, "default.npz")[1]], 0)


@needs("camvid")
def own_classifier(places: Places) -> None:
    models = {"default": ["camvid11"], "paper": [train(places, "paper.npz", *PAPER)[0], *PAPER]}
    runs = {
        f"{name}, {solver}": [
            segment(places, split, "--solver", solver, "--model", *model) for split in SPLITS
        ]
        for name, model in models.items()
        for solver in SOLVERS
    }
    runs["default, DenseCRF (10, 8, 3)"] = [
        clean_with_dense_crf(places, split, shipped_logits(frames_of(places.camvid / split)))
        for split in SPLITS
    ]
    show_runs("CamVid with the boosting tree", runs)
    rows = [
        [f"{name}, {sequence}", part["global"], part["class_average"], part["miou"]]
        for name in ("default, vgs", "paper, vgs")
        for sequence, part in runs[name][0]["sequences"].items()
    ]
    show("By sequence", ["", *HEADINGS[:3]], rows)


@needs("camvid", "network")
def network(places: Places) -> None:
    runs = {
        solver: [
            segment(places, split, "--solver", solver, *network_options(places, split))
            for split in SPLITS
        ]
        for solver in SOLVERS
    }
    runs["DenseCRF (10, 8, 3)"] = [
        clean_with_dense_crf(
            places,
            split,
            (np.load(file).astype("f4") for file in sorted((places.network / split).iterdir())),
        )
        for split in SPLITS
    ]
    show_runs("CamVid with a network's scores", runs)
    before, after = (runs[solver][0]["classes"] for solver in ("argmax", "vgs"))
    gains = [after[name]["iou"] - before[name]["iou"] for name in before]
    show("IoU on test, vgs less argmax", list(before), [gains], 1)


@needs("camvid", "network")
def ablation(places: Places) -> None:
    fused = {"potts_weight": 0, "temporal_weight": 0}
    cases = {
        "default": {},
        "no temporal links": {"temporal_weight": 0},
        "links as stiff for small classes": {"small_class_ease": 0},
        "no Potts term": {"potts_weight": 0},
        "no score fusion": {"memory": 0, "foresight": 0},
        "no edge-aware smoothing": {"smoothing": 0},
        "causal (look-ahead 0)": {"look_ahead": 0},
        "argmax of the fused scores": fused,
        "the same, memory 0.65": fused | {"memory": 0.65},
        "the same, memory 0.8": fused | {"memory": 0.8},
    }
    rows = []
    for name, changes in cases.items():
        found = segment(places, "val", *network_options(places, "val"), *settings("vgs", **changes))
        rows.append([name, found["miou"], found["flicker"]])
    show("What each part adds, on val", ["", "mIoU", "flicker"], rows)
