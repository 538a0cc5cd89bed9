"""Segment through the Python API, and keep nothing: through_api vgs|crf INPUT [--threads=N]"""

import sys
from collections import deque
from pathlib import Path

from vidseg_cli import api
from vidseg_cli.media.frames import open_frames

if __name__ == "__main__":
    solver, video, *option = sys.argv[1:]
    threads = int(option[0].partition("=")[2]) if option else None
    frames = (entry.load() for entry in open_frames(Path(video)))
    if solver == "vgs":
        deque(api.segment_vgs(frames, model="camvid11", threads=threads), maxlen=0)
    else:
        deque(api.segment_crf(frames, threads=threads), maxlen=0)
