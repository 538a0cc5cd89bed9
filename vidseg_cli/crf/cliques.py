"""Spatial and temporal cliques (§3.2)."""

from collections.abc import Sequence

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.crf.field import Lists, span
from vidseg_cli.crf.graph import AREA, MOMENTS, add_row, squared_distance
from vidseg_cli.crf.overlaps import Overlaps
from vidseg_cli.kernels import kernel

_MAX_LEAVES = 48
"""Larger groups are no cliques: they would tie far parts of a frame into one label subspace."""


def temporal_chains(links: Sequence[Overlaps], starts: Array, threshold: float) -> Array:
    """Two groupings of a chunk's leaves: by the leaf that each comes from, and that it leads to.

    A leaf follows one in the next or previous frame if over `threshold` of it lands there (eq. 4).
    """
    first, last = ends = np.tile(np.arange(starts[-1], dtype=np.int32), (2, 1))
    steps = list(zip(links, starts, strict=False))
    for link, start in steps:
        _inherit(link.edges.second, link.edges.first, link.backward, threshold, first[start:])
    for link, start in steps[::-1]:
        _inherit(link.edges.first, link.edges.second, link.forward, threshold, last[start:])
    return ends


def clique_members(groupings: Sequence[Array], masses: Array) -> Lists:
    """The groups of several leaves in any of the groupings, whose numbers are below the leaves'."""
    leaves = len(masses)
    groups = (np.array(groupings) + leaves * np.arange(len(groupings))[:, None]).ravel()
    sizes = np.bincount(groups)
    is_clique = (sizes > 1) & (sizes <= _MAX_LEAVES)
    kept = np.flatnonzero(is_clique.take(groups))
    leaf = np.tile(np.arange(leaves, dtype=np.int32), len(groupings)).take(kept)
    number = np.cumsum(is_clique) - 1
    return Lists.gather(number.take(groups.take(kept)), leaf, masses.take(leaf), number[-1] + 1)


def contrasts(members: Lists, sums: Array, means: Array) -> Array:
    """The root mean square distance of each clique's colours from their mean."""
    out = np.empty(len(members.start) - 1, np.float32)
    _contrasts(members, sums, means, np.empty((1, MOMENTS), np.float32), out)
    return out


@kernel
def _inherit(heirs: Array, givers: Array, shares: Array, threshold: float, group: Array) -> None:
    for edge in range(len(shares)):
        if shares[edge] > threshold:
            group[heirs[edge]] = group[givers[edge]]


@kernel
def _contrasts(members: Lists, sums: Array, means: Array, whole: Array, out: Array) -> None:
    for clique in range(len(out)):
        whole[:] = 0
        for at in span(members, clique):
            add_row(whole, 0, sums, members.item[at])
        area, error = whole[0, AREA], 0.0
        for moment in range(MOMENTS):
            whole[0, moment] /= area
        for at in span(members, clique):
            leaf = members.item[at]
            error += sums[leaf, AREA] * squared_distance(means, leaf, whole, 0)
        out[clique] = np.sqrt(error / area)
