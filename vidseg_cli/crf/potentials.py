"""The unary (eq. 5), pairwise (eq. 6) and higher-order (eq. 8) costs, as integers."""

from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.graph import Edges, squared_distance
from vidseg_cli.crf.overlaps import Overlaps
from vidseg_cli.crf.settings import CrfSettings
from vidseg_cli.kernels import inline, kernel

UNIT = 4
"""Integer cost of an energy of 1."""
_MAX_COST = 1 << 28


class Unary(NamedTuple):
    """The weights of eq. 5, in a form that kernels take."""

    colour: float
    place: float
    by_size: bool

    @classmethod
    def of(cls, settings: CrfSettings) -> "Unary":
        scale = settings.colour_scale ** (2 if settings.weigh_by_size else 1)
        return cls(
            UNIT * settings.unary_weight / scale,
            UNIT * float(settings.compactness),
            settings.weigh_by_size,
        )


@inline
def unary_cost(unary: Unary, area: float, colour_gap: float, place_gap: float) -> int:
    """From a leaf's squared distances to its label's colour and track."""
    cost = (
        unary.colour * (colour_gap if unary.by_size else np.sqrt(colour_gap))
        + unary.place * place_gap
    )
    return int(min(cost * (area if unary.by_size else 1), _MAX_COST))


def spatial_weights(
    edges: Edges, means: Array, histograms: Array | None, settings: CrfSettings
) -> Array:
    """Eq. 6 within a frame. A frame that has no flow has d_f = 0."""
    flow_distances = np.zeros(len(edges.first), np.float32)
    if histograms is not None:
        _chi_squared(edges, histograms, flow_distances)
    return _pairwise(edges, means, flow_distances, settings.spatial_weight, settings)


def temporal_weights(overlaps: Overlaps, means: Array, settings: CrfSettings) -> Array:
    """Eq. 6 between frames. The overlap d_o is a likeness, so 1 - d_o is the distance."""
    distances = 1 - (overlaps.forward + overlaps.backward) / 2
    return _pairwise(overlaps.edges, means, distances, settings.temporal_weight, settings)


def clique_slopes(contrasts: Array, settings: CrfSettings) -> Array:
    """(γmax - γ) / |c| of eq. 8, where γ rises toward γmax with the contrast inside the clique."""
    slopes = UNIT * settings.clique_weight * np.exp(-contrasts / settings.colour_scale)
    return np.rint(slopes).astype(np.int32)


def _pairwise(
    edges: Edges, means: Array, motion_distances: Array, weight: float, settings: CrfSettings
) -> Array:
    colour_distances = np.empty_like(motion_distances)
    _colour_distances(edges, means, colour_distances)
    share = settings.colour_share
    costs = (
        UNIT
        * weight
        * np.exp(
            -(share / settings.colour_scale * colour_distances + (1 - share) * motion_distances)
        )
    )
    return np.minimum(costs * edges.contact if settings.weigh_by_size else costs, _MAX_COST).astype(
        np.int32
    )


@kernel
def _colour_distances(edges: Edges, means: Array, out: Array) -> None:
    for edge in range(len(out)):
        out[edge] = np.sqrt(squared_distance(means, edges.first[edge], means, edges.second[edge]))


@kernel
def _chi_squared(edges: Edges, histograms: Array, out: Array) -> None:
    for edge in range(len(out)):
        first, second = histograms[edges.first[edge]], histograms[edges.second[edge]]
        total = np.float32(0)
        for part in range(len(first)):
            total += (first[part] - second[part]) ** 2 / (
                first[part] + second[part] + np.float32(1e-9)
            )
        out[edge] = total / 2
