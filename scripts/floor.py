"""Only decode some inputs, and write as much as a command did: floor SCRATCH OUT INPUT...

OUT is that command's masks or preview, or `-` if it wrote none.
"""

import sys
from collections import deque
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

from vidseg_cli.media import stills
from vidseg_cli.media.folders import FolderSource
from vidseg_cli.media.frames import open_frames
from vidseg_cli.media.manifest import read_manifest
from vidseg_cli.media.masks import lossless_pixels
from vidseg_cli.media.previews import video_frame, write_video
from vidseg_cli.media.video import VideoSource
from vidseg_cli.media.writers import mask_writer
from vidseg_cli.workers import Workers, available_cores


def read_mask(path: Path):
    with stills.open_upright(path) as picture:
        return np.asarray(picture)


def pixels_of(path: Path):
    """Masks are left as their files hold them."""
    if not read_manifest(path):
        return open_frames(path, available_cores())
    if path.is_dir():
        return FolderSource(path, stills.SUFFIXES, read_mask)
    return VideoSource(path, partial(lossless_pixels, path=path))


def main(scratch: Path, out: Path, *inputs: Path) -> None:
    scratch.mkdir(exist_ok=True)
    with Workers(available_cores()) as workers:
        decoded = workers.map(
            lambda entries: (entries[0], *(entry.load() for entry in entries)),
            zip(*map(pixels_of, inputs), strict=True),
        )
        if out.name == "-":
            deque(decoded, maxlen=0)
        elif out.suffix == ".mp4":
            frames = workers.map(lambda each: (each[0], video_frame(each[1])), decoded)
            write_video(scratch / out.name, frames, 20, workers.threads)
        else:
            mask, writer = (
                next(iter(pixels_of(out))).load(),
                mask_writer(out, scratch, {}, Fraction(1)),
            )
            for commit in workers.map(lambda each: writer.prepare(each[0], mask), decoded):
                commit()
            writer.save()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
