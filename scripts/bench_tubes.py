"""Quality of segment-crf on the xiph clips and on a Weizmann clip."""

from pathlib import Path

import numpy as np

from scripts import peers
from scripts.footage import frames_of, save_pictures
from scripts.measuring import CONFIGS, Places, evaluate, needs, run, settings, show
from vidseg_cli.crf.settings import CrfSettings
from vidseg_cli.report.tables import HEADINGS

FIGURES = (
    "tubes",
    "leakage",
    "accuracy",
    "boundary_recall",
    "boundary_share",
    "undersegmentation",
    "duration",
    "explained_variation",
)
PAPER = ["-c", CONFIGS / "paper-crf.yaml"]
CASES = {
    "default, 500": ["--tubes=500"],
    "default, 200": ["--tubes=200"],
    "default, 900": ["--tubes=900"],
    "no spatial cliques": ["--tubes=500", *settings("crf", spatial_cliques=False)],
    "pairwise only": ["--tubes=500", *settings("crf", clique_weight=0)],
    "leaves merged, no CRF": ["--tubes=500", *settings("crf", moves="none")],
    "paper preset": ["--tubes=500", *PAPER],
    "stream, no --tubes": [],
}


def score(clip: Path, tubes: Path) -> list[float]:
    options = ["--frames", clip / "frames", "--kind=tubes", "--pair=order", "--resize"]
    found = evaluate(tubes, clip / "truth", *options)
    return [found[key] for key in FIGURES]


def endings(tubes: Path) -> np.ndarray:
    """The share of tubes that end after the last frame of a chunk, and after any other."""
    first, last = np.loadtxt(tubes / "tubes.csv", int, delimiter=",", skiprows=1, usecols=(1, 2)).T
    frames = np.arange(last.max())
    shares = np.array([np.sum(last == at) / np.sum((first <= at) & (at <= last)) for at in frames])
    at_seam = (frames + 1) % CrfSettings().chunk == 0
    return 100 * np.array([shares[at_seam].mean(), shares[~at_seam].mean()])


@needs("xiph")
def quality(places: Places) -> None:
    clips, tubes = sorted(places.xiph.iterdir()), places.work / "tubes"
    found, seams = {name: [] for name in (*CASES, "3D SLIC")}, {name: [] for name in CASES}
    for clip in clips:
        for name, options in CASES.items():
            run("segment-crf", clip / "frames", "-o", tubes, *options)
            found[name].append(score(clip, tubes))
            seams[name].append(endings(tubes))
        slic, _ = peers.slic_3d(np.array([*frames_of(clip / "frames")]))
        found["3D SLIC"].append(score(clip, save_pictures(places.work / "slic", np.uint16(slic))))
    headings = ["", *(HEADINGS[key] for key in FIGURES)]
    means = [[name, *np.mean(each, axis=0)] for name, each in found.items()]
    show("Tubes, mean over the clips", headings, means, 3)
    by_clip = zip(clips, found["default, 500"], strict=True)
    show("Each clip at 500 tubes", headings, [[clip.name, *each] for clip, each in by_clip], 3)
    rows = [
        [name, *np.mean(seams[name], axis=0)] for name in ("default, 500", "stream, no --tubes")
    ]
    show("% of tubes that end after a frame", ["", "at a chunk's end", "elsewhere"], rows)


@needs("weizmann")
def weizmann(places: Places) -> None:
    figures = [
        "tubes",
        *(key for key in HEADINGS if key.endswith(("ground_precision", "ground_recall"))),
        "entropy",
    ]
    tubes, rows = places.work / "tubes", []
    for video in sorted(places.weizmann.glob("*.avi")):
        truth = video.with_name(f"{video.stem}_masks"), "--classes=binary", "--pair=order"
        for name, options in (("default", []), ("paper preset", PAPER)):
            for count in (50, 200):
                run("segment-crf", video, "--tubes", count, "-o", tubes, *options)
                found = evaluate(tubes, *truth, "--frames", video)
                rows.append([f"{video.stem}, {name}", *(found[key] for key in figures)])
    show("Weizmann", ["", *(HEADINGS[key] for key in figures)], rows)
