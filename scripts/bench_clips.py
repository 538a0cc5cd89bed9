"""Labelling each xiph clip from its first, middle and last frames."""

from pathlib import Path

import numpy as np
import yaml

from scripts import peers
from scripts.footage import frames_of, save_pictures
from scripts.measuring import Places, evaluate, needs, run, show
from vidseg_cli.arrays import VOID, resize_labels
from vidseg_cli.media.frames import open_frames
from vidseg_cli.media.tubes import open_ids


def prepare(clip: Path, work: Path) -> dict[int, np.ndarray]:
    """Write the class table, the three masks and the rest of the truth. Returns those three."""
    stems, shape = open_frames(clip / "frames").stems, next(frames_of(clip / "frames")).shape
    truth = np.array([resize_labels(entry.load(), shape) for entry in open_ids(clip / "truth")])
    values = np.unique(truth[truth > 0])
    masks = np.where(truth > 0, np.searchsorted(values, truth), VOID).astype(np.uint8)
    keys = [0, len(masks) // 2, len(masks) - 1]
    save_pictures(work / "keys", masks[keys], np.take(stems, keys).tolist())
    save_pictures(work / "truth", np.delete(masks, keys, 0), np.delete(stems, keys).tolist())
    (work / "classes.yaml").write_text(yaml.safe_dump({"classes": [f"{each}" for each in values]}))
    return {key: masks[key] for key in keys}


@needs("xiph")
def three_labelled_frames(places: Places) -> None:
    rows = []
    for clip in sorted(places.xiph.iterdir()):
        work, frames = places.work / clip.name, clip / "frames"
        keyframes, table = prepare(clip, work), ["--classes", work / "classes.yaml"]
        cost = run("train-pbt", frames, work / "keys", *table, "-o", work / "model.npz")
        cases = {
            "argmax": ["--solver=argmax"],
            "vgs": [],
            "keyframes": ["--keyframes", work / "keys"],
        }
        for name, options in cases.items():
            run("segment-vgs", frames, "--model", work / "model.npz", "-o", work / name, *options)
        copied = peers.copy_along_flow(list(frames_of(frames)), keyframes)
        save_pictures(work / "copied", copied, open_frames(frames).stems)
        found = [
            evaluate(work / name, work / "truth", *table, "--frames", frames)
            for name in (*cases, "copied")
        ]
        cells = [f"{each['miou']:.1f} / {each['flicker']:.2f}" for each in found]
        rows.append([clip.name, cost.seconds, *cells])
    headings = ["clip", "training, s", "argmax", "vgs", "--keyframes", "copied along flow"]
    show("Three labelled frames: mIoU / flicker on the others", headings, rows, 1)
