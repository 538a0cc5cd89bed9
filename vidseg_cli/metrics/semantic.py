"""Accuracy of semantic labels, from one confusion matrix over all frames."""

from typing import Any

import cv2
import numpy as np

from vidseg_cli.arrays import Array


def confusion(predicted: Array, truth: Array, classes: int) -> Array:
    """int64 (classes, classes + 1), truth in rows. Void truth is dropped; void guesses are last."""
    counts = np.zeros((classes, classes + 1), np.int64)
    rows = max(1, (1 << 24) // truth.shape[1])  # OpenCV counts in float32, which is exact so far.
    for top in range(0, len(truth), rows):
        strips = [truth[top : top + rows], np.minimum(predicted[top : top + rows], classes)]
        bins, ranges = [classes, classes + 1], [0, classes, 0, classes + 1]
        counts += cv2.calcHist(strips, [0, 1], None, bins, ranges).reshape(bins).astype(np.int64)
    return counts


def percentage(part: float, whole: float) -> float | None:
    return float(100 * part / whole) if whole else None


def accuracy_figures(counts: Array, names: list[str]) -> dict[str, Any]:
    """Percentages. One that is undefined is None, and joins no mean."""
    hits, area = np.diag(counts), counts.sum(axis=1)
    union = area + counts.sum(axis=0)[:-1] - hits
    classes = {
        name: {
            "accuracy": percentage(hit, true),
            "iou": percentage(hit, either),
            "pixels": int(true),
        }
        for name, hit, true, either in zip(names, hits, area, union, strict=True)
    }

    def mean(figure: str) -> float | None:
        defined = [value for each in classes.values() if (value := each[figure]) is not None]
        return sum(defined) / len(defined) if defined else None

    return {
        "global": percentage(hits.sum(), area.sum()),
        "class_average": mean("accuracy"),
        "miou": mean("iou"),
        "classes": classes,
        "confusion": counts.tolist(),
    }
