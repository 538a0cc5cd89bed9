"""The last line of a single-file output, which shows that vidseg made it and nobody changed it."""

import os
import re
from pathlib import Path

from vidseg_cli.media.manifest import checksum

LENGTH = 44
_STAMP = re.compile(rb"\n# vidseg (\w{16}) (\w{16})\n")
_BLOCK = 1 << 20


def stamp(path: Path, recipe: str) -> None:
    """Append LENGTH bytes. `recipe` is a checksum of what went in."""
    line = f"\n# vidseg {recipe} {_checksum_of_head(path, path.stat().st_size)}\n"
    with path.open("ab") as file:
        file.write(line.encode())


def stamped_recipe(path: Path) -> str | None:
    """The recipe of a file that is just as it was stamped."""
    if not path.is_file() or (size := path.stat().st_size) < LENGTH:
        return None
    with path.open("rb") as file:
        file.seek(-LENGTH, os.SEEK_END)
        found = _STAMP.fullmatch(file.read())
    is_intact = found and found[2].decode() == _checksum_of_head(path, size - LENGTH)
    return found[1].decode() if found and is_intact else None


def objection_to_replacing_stamped(path: Path) -> str | None:
    return None if stamped_recipe(path) else "exists, and is not as vidseg wrote it"


def _checksum_of_head(path: Path, length: int) -> str:
    with path.open("rb") as file:
        return checksum(file.read(min(_BLOCK, length - at)) for at in range(0, length, _BLOCK))
