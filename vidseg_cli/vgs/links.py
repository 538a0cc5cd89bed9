"""The dynamic temporal links and their energy (eqs. 4 to 7, and 9).

The previous frame is first moved along the initial links. A pixel may then link to any of the nine
moved pixels around it. That window is fixed, so eq. 9 has one answer for each label whatever shifts
came before, and the temporal energy is a table over labels. A shift's gradient therefore already
counts the revised link, and the link itself is looked up only when someone asks for it.
"""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import VOID, Array
from vidseg_cli.kernels import inline, kernel
from vidseg_cli.lanes import convert, higher, load, lower, select, spread, store
from vidseg_cli.motion.flow import Motion
from vidseg_cli.smoothing import WIDTH
from vidseg_cli.vgs.energy import DISTANCES, NAT, colour_distances, is_label
from vidseg_cli.vgs.settings import VgsSettings

_WINDOW = np.array([(0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)])
_FULL = 1 << 14
"""A support, Ψ, of 1."""
_OUTSIDE = (np.uint8(255),) * 3


class Links(NamedTuple):
    """What the links of one frame can reach. The moved arrays have a border of one pixel."""

    flow: Array
    """float32 (height, width, 2): x and y from each pixel to its initial correspondent."""
    trust: Array
    colours: Array
    """uint8 (3, height * width): this frame."""
    previous_colours: Array
    previous_labels: Array
    moved_colours: Array
    moved_labels: Array
    """uint8 (height + 2, width + 2). Void where a link would leave the frame."""
    weight: np.float32
    """λ3"""
    support: Array
    """uint16: Ψ (eq. 7) between equal labels, by colour distance."""
    stiffness: int
    steadiness: Array
    """float32 (256,): the share of λ3 that a change to or from each label costs."""


def start_links(
    colours: Array,
    previous_colours: Array,
    previous_labels: Array,
    motion: Motion,
    settings: VgsSettings,
) -> Links:
    """Link each pixel along the flow. Colours are uint8 (3, height, width)."""
    height, width = previous_labels.shape
    moved = np.empty((4, height + 2, width + 2), np.uint8)
    distances = np.arange(len(DISTANCES) + settings.link_stiffness)
    return Links(
        motion.flow,
        motion.trust,
        colours.reshape(3, -1),
        previous_colours.reshape(3, -1),
        previous_labels.ravel(),
        moved[:3].reshape(3, -1),
        moved[3],
        np.float32(NAT * settings.temporal_weight),
        (_FULL * np.exp(-settings.link_falloff * distances)).astype(np.uint16),
        settings.link_stiffness,
        _steadiness(previous_labels, settings.small_class_ease),
    )


def _steadiness(labels: Array, ease: float) -> Array:
    """Areas are relative to the second largest, so a lone object keeps the full weight."""
    areas = np.bincount(labels[::4, ::4].ravel(), minlength=VOID + 1) + 1
    shares: Array = np.minimum(areas / np.sort(areas[:VOID])[-2], 1, dtype=np.float32) ** ease
    shares[VOID] = 1
    return shares


def add_temporal_costs(links: Links, costs: Array, rows: slice = slice(None)) -> None:
    """Add λ3 Et (eq. 6) to some rows of `Energy.costs`, for each label's best link."""
    top, bottom, _ = rows.indices(len(costs))
    scratch = np.empty((len(_WINDOW) + 2, costs.shape[1]), np.uint16)
    _move(links, top - 1, bottom + 1, np.empty(costs.shape[1], np.int32))
    _add_temporal_costs(links, top, bottom, scratch[:-2], scratch[-2], scratch[-1], costs)


def motion_field(links: Links, labels: Array) -> Array:
    """The links under a labelling, as float32 (height, width, 2): x and y to the previous frame.

    The temporal costs must have been added.
    """
    field = np.empty((*labels.shape, 2), np.float32)
    _final_links(links, labels, np.empty((len(_WINDOW), labels.shape[1]), np.uint16), field)
    return field


