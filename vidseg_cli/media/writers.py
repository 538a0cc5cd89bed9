"""Writing one array for each frame, as a folder of files or as an FFV1 video."""

import io
import re
import struct
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Protocol

import av
import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.errors import InputError, UsageError
from vidseg_cli.media.manifest import PACKETS, VIDEO_TAG, Manifest, packet_checksum
from vidseg_cli.media.publishing import seal_folder
from vidseg_cli.media.source import Entry
from vidseg_cli.media.stills import SUFFIXES
from vidseg_cli.media.video import DEFAULT_RATE, open_video

_NOT_FOR_LABELS = (
    ".mp4",
    ".m4v",
    ".mov",
    ".avi",
    ".webm",
    ".mpg",
    ".mpeg",
    ".ts",
    ".wmv",
    ".flv",
    ".npy",
    ".npz",
    *SUFFIXES,
)
_MILLISECOND = Fraction(1, 1000)  # Matroska's unit of time.

# A track's Video element, ending in "display unit unknown"; a default value; and padding.
_UNKNOWN_DISPLAY_SIZE = re.compile(
    rb"\xe0.(?P<kept>\xb0.{4,20}?)\x54\xb2\x81\x04\x55\xee\x81\x00\xec\x01\x00{6}\x02\x00\x00", re.S
)


class Writer(Protocol):
    def prepare(self, entry: Entry, pixels: Array) -> Callable[[], object]:
        """Do what any thread can, in any order. Returns the rest, to be called in order."""

    def finish(self, manifest: Manifest) -> None: ...


def is_label_video(out: Path) -> bool:
    """Whether `out` names a video rather than a folder. Other file types are refused."""
    if out.suffix.lower() in _NOT_FOR_LABELS:
        raise UsageError(
            f"{out}: {out.suffix} cannot hold every frame's labels exactly; name a folder or a .mkv"
        )
    return out.suffix.lower() == ".mkv"


def encode_npy(array: Array) -> bytes:
    encoded = io.BytesIO()
    np.save(encoded, array)
    return encoded.getvalue()


class FolderWriter:
    def __init__(self, folder: Path, suffix: str, encode: Callable[[Array], bytes]) -> None:
        self._folder, self._suffix, self._encode = folder, suffix, encode
        folder.mkdir()

    def prepare(self, entry: Entry, pixels: Array) -> Callable[[], object]:
        (self._folder / (entry.stem + self._suffix)).write_bytes(self._encode(pixels))
        return lambda: None

    def finish(self, manifest: Manifest) -> None:
        seal_folder(self._folder, manifest)


class VideoWriter:
    """Matroska's tags precede the frames, so the frames are copied once the manifest is known."""

    def __init__(self, path: Path, pixel_aspect: Fraction) -> None:
        self._path, self._untagged = path, path.with_name("untagged")
        self._container = av.open(f"file:{self._untagged}", "w", "matroska")
        self._pixel_aspect = pixel_aspect
        self._last_time = -1

    def prepare(self, entry: Entry, pixels: Array) -> Callable[[], object]:
        return lambda: self._append(entry, pixels)

    def finish(self, manifest: Manifest) -> None:
        self._container.close()
        sealed = manifest.model_copy(
            update={"checksums": {PACKETS: packet_checksum(self._untagged)}}
        )
        with (
            open_video(self._untagged) as (source, source_stream),
            av.open(f"file:{self._path}", "w", "matroska", {"write_crc32": "0"}) as tagged,
        ):
            tagged.metadata[VIDEO_TAG] = sealed.to_json()
            stream = tagged.add_stream_from_template(source_stream)
            for packet in source.demux(source_stream):
                if packet.size:
                    packet.stream = stream
                    tagged.mux(packet)
            size = source_stream.width, source_stream.height
        if self._pixel_aspect != 1:
            _set_display_size(self._path, round(size[0] * self._pixel_aspect), size[1])

    def _append(self, entry: Entry, pixels: Array) -> None:
        if pixels.ndim == 3:
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(format="bgr0")
        else:
            frame = av.VideoFrame.from_ndarray(
                pixels, "gray" if pixels.itemsize == 1 else "gray16le"
            )
        duration = entry.duration or 1 / DEFAULT_RATE
        stream = self._stream_for(frame, duration)
        if (frame.width, frame.height) != (stream.width, stream.height):
            raise InputError(
                f"{entry.origin}: differs in size from the frames before; write a folder instead"
            )
        time = entry.number * duration if entry.time is None else entry.time
        frame.pts = self._last_time = max(round(time / _MILLISECOND), self._last_time + 1)
        frame.time_base = _MILLISECOND
        for packet in stream.encode(frame):  # FFV1 holds no frames back.
            packet.duration = max(1, round(duration / _MILLISECOND))
            self._container.mux(packet)

    def _stream_for(self, frame: av.VideoFrame, duration: Fraction) -> av.VideoStream:
        if not self._container.streams.video:
            stream = self._container.add_stream("ffv1", (1 / duration).limit_denominator(1001))
            stream.width, stream.height, stream.pix_fmt = (
                frame.width,
                frame.height,
                frame.format.name,
            )
            stream.time_base = stream.codec_context.time_base = _MILLISECOND
            stream.codec_context.thread_count = stream.codec_context.gop_size = 1
        return self._container.streams.video[0]


def _set_display_size(path: Path, width: int, height: int) -> None:
    """PyAV cannot pass a pixel aspect to Matroska, so it is written into the header's padding."""
    with path.open("r+b") as file:
        if found := _UNKNOWN_DISPLAY_SIZE.search(file.read(4096)):
            video = found["kept"] + struct.pack(
                ">HBIHBI", 0x54B0, 0x84, width, 0x54BA, 0x84, height
            )
            element = bytes([0xE0, 0x80 | len(video)]) + video
            padding = len(found[0]) - len(element) - 2
            file.seek(found.start())
            file.write(element + bytes([0xEC, 0x80 | padding]) + bytes(padding))
