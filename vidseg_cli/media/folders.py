"""Folders with one file for each frame."""

from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

from natsort import natsorted, ns

from vidseg_cli.arrays import Array
from vidseg_cli.errors import InputError, blaming
from vidseg_cli.media.naming import pairing_key, sequence_names
from vidseg_cli.media.source import Entry


class FolderSource:
    """The files of some kinds in a folder, in natural order. One file is a folder of one."""

    pixel_aspect = Fraction(1)

    def __init__(
        self, path: Path, suffixes: Collection[str], read: Callable[[Path], Array]
    ) -> None:
        self.path, self._read = path, read
        self.files = list_files(path, suffixes) if path.is_dir() else [path]
        if not self.files:
            raise InputError(f"{path}: holds no {', '.join(suffixes)} files")
        self.stems: list[str] | None = [file.stem for file in self.files]
        self.expected_count: int | None = len(self.files)
        owners: dict[str, Path] = {}
        for file in self.files:
            if (owner := owners.setdefault(pairing_key(file.stem), file)) != file:
                raise InputError(f"{path}: {owner.name} and {file.name} name the same frame")

    def __iter__(self) -> Iterator[Entry]:
        sequences = sequence_names([file.stem for file in self.files])
        for number, (file, sequence) in enumerate(zip(self.files, sequences, strict=True)):
            yield Entry(number, file.stem, sequence, str(file), partial(self._read, file))


def list_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    with blaming(folder, "cannot be read"):
        files = [file for file in folder.iterdir() if file.suffix.lower() in suffixes]
        visible = [file for file in files if not file.name.startswith(".") and not file.is_dir()]
    return natsorted(sorted(visible), key=lambda file: file.stem, alg=ns.IGNORECASE)
