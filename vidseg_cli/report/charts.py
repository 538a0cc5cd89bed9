"""Pictures of figures."""

import io
import warnings
from typing import Any

import numpy as np
from matplotlib.figure import Figure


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
    labels = [name[:30] for name in names]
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


def as_png(figure: Figure) -> bytes:
    encoded = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Glyphs not in the font.
        figure.savefig(encoded, format="png", dpi=100)
    return encoded.getvalue()
