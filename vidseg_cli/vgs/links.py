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
from vidseg_cli.lanes import higher, load, select, spread, store
from vidseg_cli.vgs.energy import DISTANCES, NAT, WIDTH, colour_distances, is_label
from vidseg_cli.vgs.settings import VgsSettings

_WINDOW = np.array([(0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)])
_FULL = 1 << 14
"""A support, Ψ, of 1."""


class Links(NamedTuple):
    """What the links of one frame can reach. The moved arrays have a border of one pixel."""

    steps: Array
    """int16 (height, width, 2): x and y from each pixel to its initial correspondent."""
    colours: Array
    """uint8 (3, height * width): this frame."""
    moved_colours: Array
    moved_labels: Array
    """uint8 (height + 2, width + 2). Void where a link would leave the frame."""
    weight: Array
    """uint16 (height, width): λ3 times the trust in each pixel's link."""
    support: Array
    """uint16: Ψ (eq. 7) between equal labels, by colour distance."""
    stiffness: int


def start_links(
    colours: Array,
    previous_colours: Array,
    previous_labels: Array,
    flow: Array,
    trust: Array,
    settings: VgsSettings,
) -> Links:
    """Link each pixel along `flow`. Colours are uint8 (3, height, width)."""
    height, width = previous_labels.shape
    steps = np.empty((height, width, 2), np.int16)
    moved = np.full((4, height + 2, width + 2), VOID, np.uint8)
    _move(previous_colours, previous_labels, flow, steps, moved)
    weight = (trust * np.float32(NAT * settings.temporal_weight)).astype(np.uint16)
    distances = np.arange(len(DISTANCES) + settings.link_stiffness)
    support = (_FULL * np.exp(-settings.link_falloff * distances)).astype(np.uint16)
    flat, moved_flat = colours.reshape(3, -1), moved[:3].reshape(3, -1)
    return Links(steps, flat, moved_flat, moved[3], weight, support, settings.link_stiffness)


def add_temporal_costs(links: Links, costs: Array) -> None:
    """Add λ3 Et (eq. 6) to `Energy.costs`, for each label's best link."""
    width = links.weight.shape[1]
    scratch = np.empty((len(_WINDOW) + 2, width), np.uint16)
    _add_temporal_costs(links, scratch[:-2], scratch[-2], scratch[-1], costs)


def motion_field(links: Links, labels: Array) -> Array:
    """The links under a labelling, as float32 (height, width, 2): x and y to the previous frame."""
    field = np.empty((*labels.shape, 2), np.float32)
    _final_links(links, labels, np.empty((len(_WINDOW), labels.shape[1]), np.uint16), field)
    return field


@kernel
def _move(colours: Array, labels: Array, flow: Array, steps: Array, moved: Array) -> None:
    height, width = labels.shape
    for row in range(height):
        for column in range(width):
            steps[row, column, 0] = across = np.int32(np.rint(flow[row, column, 0]))
            steps[row, column, 1] = down = np.int32(np.rint(flow[row, column, 1]))
            x, y = np.uint64(column + across), np.uint64(row + down)
            if x < np.uint64(width) and y < np.uint64(height):
                for channel in range(3):
                    moved[channel, row + 1, column + 1] = colours[channel, y, x]
                moved[3, row + 1, column + 1] = labels[y, x]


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
def _relief(links: Links, weight: int, distance: int) -> int:
    return int(weight * links.support[distance] // _FULL)


@kernel
def _add_temporal_costs(
    links: Links, distances: Array, nearest: Array, mixed: Array, costs: Array
) -> None:
    height, width, labels = costs.shape
    for row in range(height):
        _measure_row(links, row, distances)
        _survey_row(links, row, distances, nearest, mixed)
        for column in range(width):
            weight = links.weight[row, column]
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
                store(costs, at, load(costs, at, WIDTH) + weight - relief)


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
            field[row, column, 0] = across + links.steps[row + down, column + across, 0]
            field[row, column, 1] = down + links.steps[row + down, column + across, 1]
