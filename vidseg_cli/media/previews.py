"""Preview files: H.264 that a browser plays."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2

from vidseg_cli.arrays import Array
from vidseg_cli.errors import UsageError
from vidseg_cli.media import stamps
from vidseg_cli.media.source import Entry

_TICK = Fraction(1, 90_000)
_BT_601, _LIMITED_RANGE = 6, 1  # OpenCV's YUV, which players must be told of.


def is_contact_sheet(out: Path) -> bool:
    if out.suffix.lower() not in (".mp4", ".png"):
        raise UsageError(f"{out}: a preview is a .mp4 video or a .png contact sheet")
    return out.suffix.lower() == ".png"


def video_frame(picture: Array) -> av.VideoFrame:
    """From RGB. H.264 needs even sides."""
    even = cv2.copyMakeBorder(
        picture, 0, len(picture) % 2, 0, picture.shape[1] % 2, cv2.BORDER_REPLICATE
    )
    planes: Array = cv2.cvtColor(even, cv2.COLOR_RGB2YUV_I420)
    return av.VideoFrame.from_ndarray(planes, "yuv420p")


def write_video(
    path: Path, frames: Iterable[tuple[Entry, av.VideoFrame]], quality: int, threads: int
) -> None:
    """At least one frame, all of one size. The file ends in an open box for its stamp."""
    first, picture = next(frames := iter(frames))
    rate = first.rate
    with av.open(f"file:{path}", "w", "mp4", {"movflags": "+faststart"}) as container:
        stream = container.add_stream("libx264", rate, {"preset": "veryfast", "crf": str(quality)})
        codec = stream.cctx
        codec.width, codec.height, codec.pix_fmt = picture.width, picture.height, "yuv420p"
        stream.time_base = codec.time_base = _TICK
        codec.thread_count, codec.thread_type, codec.max_b_frames = threads, "AUTO", 0
        codec.colorspace, codec.color_range = _BT_601, _LIMITED_RANGE
        tick = -1
        for entry, frame in chain([(first, picture)], frames):
            tick = max(round((entry.seconds - first.seconds) / _TICK), tick + 1)
            frame.pts, frame.time_base = tick, _TICK
            _mux(container, stream.encode(frame), rate)
        _mux(container, stream.encode(), rate)
    with path.open("ab") as file:
        file.write((8 + stamps.LENGTH).to_bytes(4) + b"free")


def _mux(
    container: av.container.OutputContainer,
    packets: "list[av.Packet[av.VideoStream]]",
    rate: Fraction,
) -> None:
    for packet in packets:
        packet.duration = round(1 / rate / _TICK)  # Or the last frame is not shown.
        container.mux(packet)
