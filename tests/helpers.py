import json
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from click.testing import CliRunner
from PIL import Image

from vidseg_cli.cli import main

ROOT = Path(__file__).parent.parent
QUICK_TRAINING = [
    f"--set=pbt.{each}" for each in ("stages=2", "trees=2", "depth=6", "rounds=12", "features=256")
]


def vidseg(*arguments, status=0):
    """Run a command in this process. An exception that escapes it fails the test."""
    result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def refusal(*arguments, status=1):
    """The one line with which a command fails."""
    result = vidseg(*arguments, status=status)
    assert not result.stdout
    (line,) = result.stderr.splitlines()
    return line


def figures(*arguments):
    return json.loads(vidseg("evaluate", *arguments, "--json").stdout)


def save_pictures(folder, pictures, suffix=".png"):
    folder.mkdir(parents=True, exist_ok=True)
    if not isinstance(pictures, dict):
        pictures = {f"{number:06d}": picture for number, picture in enumerate(pictures)}
    for stem, picture in pictures.items():
        image = (
            picture
            if isinstance(picture, Image.Image)
            else Image.fromarray(np.asarray(picture, np.uint8))
        )
        image.save(folder / f"{stem}{suffix}")
    return folder


def read_pictures(folder):
    return [np.asarray(Image.open(path)) for path in sorted(folder.glob("*.png"))]


def save_video(
    path, pictures, codec="libx264", pixels="yuv444p", times=None, options=None, **properties
):
    """`times` are in milliseconds."""
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream(codec, 25)
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        stream.cctx.pix_fmt = pixels
        if times:
            stream.cctx.time_base = Fraction(1, 1000)
        if "rotation" in properties:
            stream.set_display_rotation(properties.pop("rotation"))
        for name, value in properties.items():
            setattr(stream.cctx, name, value)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = (
                (times[number], Fraction(1, 1000)) if times else (number, Fraction(1, 25))
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def texture(seed, height, width, grain=2.0):
    noise = cv2.GaussianBlur(
        np.random.default_rng(seed).normal(size=(height, width, 3)), (0, 0), grain
    )
    return (128 + 50 * noise / noise.std()).clip(0, 255).astype(np.uint8)


def snapshot(folder):
    return {
        path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")
    }


def read_ids(path):
    """Tube ids (frames, height, width) from either output form, by the documented formula."""
    if path.is_dir():
        colours = read_pictures(path)
    else:
        with av.open(str(path)) as container:
            colours = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    return np.array(colours).astype(int) @ [1, 256, 65536]


def save_scores(folder, scores):
    folder.mkdir(parents=True)
    for number, each in enumerate(scores):
        np.save(folder / f"{number:06d}.npy", each)
    return folder


def start(*arguments, **options):
    """Start a command as a process of its own."""
    command = [sys.executable, "-m", "vidseg_cli", *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result
