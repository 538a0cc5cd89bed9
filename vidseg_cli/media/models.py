"""Model files: one `.npz` of plain arrays, with a JSON header."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.errors import InputError, blaming
from vidseg_cli.limits import MAX_MODEL_BYTES
from vidseg_cli.media.classes import ClassTable
from vidseg_cli.media.frames import require
from vidseg_cli.media.manifest import Identity, Record

_HEADER = "vidseg_model"
_DAMAGE = (
    ValueError,
    KeyError,
    EOFError,
    RuntimeError,
    MemoryError,
    zipfile.BadZipFile,
    zlib.error,
)


class ModelHeader(Record):
    format_version: int = 1
    classes: ClassTable
    frame_size: tuple[int, int]
    """Width and height of the first training frame."""
    settings: dict[str, Any]
    inputs: dict[str, Identity]


def model_path(name: Path) -> Path:
    """The file of a model that ships in the package, or else `name` itself."""
    shipped = Path(__file__).with_name("shipped") / f"{name}.npz"
    return shipped if len(name.parts) == 1 and not name.is_file() and shipped.is_file() else name


def write_model(path: Path, header: ModelHeader, arrays: dict[str, Array]) -> None:
    members: dict[str, Any] = {
        _HEADER: np.frombuffer(header.to_json().encode(), np.uint8),
        **arrays,
    }
    with path.open("wb") as file:
        np.savez_compressed(file, **members)


def read_model(path: Path) -> tuple[ModelHeader, dict[str, Array]]:
    require(path)
    with blaming(path, "is not an intact vidseg model", *_DAMAGE), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
            raise InputError(f"{path}: unpacks past the limit of {MAX_MODEL_BYTES:,} bytes")
        if f"{_HEADER}.npy" not in archive.namelist():
            raise ValueError("it has no header")
        with np.load(path, allow_pickle=False) as members:
            arrays = {name: np.asarray(members[name]) for name in members}
        return ModelHeader.from_json(arrays.pop(_HEADER).tobytes(), path), arrays


def objection_to_replacing_model(path: Path) -> str | None:
    try:
        read_model(path)
    except InputError:
        return "exists, and is not a vidseg model"
    return None
