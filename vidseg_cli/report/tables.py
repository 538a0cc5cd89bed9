"""Figures as rows, shown in a terminal or saved as CSV."""

import csv
import io
from typing import Any

from tabulate import tabulate

Rows = list[list[Any]]

_HEADINGS = {
    "global": "global",
    "class_average": "class average",
    "miou": "mIoU",
    "flicker": "flicker",
}


def parts(figures: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The whole, then each sequence if there are several."""
    sequences = figures["sequences"] if len(figures["sequences"]) > 1 else {}
    return {"(all)": figures} | {name or "(unnamed)": part for name, part in sequences.items()}


def summary_rows(runs: dict[str, dict[str, Any]], title: str) -> Rows:
    shown = [key for key in _HEADINGS if any(each[key] is not None for each in runs.values())]
    body = [
        [name, each["frames"], each["scored_frames"], *(each[key] for key in shown)]
        for name, each in runs.items()
    ]
    return [[title, "frames", "with truth", *(_HEADINGS[key] for key in shown)], *body]


def class_rows(figures: dict[str, Any]) -> Rows:
    body = [
        [sequence, name, each["accuracy"], each["iou"], each["pixels"]]
        for sequence, part in parts(figures).items()
        for name, each in part["classes"].items()
    ]
    return [["sequence", "class", "accuracy", "iou", "pixels"], *body]


def confusion_rows(figures: dict[str, Any]) -> Rows:
    names = list(figures["classes"])
    body = [[name, *row] for name, row in zip(names, figures["confusion"], strict=True)]
    return [["truth \\ predicted", *names, "void"], *body]


def readable(figures: dict[str, Any]) -> str:
    sizes = ", ".join(f"{width}x{height}" for width, height in figures["resolutions"][:3])
    blocks = [
        f"Classes {figures['table']} at {sizes}; figures in %.",
        as_text(summary_rows(parts(figures), "sequence")),
    ]
    if figures["scored_frames"]:
        columns = list(parts(figures).items())[:5]
        head = [
            "class",
            *(f"{name}\n{what}" for name, _ in columns for what in ("accuracy", "IoU")),
        ]
        body = [
            [
                name,
                *(part["classes"][name][key] for _, part in columns for key in ("accuracy", "iou")),
            ]
            for name in figures["classes"]
        ]
        blocks.append(as_text([head, *body]))
    return "\n\n".join(blocks)


def as_text(rows: Rows) -> str:
    return tabulate(rows[1:], rows[0], floatfmt=".2f", missingval="-", disable_numparse=[0])


def as_csv(rows: Rows) -> bytes:
    """UTF-8 that Excel recognises. A name that it would run as a formula is quoted as text."""
    text = io.StringIO()
    csv.writer(text).writerows([_as_plain_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _as_plain_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
