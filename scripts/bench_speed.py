"""Time and memory of whole commands, beside their peers and the floor of decoding and writing."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest import mock

import numpy as np
from tqdm import tqdm

from scripts import peers
from scripts.footage import (
    forward_and_back,
    frames_of,
    linked_folder,
    made_up_scores,
    resized,
    save_pictures,
    save_video,
    shipped_logits,
)
from scripts.measuring import Places, needs, run, show
from vidseg_cli.media.frames import open_frames
from vidseg_cli.vgs.cells import resample_scores

TIMED_FRAMES = 600
MODEL = ("--model", "camvid11")


class Case(NamedTuple):
    name: str
    arguments: list
    inputs: list[Path]
    out: Path | str = "-"
    peer: float | None = None
    """Its peer's seconds for a frame."""
    module: str = "vidseg_cli"


def python(*arguments):
    return run("-m", *arguments, program=sys.executable)


def dense_crf_seconds(video: Path, scores: Path | None, samples: int) -> float:
    frames = list(islice(frames_of(video), 0, 5 * samples, 5))
    files = sorted(scores.glob("*.npy"))[::5] if scores else []
    logits = (np.load(file).astype("f4") for file in files) if scores else shipped_logits(frames)
    return np.mean([peers.dense_crf(*pair)[1] for pair in zip(frames, logits, strict=False)])


def segmenting(name: str, command: str, video: Path, out: Path, options, peer=None) -> Case:
    return Case(name, [command, video, "-o", out, *options], [video], out, peer)


@cache
def val_scores(places: Places) -> Path:
    """A network's if they are at hand, and otherwise the shipped model's."""
    if places.network:
        return places.network / "val"
    return made_up_scores(places.work / "val-scores", places.camvid / "val", 11)


def val_looped(places: Places, count: int, frames: Path | None = None) -> tuple[Path, Path]:
    frames = frames or places.camvid / "val"
    return tuple(
        linked_folder(
            places.work / f"{frames.name}-{count}-{role}", forward_and_back(source, count)
        )
        for role, source in (("frames", frames), ("scores", val_scores(places)))
    )


def camvid_cases(places: Places) -> Iterator[Case]:
    work, (frames, scores) = places.work, val_looped(places, TIMED_FRAMES)
    labels, tubes = work / "labels", work / "tubes"
    for name, out, options, files in (
        ("--scores, PNG to PNG", labels, ["--scores", scores], scores),
        ("--scores, PNG to .mkv", work / "labels.mkv", ["--scores", scores], scores),
        ("--model, PNG to PNG", labels, MODEL, None),
    ):
        peer = dense_crf_seconds(frames, files, 20)
        yield segmenting(f"segment-vgs {name}", "segment-vgs", frames, out, options, peer)
    yield Case(
        "api.segment_vgs, model", ["vgs", frames], [frames], "-", peer, "scripts.through_api"
    )
    truth = linked_folder(
        work / "truth", forward_and_back(places.camvid / "valannot", TIMED_FRAMES)
    )
    yield Case("evaluate", ["evaluate", labels, truth], [labels, labels])
    look = work / "look.mp4"
    yield Case("render", ["render", frames, labels, "-o", look], [frames, labels], look)
    yield Case("export", ["export", labels, "-o", work / "cvat.zip"], [labels], labels)
    yield segmenting("segment-crf, PNG to PNG", "segment-crf", frames, tubes, [])
    yield Case("api.segment_crf", ["crf", frames], [frames], module="scripts.through_api")
    yield Case("evaluate, tubes", ["evaluate", tubes, "--frames", frames], [frames, tubes])
    large = save_pictures(work / "1080p", resized(frames_of(places.camvid / "val"), 1920, 1080))
    large, scores = val_looped(places, 101, large)
    peer = dense_crf_seconds(large, scores, 2)
    name = "segment-vgs --scores, PNG to PNG"
    yield segmenting(
        name,
        "segment-vgs",
        large,
        labels,
        ["--scores", scores, "--scores-layout=class-first"],
        peer,
    )
    yield segmenting("segment-crf, PNG to PNG", "segment-crf", large, tubes, [])


def xiph_cases(places: Places) -> Iterator[Case]:
    clips = sorted(places.xiph.glob("*/frames"))
    joined = linked_folder(
        places.work / "joined", [file for clip in clips for file in sorted(clip.iterdir())]
    )
    peer = np.mean(
        [peers.slic_3d(video := np.array([*frames_of(clip)]))[1] / len(video) for clip in clips]
    )
    name, out = "segment-crf --tubes 2000, PNG to PNG", places.work / "tubes"
    yield segmenting(name, "segment-crf", joined, out, ["--tubes=2000"], peer)


