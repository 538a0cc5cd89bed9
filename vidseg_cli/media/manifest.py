"""The record that travels with every output: what it is, what went in, and checksums."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self

import xxhash
from pydantic import BaseModel, ValidationError

from vidseg_cli import __version__
from vidseg_cli.errors import InputError, blaming
from vidseg_cli.media.classes import ClassTable
from vidseg_cli.media.folders import list_files
from vidseg_cli.media.settings import MaskStyle
from vidseg_cli.media.stills import SUFFIXES
from vidseg_cli.media.text import first_problem
from vidseg_cli.media.video import open_video

FILE_NAME = "vidseg.json"
VIDEO_TAG = "VIDSEG"
PACKETS = "packets"
"""The key, among a video's checksums, of the one over all its packets."""


class Identity(BaseModel):
    """An input. Its folder is left out, so that outputs can be shared and inputs moved."""

    name: str
    checksum: str


class Record(BaseModel):
    """Versioned JSON. A subclass's default `format_version` is the one that it writes."""

    format_version: int
    vidseg_version: str = __version__

    def to_json(self) -> str:
        return json.dumps(self.model_dump())  # This escapes file names that are not valid Unicode.

    @classmethod
    def from_json(cls, text: str | bytes, path: Path) -> Self:
        """Raises ValueError if it is damaged."""
        fields = json.loads(text)
        try:
            version = Record.model_validate(fields).format_version
            if version > cls.model_fields["format_version"].default:
                raise InputError(
                    f"{path}: has format version {version}, which needs a newer vidseg"
                )
            return cls.model_validate(fields)
        except ValidationError as error:
            raise ValueError(first_problem(error)) from error


class Manifest(Record):
    format_version: int = 1
    kind: Literal["semantic", "tubes", "motion", "scores", "report", "demo"]
    classes: ClassTable | None = None
    style: MaskStyle | None = None
    settings: dict[str, Any] = {}
    inputs: dict[str, Identity] = {}
    from_video: bool = False
    pixel_aspect: str = "1"
    stems: list[str] = []
    checksums: dict[str, str] = {}

    def recipe(self) -> str:
        """A checksum of all that decides the labels."""
        inputs = {role: identity.checksum for role, identity in self.inputs.items()}
        fields = self.model_dump(include={"kind", "classes", "style", "settings"})
        return checksum([json.dumps([fields, inputs], sort_keys=True).encode()])


def read_manifest(path: Path) -> Manifest | None:
    """The manifest of a folder or a Matroska video, if it has one."""
    text: str | bytes | None = None
    if (path / FILE_NAME).is_file():
        path = path / FILE_NAME
        with blaming(path, "cannot be read"):
            text = path.read_bytes()
    elif path.is_file() and path.suffix.lower() == ".mkv":
        with open_video(path) as (container, _):
            text = container.metadata.get(VIDEO_TAG)
    if text is None:
        return None
    with blaming(path, "has a damaged manifest", ValueError, RecursionError):
        return Manifest.from_json(text, path)


def checksum(parts: Iterable[bytes]) -> str:
    digest = xxhash.xxh3_64()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()


def file_checksum(path: Path) -> str:
    with blaming(path, "cannot be read"), path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def packet_checksum(path: Path) -> str:
    with open_video(path) as (container, stream):
        return checksum(bytes(packet) for packet in container.demux(stream) if packet.size)


def identify(path: Path) -> Identity:
    """By content: that of a file, or the names and contents of the frames in a folder."""
    if not path.is_dir():
        return Identity(name=path.name, checksum=file_checksum(path))
    files = list_files(path, (*SUFFIXES, ".npy"))
    parts = (f"{file.name!a} {file_checksum(file)}\n".encode() for file in files)
    return Identity(name=path.resolve().name, checksum=checksum(parts))
