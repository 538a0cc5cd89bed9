"""Quality and speed of segment-vgs beside DenseCRF and α-expansion: bench_vgs CAMVID WORK"""

import sys
from itertools import islice
from pathlib import Path

import numpy as np

from scripts import peers
from scripts.measuring import CONFIGS, evaluate, forward_and_back, linked_folder, run, show, timed
from vidseg_cli.media.frames import open_frames
from vidseg_cli.media.models import read_model
from vidseg_cli.media.stills import encode_png
from vidseg_cli.pbt.storage import from_arrays
from vidseg_cli.vgs.cells import resample_scores
from vidseg_cli.vgs.energy import cheapest_labels
from vidseg_cli.vgs.preparation import Observation
from vidseg_cli.vgs.settings import VgsSettings
from vidseg_cli.vgs.solver import GraphShifts
from vidseg_cli.vgs.stream import solve_video
from vidseg_cli.workers import Workers

PAPER = ["-c", CONFIGS / "paper-vgs.yaml"]
CLASSES = 11
TIMED_FRAMES = 600


def observations(frames: Path, model: Path):
    classifier = from_arrays(read_model(model)[1], CLASSES)
    for entry in open_frames(frames):
        frame = entry.load()
        yield Observation(frame, np.log(classifier.probabilities(frame) + 1e-9))


def full_size(observation):
    return resample_scores(observation.scores, observation.frame.shape[:2], sharp=False)


def training(camvid: Path, work: Path) -> None:
    command = ["train-pbt", camvid / "train", camvid / "trainannot", "--classes", "camvid11", "-o"]
    rows = [
        ["default", *run(*command, work / "default.npz")],
        ["paper", *run(*command, work / "paper.npz", *PAPER)],
    ]
    show("Training", ["settings", "seconds", "MB"], rows, 0)


def quality(camvid: Path, work: Path) -> None:
    def score(split: str, labels: Path) -> list:
        flicker = ["--frames", camvid / split] if split == "val" else []
        found = evaluate(labels, camvid / f"{split}annot", "--classes", "camvid11", *flicker)
        return [
            found[key]
            for key in ("global", "class_average", "miou", "flicker")[: 3 + len(flicker) // 2]
        ]

    rows = []
    for name, options in (("default", []), ("paper", PAPER)):
        for solver in ("argmax", "mrf", "vgs"):
            rows.append([f"{name}, {solver}"])
            for split in ("test", "val"):
                model, labels = work / f"{name}.npz", work / "labels"
                run(
                    "segment-vgs",
                    camvid / split,
                    "--model",
                    model,
                    "--solver",
                    solver,
                    "-o",
                    labels,
                    *options,
                )
                rows[-1] += score(split, labels)
    rows.append(["default, DenseCRF (10, 8, 3)"])
    for split in ("test", "val"):
        (labels := work / f"dense-crf-{split}").mkdir(exist_ok=True)
        for stem, each in zip(
            open_frames(camvid / split).stems,
            observations(camvid / split, work / "default.npz"),
            strict=True,
        ):
            (labels / f"{stem}.png").write_bytes(
                encode_png(peers.dense_crf(each.frame, full_size(each), (10, 8, 3))[0])
            )
        rows[-1] += score(split, labels)
    headers = [
        f"{split} {figure}"
        for split in ("test", "val")
        for figure in ("global", "class avg", "mIoU")
    ]
    show("Quality on CamVid", ["", *headers, "val flicker"], rows)


def speed(camvid: Path, work: Path) -> None:
    some = islice(observations(camvid / "val", work / "default.npz"), 0, None, 5)
    yardstick = np.mean([peers.dense_crf(each.frame, full_size(each))[1] for each in some])
    rows = [["DenseCRF (80, 13, 10), clean-up alone", 1000 * yardstick, 1.0, None]]
    frames = linked_folder(work / "long", forward_and_back(camvid / "val", TIMED_FRAMES))
    seconds, megabytes = run(
        "segment-vgs", frames, "--model", work / "default.npz", "-o", work / "labels"
    )
    rows.append(
        [
            "segment-vgs --model",
            1000 * seconds / TIMED_FRAMES,
            yardstick * TIMED_FRAMES / seconds,
            megabytes,
        ]
    )
    show(f"Speed on {TIMED_FRAMES} frames", ["", "ms a frame", "times DenseCRF", "MB"], rows, 1)


def optimiser(camvid: Path, work: Path) -> None:
    plain = {"solver": "mrf", "potts_weight": 2, "smoothing": 0, "probability_floor": 1e-5}
    cases = {
        "default weights": VgsSettings(),
        "Potts weight 2": VgsSettings(potts_weight=2),
        "Potts weight 2, plain, on the raw scores": VgsSettings(**plain, edge_floor=1),
    }
    seen, rows = list(observations(camvid / "val", work / "default.npz")), []
    for name, settings in cases.items():
        totals, solver = np.zeros(4), None
        for solution in islice(solve_video(seen, settings, Workers()), 5, None, 10):
            energy = solution.energy
            solver = solver or GraphShifts(energy.costs.shape, settings)
            start = energy.of(cheapest_labels(energy.costs)[0])
            results = timed(solver.minimise, energy), peers.alpha_expansion(energy, CLASSES)
            totals += [
                figure
                for labels, seconds in results
                for figure in (start - energy.of(labels), seconds)
            ]
        gain, seconds, peer_gain, peer_seconds = totals
        rows.append([name, 100 * gain / peer_gain, peer_seconds / seconds])
    show("Graph-shifts beside α-expansion", ["energy", "% of its gain", "times as fast"], rows, 1)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (training, quality, speed, optimiser)}
    for chosen in sys.argv[3:] or parts:
        parts[chosen](Path(sys.argv[1]), Path(sys.argv[2]))
