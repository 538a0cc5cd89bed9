"""Reading video files."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.errors import InputError, blaming
from vidseg_cli.limits import MAX_PIXELS, check_frame_size
from vidseg_cli.media.naming import sequence_names, video_stem
from vidseg_cli.media.source import DEFAULT_RATE, Entry

_log = logging.getLogger(__name__)
_TEXT_AS_VIDEO = ("ansi", "bintext", "xbin", "idf")


@contextlib.contextmanager
def open_video(path: Path) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
    """A file and its video stream. Nothing in the name or the file can lead to the network."""
    options = {"protocol_whitelist": "file", "max_pixels": str(MAX_PIXELS)}
    with (
        blaming(path, "cannot be read as video", av.FFmpegError),
        av.open(f"file:{path.absolute()}", options=options) as container,
    ):
        cover_art = av.stream.Disposition.attached_pic
        streams = [each for each in container.streams.video if not each.disposition & cover_art]
        if not streams or not streams[0].cctx or streams[0].cctx.name in _TEXT_AS_VIDEO:
            raise InputError(f"{path}: holds no video")
        check_frame_size(path, streams[0].cctx.width, streams[0].cctx.height)
        yield container, streams[0]


def to_rgb(frame: av.VideoFrame) -> Array:
    return frame.to_ndarray(format="rgb24", threads=1)


def _fraction(ratio: Any) -> Fraction:
    """From FFmpeg's ratio. One that is not set is 0."""
    return Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction(0)


class VideoSource:
    """Every decoded frame of a video, upright. A file that ends early is an error."""

    def __init__(
        self,
        path: Path,
        convert: Callable[[av.VideoFrame], Array] = to_rgb,
        stems: list[str] | None = None,
        threads: int = 1,
        allow_truncated: bool = False,
    ) -> None:
        self.path, self.stems, self._convert, self._threads = path, stems, convert, threads
        self._allow_truncated = allow_truncated
        with open_video(path) as (container, stream):
            self.rate = _fraction(stream.average_rate or stream.guessed_rate) or DEFAULT_RATE
            seconds = (container.duration or 0) / av.time_base
            self.expected_count = stream.frames or round(seconds * self.rate) or None
            self.pixel_aspect = _fraction(stream.sample_aspect_ratio) or Fraction(1)
            first = next(container.decode(stream), None)
            if first is None:
                raise InputError(f"{path}: holds no frame that can be decoded")
            if round(first.rotation / 90) % 2:
                self.pixel_aspect = 1 / self.pixel_aspect

    def __iter__(self) -> Iterator[Entry]:
        sequences = sequence_names(self.stems or [])
        time, number = None, -1
        for number, frame in enumerate(self._frames()):
            if self.stems is not None and number >= len(self.stems):
                raise InputError(f"{self.path}: holds more frames than its manifest lists")
            unit = _fraction(frame.time_base) or 1 / self.rate
            duration = frame.duration * unit or 1 / self.rate
            stamped = None if frame.pts is None else frame.pts * unit
            if stamped is None or (time is not None and stamped <= time):
                stamped = Fraction(0) if time is None else time + duration
            time = stamped
            stem, sequence = (
                (self.stems[number], sequences[number]) if self.stems else (video_stem(number), "")
            )
            origin = f"{self.path}, frame {number}"
            yield Entry(number, stem, sequence, origin, partial(self._load, frame), time, duration)
        if self.stems is not None and number + 1 < len(self.stems):
            raise InputError(
                f"{self.path}: is truncated: it holds fewer frames than its manifest lists"
            )

    def _load(self, frame: av.VideoFrame) -> Array:
        with blaming(self.path, "cannot be read as video", av.FFmpegError):
            return np.ascontiguousarray(np.rot90(self._convert(frame), round(frame.rotation / 90)))

    def _frames(self) -> Iterator[av.VideoFrame]:
        try:
            yield from self._decode()
        except InputError as error:
            if not self._allow_truncated:
                raise
            _log.warning(f"{error}; the frames before that are used")

    def _decode(self) -> Iterator[av.VideoFrame]:
        with open_video(self.path) as (container, stream):
            stream.cctx.thread_count, stream.cctx.thread_type = self._threads, "AUTO"
            ends = dict.fromkeys(range(len(container.streams)), Fraction(0))
            for packet in container.demux():
                stamp = packet.pts if packet.pts is not None else packet.dts
                if stamp is not None and packet.stream_index in ends:
                    end = (stamp + (packet.duration or 0)) * _fraction(packet.time_base)
                    ends[packet.stream_index] = max(ends[packet.stream_index], end)
                if packet.stream is stream:
                    if packet.is_corrupt:
                        reached = float(ends[stream.index])
                        raise InputError(f"{self.path}: is truncated or damaged at {reached:.2f} s")
                    yield from stream.decode(packet)
            self._check_complete(container, stream, ends)

    def _check_complete(
        self,
        container: av.container.InputContainer,
        stream: av.VideoStream,
        ends: dict[int, Fraction],
    ) -> None:
        unit = _fraction(stream.time_base)
        if container.format.name == "avi":  # Its demuxer shrinks the duration to fit the file.
            declared, reached = stream.frames * unit, ends[stream.index]
        elif stream.duration and "matroska" not in container.format.name:
            declared, reached = (
                (stream.duration + (stream.start_time or 0)) * unit,
                ends[stream.index],
            )
        else:
            declared, reached = Fraction(container.duration or 0, av.time_base), max(ends.values())
        if reached < declared - Fraction(3, 2) / self.rate:
            lengths = f"it ends at {float(reached):.2f} s of {float(declared):.2f} s"
            raise InputError(f"{self.path}: is truncated: {lengths}")