@kernel
def _move(links: Links, top: int, bottom: int, sources: Array) -> None:
    """Two threads may move the same row: each value is written once, and is the same in both."""
    height, width = links.trust.shape
    last_x, last_y = np.int32(width - 1), np.int32(height - 1)
    red, green, blue = (
        links.previous_colours[0],
        links.previous_colours[1],
        links.previous_colours[2],
    )
    for row in range(top, bottom):
        sources[:] = -1
        if 0 <= row < height:
            for column in range(width):
                x = np.int32(np.int32(column) + np.int32(np.rint(links.flow[row, column, 0])))
                y = np.int32(np.int32(row) + np.int32(np.rint(links.flow[row, column, 1])))
                inside = (x >= 0) & (x <= last_x) & (y >= 0) & (y <= last_y)
                sources[column] = np.int32(y * np.int32(width) + x) if inside else np.int32(-1)
        for column in range(width + 2):
            source = sources[np.uint64(column - 1)] if 0 < column <= width else -1
            at, pixel = np.uint64((row + 1) * (width + 2) + column), np.uint64(max(source, 0))
            colour, label = (red[pixel], green[pixel], blue[pixel]), links.previous_labels[pixel]
            if source < 0:
                colour, label = _OUTSIDE, np.uint8(VOID)
            links.moved_colours[0, at], links.moved_colours[1, at], links.moved_colours[2, at] = (
                colour
            )
            links.moved_labels[row + 1, column] = label


@inline
def _measure_row(links: Links, row: int, distances: Array) -> None:
    """The distance of eq. 5 from each pixel of a row to each place in its window."""
    width = distances.shape[1]
    for place in range(len(_WINDOW)):
        at = (row + 1 + _WINDOW[place, 0]) * (width + 2) + 1 + _WINDOW[place, 1]
        out = distances[place]
        colour_distances(links.colours, row * width, links.moved_colours, at, out)
        for column in range(width if place else 0):
            out[column] += links.stiffness


@inline
def _label_at(links: Links, row: int, column: int, place: int) -> int:
    return int(links.moved_labels[row + 1 + _WINDOW[place, 0], column + 1 + _WINDOW[place, 1]])


@inline
def _survey_row(links: Links, row: int, distances: Array, nearest: Array, mixed: Array) -> None:
    """For each window of a row: its least distance, and whether it holds several labels."""
    centre = links.moved_labels[row + 1, 1:]
    nearest[:], mixed[:] = len(links.support) - 1, 0
    for place in range(len(_WINDOW)):
        labels = links.moved_labels[row + 1 + _WINDOW[place, 0], 1 + _WINDOW[place, 1] :]
        distance = distances[place]
        for column in range(len(nearest)):
            nearest[column] = min(nearest[column], distance[column])
            mixed[column] |= labels[column] ^ centre[column]


@inline
def _relief(links: Links, weight: np.int32, distance: int) -> int:
    return int(weight * links.support[distance] // _FULL)


@kernel
def _add_temporal_costs(
    links: Links,
    top: int,
    bottom: int,
    distances: Array,
    nearest: Array,
    mixed: Array,
    costs: Array,
) -> None:
    _, width, labels = costs.shape
    for row in range(top, bottom):
        _measure_row(links, row, distances)
        _survey_row(links, row, distances, nearest, mixed)
        for column in range(width):
            # A link checks colours itself, so it needs less trust than fusion does.
            weight = np.int32(links.weight * np.sqrt(np.sqrt(links.trust[row, column])))
            steadiness = links.steadiness[_label_at(links, row, column, 0)]
            for first in range(0, labels, WIDTH):
                relief = spread(np.int16(0), WIDTH)
                if mixed[column]:
                    for place in range(len(_WINDOW)):
                        offered = _relief(links, weight, distances[place, column])
                        same = is_label(first, _label_at(links, row, column, place))
                        relief = select(same, higher(relief, offered), relief)
                else:
                    same = is_label(first, _label_at(links, row, column, 0))
                    relief = select(same, _relief(links, weight, nearest[column]), relief)
                at = (row * width + column) * labels + first
                shares = lower(load(links.steadiness, first, WIDTH), steadiness)
                charge = convert(convert(weight - relief, np.float32) * shares, np.int32)
                store(costs, at, load(costs, at, WIDTH) + convert(charge, np.int16))


@kernel
def _final_links(links: Links, labels: Array, distances: Array, field: Array) -> None:
    """Eq. 9. A label that nothing in the window supports keeps the initial link."""
    height, width = labels.shape
    for row in range(height):
        _measure_row(links, row, distances)
        for column in range(width):
            best, least = 0, len(links.support)
            for place in range(len(_WINDOW)):
                agrees = _label_at(links, row, column, place) == labels[row, column]
                if agrees and distances[place, column] < least:
                    best, least = place, distances[place, column]
            down, across = _WINDOW[best, 0], _WINDOW[best, 1]
            field[row, column, 0] = across + np.rint(links.flow[row + down, column + across, 0])
            field[row, column, 1] = down + np.rint(links.flow[row + down, column + across, 1])
