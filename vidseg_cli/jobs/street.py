"""The demo's clip: a drive along a drawn street, with its true labels."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from vidseg_cli.arrays import Array, seeded

CLASSES = {
    "sky": "#8ec5f0",
    "building": "#b5523b",
    "tree": "#3f9b45",
    "pole": "#f2d13b",
    "sidewalk": "#c9a6d8",
    "road": "#5a5a6e",
    "car": "#2447d6",
    "pedestrian": "#ff5fa2",
}
FRAMES, HEIGHT, WIDTH = 60, 240, 320

_SKY, _BUILDING, _TREE, _POLE, _SIDEWALK, _ROAD, _CAR, _PEDESTRIAN = range(len(CLASSES))
_LENGTH, _KERB, _WALL_FOOT, _CLEAR = 720, 172, 150, 255


class _Layer(NamedTuple):
    """A strip that slides past the camera, and repeats."""

    speed: int
    paint: Array
    labels: Array

    @classmethod
    def clear(cls, speed: int) -> "_Layer":
        return cls(
            speed,
            np.zeros((HEIGHT, _LENGTH, 3), np.uint8),
            np.full((HEIGHT, _LENGTH), _CLEAR, np.uint8),
        )

    def box(
        self,
        label: int,
        colour: Array | tuple[int, ...],
        left: int,
        top: int,
        right: int,
        bottom: int,
    ) -> None:
        self.paint[top:bottom, left:right], self.labels[top:bottom, left:right] = colour, label

    def oval(
        self,
        label: int,
        colour: Array | tuple[int, ...],
        centre: tuple[int, int],
        radii: tuple[int, int],
    ) -> None:
        inside = cv2.ellipse(np.zeros_like(self.labels), centre, radii, 0, 0, 360, (1,), -1) > 0
        self.paint[inside], self.labels[inside] = colour, label


def street_clip() -> Iterator[tuple[Array, Array]]:
    """RGB frames and their labels."""
    random = seeded(7)
    layers = [
        _sky(),
        _houses(random),
        _pavement(random),
        _walkers(random),
        _cars(random, -2, 196),
        _cars(random, 7, 226),
    ]
    for layer in layers:
        layer.paint[:] = (layer.paint + _grain(random, layer.labels)).clip(0, 255)
    for time in range(FRAMES):
        frame, labels = np.zeros((HEIGHT, WIDTH, 3)), np.zeros((HEIGHT, WIDTH), np.uint8)
        for layer in layers:
            columns = (np.arange(WIDTH) + layer.speed * time) % _LENGTH
            solid = layer.labels[:, columns] != _CLEAR
            frame[solid], labels[solid] = (
                layer.paint[:, columns][solid],
                layer.labels[:, columns][solid],
            )
        light = 0.88 + 0.14 * np.sin(time / 7) + np.array([0.05, 0, -0.05]) * np.sin(time / 11)
        noisy = cv2.GaussianBlur(frame, (3, 3), 0.5) * light + random.normal(0, 5, frame.shape)
        yield noisy.clip(0, 255).astype(np.uint8), labels


def _grain(random: np.random.Generator, labels: Array) -> Array:
    fine, cloudy = (
        cv2.GaussianBlur(random.normal(size=labels.shape), (0, 0), size) for size in (0.8, 9)
    )
    roughness = np.select([labels == _TREE, labels == _SKY], [60, 0], 14)
    grain: Array = (roughness * fine + 260 * cloudy)[..., None]
    return grain


def _sky() -> _Layer:
    layer = _Layer.clear(0)
    layer.box(
        _SKY, np.linspace((110, 160, 225), (205, 220, 235), HEIGHT)[:, None], 0, 0, _LENGTH, HEIGHT
    )
    return layer


def _houses(random: np.random.Generator) -> _Layer:
    layer = _Layer.clear(2)
    for left in range(0, _LENGTH, 80):
        top, right = int(random.integers(30, 90)), left + int(random.integers(58, 81))
        layer.box(
            _BUILDING,
            random.integers(110, 190) + random.integers(-25, 25, 3),
            left,
            top,
            right,
            _WALL_FOOT,
        )
        for y in range(top + 8, _WALL_FOOT - 14, 20):
            for x in range(left + 7, right - 12, 17):
                layer.box(_BUILDING, (70, 90, 125), x, y, x + 9, y + 12)
    return layer


def _pavement(random: np.random.Generator) -> _Layer:
    layer = _Layer.clear(3)
    layer.box(_SIDEWALK, (140, 135, 128), 0, _WALL_FOOT, _LENGTH, _KERB)
    layer.box(_ROAD, (100, 100, 104), 0, _KERB, _LENGTH, HEIGHT)
    for left in range(0, _LENGTH, 60):
        layer.box(_ROAD, (215, 215, 205), left, 204, left + 28, 207)
    for left in range(45, _LENGTH, 144):
        layer.box(_POLE, (70, 72, 78), left + 70, 70, left + 75, _KERB - 4)
        layer.box(_TREE, (85, 65, 45), left - 3, 115, left + 4, _WALL_FOOT + 8)
        for x, y in random.integers((-16, 85), (17, 115), (5, 2)).tolist():
            layer.oval(_TREE, (65, 115, 60), (left + x, y), (18, 15))
    return layer


def _walkers(random: np.random.Generator) -> _Layer:
    layer = _Layer.clear(4)
    for x in range(30, _LENGTH, 110):
        layer.box(_PEDESTRIAN, (45, 45, 70), x - 4, 150, x + 5, _KERB - 3)
        layer.oval(_PEDESTRIAN, random.integers(40, 220, 3), (x, 143), (7, 12))
        layer.oval(_PEDESTRIAN, (215, 170, 140), (x, 127), (4, 5))
    return layer


def _cars(random: np.random.Generator, speed: int, ground: int) -> _Layer:
    layer = _Layer.clear(speed)
    for left in range(20, _LENGTH - 90, 230):
        colour = random.integers(30, 220, 3)
        layer.oval(_CAR, colour, (left + 38, ground - 22), (25, 15))
        layer.oval(_CAR, (60, 80, 105), (left + 38, ground - 23), (19, 10))
        layer.box(_CAR, colour, left, ground - 23, left + 80, ground - 6)
        for x in (left + 17, left + 63):
            layer.oval(_CAR, (25, 25, 28), (x, ground - 6), (7, 7))
    return layer
