"""Inputs for the benchmarks, made from the data sets."""

import shutil
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from vidseg_cli.jobs.scoring import load_classifier
from vidseg_cli.media.frames import open_frames
from vidseg_cli.media.models import model_path
from vidseg_cli.media.previews import video_frame, write_video
from vidseg_cli.media.source import Entry
from vidseg_cli.media.stills import encode_png


def empty_folder(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def linked_folder(folder: Path, files: list[Path]) -> Path:
    """A new folder that holds `files` as consecutive frames."""
    empty_folder(folder)
    for number, file in enumerate(files):
        (folder / f"{number:06d}{file.suffix}").symlink_to(file.resolve())
    return folder


def forward_and_back(source: Path, count: int) -> list[Path]:
    files = sorted(file for file in source.iterdir() if file.suffix != ".json")
    return list(islice(cycle(files + files[-2:0:-1]), count))


def frames_of(video: Path):
    return (entry.load() for entry in open_frames(video))


def save_pictures(folder: Path, pictures, stems=None) -> Path:
    empty_folder(folder)
    for number, picture in enumerate(pictures):
        stem = stems[number] if stems else f"{number:06d}"
        (folder / f"{stem}.png").write_bytes(encode_png(picture))
    return folder


def save_video(path: Path, pictures) -> Path:
    entries = (
        (Entry(number, "", "", "", None), video_frame(each)) for number, each in enumerate(pictures)
    )
    write_video(path, entries, quality=20, threads=2)
    return path


def resized(pictures, width: int, height: int):
    return (cv2.resize(each, (width, height), interpolation=cv2.INTER_CUBIC) for each in pictures)


def shipped_logits(frames):
    classifier, _ = load_classifier(model_path(Path("camvid11")))
    return map(classifier.logits, frames)


def made_up_scores(folder: Path, video: Path, classes: int, stride: int = 8) -> Path:
    """Scores for any number of classes: the shipped model's, split or merged by smooth noise."""
    empty_folder(folder)
    height, width, _ = next(frames_of(video)).shape
    size, random = (width // stride, height // stride), np.random.default_rng(0)
    patches = [cv2.resize(random.normal(size=(4, 6)), size) for _ in range(classes)]
    for number, logits in enumerate(shipped_logits(frames_of(video))):
        planes = [cv2.resize(plane, size) for plane in logits]
        scores = [np.max(planes[each % len(planes) :: classes], axis=0) for each in range(classes)]
        np.save(folder / f"{number:06d}.npy", np.float16(np.add(scores, patches)))
    return folder
