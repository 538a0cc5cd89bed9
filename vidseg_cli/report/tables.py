"""Figures as rows, shown in a terminal or saved as CSV."""

import csv
import io
from typing import Any

from tabulate import tabulate

Rows = list[list[Any]]

HEADINGS = {
    "global": "global",
    "class_average": "class average",
    "miou": "mIoU",
    "flicker": "flicker",
    "tubes": "tubes",
    "leakage": "leakage %",
    "accuracy": "accuracy",
    "boundary_recall": "boundary recall",
    "boundary_share": "boundary share",
    "undersegmentation": "undersegmentation",
    "duration": "duration",
    "explained_variation": "explained variation",
    "entropy": "entropy, bits",
    "foreground_precision": "foreground precision %",
    "foreground_recall": "foreground recall %",
    "background_precision": "background precision %",
    "background_recall": "background recall %",
}


def runs(figures: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The run, then the one that it is compared with, under names that differ."""
    if not (other := figures.get("compared")):
        return {figures["name"]: figures}
    return {
        figures["name"]: figures,
        other["name"] + " (compared)" * (other["name"] == figures["name"]): other,
    }


def parts(figures: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The whole, then each sequence if there are several."""
    sequences = figures["sequences"] if len(figures.get("sequences", ())) > 1 else {}
    return {"(all)": figures} | {name or "(unnamed)": part for name, part in sequences.items()}


def summary_rows(runs: dict[str, dict[str, Any]], title: str) -> Rows:
    shown = [key for key in HEADINGS if any(each.get(key) is not None for each in runs.values())]
    body = [
        [name, each["frames"], each["scored_frames"], *(each.get(key) for key in shown)]
        for name, each in runs.items()
    ]
    return [[title, "frames", "with truth", *(HEADINGS[key] for key in shown)], *body]


def tube_rows(figures: dict[str, Any]) -> Rows:
    """A column for each run."""
    return [
        [_shown(cell) for cell in row] for row in zip(*summary_rows(runs(figures), ""), strict=True)
    ]


def comparison_rows(figures: dict[str, Any]) -> Rows:
    """Each class in both runs, and how far the first is ahead."""
    (name, own), (other_name, other) = runs(figures).items()
    head = [
        "class",
        *(
            f"{what}\n{who}"
            for what in ("accuracy", "IoU")
            for who in (name, other_name, "difference")
        ),
    ]
    rows: Rows = [head]
    for label in own["classes"]:
        rows.append([label])
        for key in ("accuracy", "iou"):
            first, second = own["classes"][label][key], other["classes"][label][key]
            rows[-1] += [first, second, None if None in (first, second) else first - second]
    return rows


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
    if figures["kind"] == "tubes":
        head, *body = tube_rows(figures)
        sides = ["left"] + ["right"] * (len(head) - 1)
        return f"Tubes at {sizes}.\n\n{tabulate(body, head, disable_numparse=True, colalign=sides)}"
    blocks = [
        f"Classes {figures['table']} at {sizes}; figures in %.",
        as_text(summary_rows(parts(figures), "sequence")),
    ]
    if "compared" in figures:
        blocks.append(as_text(summary_rows(runs(figures), "run")))
        blocks += [as_text(comparison_rows(figures))] if figures["scored_frames"] else []
    elif figures["scored_frames"]:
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
    return tabulate(
        [[_printable(row[0]), *row[1:]] for row in rows[1:]],
        [*map(_printable, rows[0])],
        floatfmt=".2f",
        missingval="-",
        disable_numparse=[0],
    )


def as_csv(rows: Rows) -> bytes:
    """UTF-8 that Excel recognises. A name that it would run as a formula is quoted as text."""
    text = io.StringIO()
    csv.writer(text).writerows([_as_plain_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _shown(cell: object) -> str:
    return (
        "-" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else _printable(str(cell))
    )


def _printable(name: str) -> str:
    """A name cannot steer the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in name)


def _as_plain_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
