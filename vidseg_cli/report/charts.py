"""Pictures of figures."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

Timeline = Sequence[tuple[str, float | None, float | None]]
"""Each frame's stem, accuracy and flicker."""
RUN_COLOURS = ("#1f6fb4", "#e58a1f")


def confusion_chart(figures: dict[str, Any]) -> Figure:
    """Each row as percentages of that true class."""
    names, counts = list(figures["classes"]), np.array(figures["confusion"])
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    side = min(3 + 0.4 * len(names), 24)
    figure = Figure((side + 1, side), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=100), shrink=0.7, label="% of the true class"
    )
    style: dict[str, Any] = {"parse_math": False, "fontsize": min(10, 1200 / len(names))}
    labels = [_drawable(name) for name in names]
    axes.set_xticks(
        range(len(names) + 1),
        [*labels, "void"],
        rotation=60,
        ha="right",
        rotation_mode="anchor",
        **style,
    )
    axes.set_yticks(range(len(names)), labels, **style)
    axes.set(xlabel="predicted", ylabel="truth")
    for row, column in np.argwhere(shares >= 0.5) if len(names) <= 50 else ():
        colour = "white" if shares[row, column] > 55 else "black"
        axes.text(
            column,
            row,
            f"{shares[row, column]:.0f}",
            ha="center",
            va="center",
            color=colour,
            fontsize=8,
        )
    return figure


def timeline_chart(timelines: Sequence[Timeline]) -> Figure | None:
    """Whichever of accuracy and flicker was measured, frame by frame."""
    values = [np.array([moment[1:] for moment in each], float).reshape(-1, 2) for each in timelines]
    measured = np.flatnonzero(np.isfinite(np.concatenate(values)).any(axis=0))
    if not len(measured):
        return None
    figure = Figure((10, 0.6 + 2.2 * len(measured)), layout="constrained")
    for axes, column in zip(
        figure.subplots(len(measured), sharex=True, squeeze=False)[:, 0], measured, strict=True
    ):
        for series, colour in zip(values, RUN_COLOURS, strict=False):
            frames = np.flatnonzero(np.isfinite(series[:, column]))
            axes.plot(
                frames, series[frames, column], color=colour, marker="." if len(frames) < 50 else ""
            )
        axes.set_ylabel(("accuracy, %", "flicker, %")[column])
        axes.grid(alpha=0.3)
    axes.set_xlabel("frame")
    return figure


def _drawable(name: str) -> str:
    return "".join(filter(str.isprintable, name))[:30]


def as_png(figure: Figure) -> bytes:
    encoded = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Glyphs not in the font.
        figure.savefig(encoded, format="png", dpi=100)
    return encoded.getvalue()
