"""Writing one array for each frame, as a folder of files or as an FFV1 video."""

import io
import re
import shutil
import struct
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import av
import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.errors import InputError, UsageError
from vidseg_cli.media.manifest import PACKETS, VIDEO_TAG, Manifest, checksum
from vidseg_cli.media.publishing import seal_folder
from vidseg_cli.media.source import Entry
from vidseg_cli.media.stills import SUFFIXES, encode_png
from vidseg_cli.media.video import open_video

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
    """Works in a folder of its own. Given what `save` returned, a new writer goes on from there."""

    def prepare(self, entry: Entry, content: Any) -> Callable[[], object]:
        """Do what any thread can, in any order. Returns the rest, to be called in order."""

    def save(self) -> dict[str, Array]: ...

    def finish(self, manifest: Manifest, destination: Path) -> None: ...


def mask_writer(
    out: Path,
    folder: Path,
    saved: Mapping[str, Array],
    pixel_aspect: Fraction,
    palette: bytes | None = None,
) -> Writer:
    """The writer that suits the name `out`."""
    if is_label_video(out):
        return VideoWriter(folder, saved, pixel_aspect)
    return FolderWriter(folder, ".png", partial(encode_png, palette=palette))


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

    def prepare(self, entry: Entry, content: Array) -> Callable[[], object]:
        (self._folder / (entry.stem + self._suffix)).write_bytes(self._encode(content))
        return lambda: None

    def save(self) -> dict[str, Array]:
        return {}

    def finish(self, manifest: Manifest, destination: Path) -> None:
        seal_folder(self._folder, manifest)
        shutil.move(self._folder, destination)


class VideoWriter:
    """Writes pieces, and joins them at the end: Matroska's tags precede the frames."""

    def __init__(self, folder: Path, saved: Mapping[str, Array], pixel_aspect: Fraction) -> None:
        self._folder, self._pixel_aspect = folder, pixel_aspect
        self._pieces, self._last_time, *self._size = map(int, saved.get("video", (0, -1)))
        self._container: av.container.OutputContainer | None = None

    def prepare(self, entry: Entry, content: Array) -> Callable[[], object]:
        return lambda: self._append(entry, content)

    def save(self) -> dict[str, Array]:
        if self._container:
            self._container.close()
            self._container, self._pieces = None, self._pieces + 1
        return {"video": np.array([self._pieces, self._last_time, *self._size])}

    def finish(self, manifest: Manifest, destination: Path) -> None:
        self.save()
        checksums = manifest.checksums | {PACKETS: checksum(map(bytes, self._packets()))}
        with (
            open_video(self._folder / "0") as (_, template),
            av.open(f"file:{destination}", "w", "matroska", {"write_crc32": "0"}) as joined,
        ):
            joined.metadata[VIDEO_TAG] = manifest.model_copy(
                update={"checksums": checksums}
            ).to_json()
            stream = joined.add_stream_from_template(template)
            for packet in self._packets():
                packet.stream = stream
                joined.mux(packet)
        if self._pixel_aspect != 1:
            _set_display_size(destination, round(self._size[0] * self._pixel_aspect), self._size[1])

    def _packets(self) -> Iterator["av.Packet[Any]"]:
        for piece in range(self._pieces):
            with av.open(f"file:{self._folder / str(piece)}") as container:
                yield from (packet for packet in container.demux() if packet.size)

    def _append(self, entry: Entry, pixels: Array) -> None:
        if pixels.ndim == 3:
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(format="bgr0")
        else:
            frame = av.VideoFrame.from_ndarray(
                pixels, "gray" if pixels.itemsize == 1 else "gray16le"
            )
        self._size = self._size or [frame.width, frame.height]
        if [frame.width, frame.height] != self._size:
            raise InputError(
                f"{entry.origin}: differs in size from the frames before; write a folder instead"
            )
        frame.pts = self._last_time = max(round(entry.seconds / _MILLISECOND), self._last_time + 1)
        frame.time_base = _MILLISECOND
        self._container = container = self._container or self._open_piece(frame, entry.rate)
        for packet in container.streams.video[0].encode(frame):  # FFV1 holds no frames back.
            packet.duration = max(1, round(entry.duration / _MILLISECOND))
            container.mux(packet)

    def _open_piece(self, frame: av.VideoFrame, rate: Fraction) -> av.container.OutputContainer:
        container = av.open(f"file:{self._folder / str(self._pieces)}", "w", "matroska")
        stream = container.add_stream("ffv1", rate)
        codec = stream.cctx
        codec.width, codec.height, codec.pix_fmt = frame.width, frame.height, frame.format.name
        stream.time_base = codec.time_base = _MILLISECOND
        codec.thread_count = codec.gop_size = 1
        return container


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