def untuned_cases(places: Places) -> Iterator[Case]:
    """On the first 720p .mp4 of VIDEOS. Nothing was tuned on it."""
    videos = sorted(places.videos.glob("*.mp4"))
    video = next(each for each in videos if len(next(frames_of(each))) == 720)
    out = places.work / "untuned.mkv"
    for classes in (2, 19, 150):
        scores = made_up_scores(places.work / "made-up", video, classes)
        name, peer = (
            f"segment-vgs --scores, {classes} classes, .mp4 to .mkv",
            dense_crf_seconds(video, scores, 2),
        )
        yield segmenting(
            name,
            "segment-vgs",
            video,
            out,
            ["--scores", scores, "--scores-layout=class-first"],
            peer,
        )
    first = np.load(scores / "000000.npy").astype(np.float32)
    np.save(
        places.work / "full-size.npy",
        resample_scores(first, next(frames_of(video)).shape[:2], False),
    )
    short = save_pictures(places.work / "short", islice(frames_of(video), 40))
    scores = linked_folder(places.work / "full-size", [places.work / "full-size.npy"] * 40)
    name = "segment-vgs --scores, 150 classes at full size, PNG to .mkv"
    yield segmenting(name, "segment-vgs", short, out, ["--scores", scores])
    peer = dense_crf_seconds(video, None, 2)
    yield segmenting("segment-vgs --model, .mp4 to .mkv", "segment-vgs", video, out, MODEL, peer)
    yield segmenting("segment-crf, .mp4 to .mkv", "segment-crf", video, out.with_stem("tubes"), [])


def measure(case: Case, work: Path) -> list:
    source, report = open_frames(case.inputs[0]), work / "stages.json"
    frames, shape = sum(1 for _ in source), next(iter(source)).load().shape
    alone = python("scripts.stages", report, case.module, *case.arguments, "--threads=1")
    cost = python(case.module, *case.arguments)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        floor = python("scripts.floor", scratch, case.out, *case.inputs)
    stages = sorted(json.loads(report.read_text()).items(), key=lambda stage: -stage[1])
    shares = [(name, 100 * seconds / sum(each for _, each in stages)) for name, seconds in stages]
    return [
        case.name,
        f"{frames} x {shape[1]}x{shape[0]}",
        1000 * cost.seconds / frames,
        1000 * floor.seconds / frames,
        case.peer and case.peer * frames / cost.seconds,
        f"{alone.seconds / cost.seconds:.2f}x",
        round(cost.megabytes),
        ", ".join(f"{name} {share:.0f}" for name, share in shares if share >= 8),
    ]


def show_cases(places: Places, *groups) -> None:
    run("compile")
    headings = [
        "",
        "frames",
        "ms a frame",
        "floor",
        "times its peer",
        "over one thread",
        "MB",
        "% by stage",
    ]
    cases = tqdm((case for group in groups for case in group(places)), unit="case", disable=None)
    rows = [measure(case, places.work) for case in cases]
    show("Speed and memory", headings, rows, 1)


def every_command(places: Places) -> None:
    groups = {camvid_cases: places.camvid, xiph_cases: places.xiph, untuned_cases: places.videos}
    show_cases(places, *(group for group, data in groups.items() if data))


@needs("xiph")
def tubes_alone(places: Places) -> None:
    show_cases(places, xiph_cases)


@needs("camvid")
def start_up(places: Places) -> None:
    (frame, scores), out = val_looped(places, 1), ["-o", places.work / "labels"]
    first_frames = {
        "segment-vgs --scores": ["segment-vgs", frame, "--scores", scores, *out],
        "segment-vgs --model": ["segment-vgs", frame, *MODEL, *out],
        "segment-crf": ["segment-crf", frame, *out],
    }
    rows = []
    for name, command in {"--help": ["--help"], "compile": ["compile"], **first_frames}.items():
        with (
            tempfile.TemporaryDirectory() as empty,
            mock.patch.dict(os.environ, NUMBA_CACHE_DIR=empty),
        ):
            first = run(*command, *["-q"] * (name != "--help")).seconds
            rows.append([name, first, median(run(*command).seconds for _ in range(5))])
    show("Seconds to start and finish one frame", ["", "first ever", "later"], rows)


@needs("camvid")
def long_videos(places: Places) -> None:
    work, costs = places.work, {}
    for count in (200, 2000):
        frames, scores = val_looped(places, count)
        video, labels = save_video(work / "long.mp4", frames_of(frames)), work / "long.mkv"
        commands = {
            "segment-vgs --scores": ["segment-vgs", video, "--scores", scores, "-o", labels],
            "segment-vgs --model": ["segment-vgs", video, *MODEL, "-o", labels],
            "evaluate": ["evaluate", labels, labels],
            "render": ["render", video, labels, "-o", work / "look.mp4"],
            "segment-crf": ["segment-crf", video, "-o", work / "long-tubes"],
            "evaluate, tubes": ["evaluate", work / "long-tubes", "--frames", video],
            "segment-crf --tubes": [
                "segment-crf",
                video,
                "--tubes",
                5 * count,
                "-o",
                work / "long-tubes",
            ],
        }
        for name, command in commands.items():
            costs.setdefault(name, []).append(run(*command))
    rows = [
        [name, *np.divide(long, short), 1024 * (long.megabytes - short.megabytes) / 1800]
        for name, (short, long) in costs.items()
    ]
    headings = ["", "times the time", "times the memory", "kB more for each frame"]
    show("2000 frames against 200, at 480x360", headings, rows)
