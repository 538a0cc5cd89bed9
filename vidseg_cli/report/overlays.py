"""Labels, tubes and errors drawn as RGB pictures."""

import cv2
import numpy as np

from vidseg_cli.arrays import VOID, Array

_TUBE_TINT = 0.5
_RIGHT, _WRONG, _UNSCORED = (245, 245, 245), (214, 39, 40), (150, 150, 150)


def coloured(labels: Array, palette: bytes) -> Array:
    return cv2.applyColorMap(labels, np.frombuffer(palette, np.uint8).reshape(256, 1, 3))


def with_labels(frame: Array, labels: Array, palette: bytes, opacity: float) -> Array:
    """The frame is greyed, so that hues are the legend's. Void leaves it as it is."""
    grey = cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    blended = cv2.addWeighted(grey, 1 - opacity, coloured(labels, palette), opacity, 0)
    return cv2.copyTo(frame, (labels == VOID).view(np.uint8), blended)


def with_tubes(frame: Array, ids: Array, opacity: float) -> Array:
    """Outlines, and a faint tint that stays with each tube."""
    mixed = ids.view(np.uint32) * np.uint32(0x9E3779B1) >> 8  # Other tools number tubes 1, 2, 3.
    tint = cv2.cvtColor(mixed.view(np.uint8).reshape(*ids.shape, 4), cv2.COLOR_RGBA2RGB)
    blended = cv2.addWeighted(frame, 1 - opacity * _TUBE_TINT, tint, opacity * _TUBE_TINT, 0)
    outline = np.zeros(ids.shape, bool)
    outline[1:] = ids[1:] != ids[:-1]
    outline[:, 1:] |= ids[:, 1:] != ids[:, :-1]
    return cv2.copyTo(
        cv2.convertScaleAbs(blended, alpha=0.25, beta=191), outline.view(np.uint8), blended
    )


def errors(labels: Array, truth: Array) -> Array:
    verdict = np.where(truth == VOID, 2, labels != truth)
    return np.array([_RIGHT, _WRONG, _UNSCORED], np.uint8).take(verdict, axis=0)
