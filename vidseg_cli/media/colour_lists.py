"""Class tables that are rows of a name and a colour: CSV, or CamVid's `label_colors.txt`."""

import csv
import re
from pathlib import Path
from typing import Any

from vidseg_cli.errors import InputError, blaming

_VOID_NAMES = {"void", "unlabelled", "unlabeled", "ignore"}
_HEADINGS = {"red": "r", "green": "g", "blue": "b", "class": "name", "label": "name"}
_VALUE_HEADINGS = ("id", "index", "value")
_NAME_FIRST, _NAME_LAST = ["name", "r", "g", "b"], ["r", "g", "b", "name"]
_SPACED_ROW = re.compile(r"\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S[^\t]*).*")
_LEVEL = re.compile(r"\d{1,3}(\.0*)?")


def table_from_rows(text: str, path: Path) -> dict[str, Any]:
    """The same fields as a YAML table. Row order gives the indices; a row named void takes none."""
    rows, header = _split_rows(text, path), None
    for position, (_, cells) in enumerate(rows):
        headings = [_HEADINGS.get(cell.lower(), cell.lower()) for cell in cells]
        if set(_NAME_FIRST) <= set(headings):
            rows, header = rows[position + 1 :], headings
            break
    classes: list[dict[str, Any]] = []
    void: list[dict[str, Any]] = []
    for line, cells in rows:
        if (entry := _entry(cells, header)) is None:
            expected = "expected name,r,g,b with levels from 0 to 255"
            raise InputError(f"{path}: line {line}: {expected}, not {','.join(cells)!r:.80}")
        (void if entry["name"].lower() in _VOID_NAMES else classes).append(entry)
    codes = {key: [code for entry in void for code in entry[key]] for key in ("colours", "values")}
    return {"classes": classes, "void": codes}


def _entry(cells: list[str], header: list[str] | None) -> dict[str, Any] | None:
    if header is None and any(cells[4:]):
        return None
    name_is_last = not _LEVEL.fullmatch([*cells, "", "", ""][3])
    row = dict(zip(header or (_NAME_LAST if name_is_last else _NAME_FIRST), cells, strict=False))
    levels = [row.get(key, "") for key in "rgb"]
    if not row.get("name") or not all(
        _LEVEL.fullmatch(each) and float(each) < 256 for each in levels
    ):
        return None
    values = [row[key] for key in _VALUE_HEADINGS if row.get(key)][:1]
    return {"name": row["name"], "colours": [levels], "values": values}


def _split_rows(text: str, path: Path) -> list[tuple[int, list[str]]]:
    """Each line's number and cells, less blank lines and comments."""
    delimiter, rows = max(",;\t", key=text.count), []
    for number, line in enumerate(text.splitlines(), 1):
        with blaming(path, f"line {number}", csv.Error):
            (cells,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        if spaced := _SPACED_ROW.fullmatch(line):
            cells = list(spaced.groups())
        cells = [cell.strip() for cell in cells]
        if any(cells) and not (cells[0].startswith("#") and _entry(cells, None) is None):
            rows.append((number, cells))
    return rows
