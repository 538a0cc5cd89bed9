"""Settings of Video Graph-Shifts. Weights are in nats, like the unary term."""

from typing import Literal

from pydantic import Field

from vidseg_cli.section import Section

LOWEST_FLOOR = 1e-5


class VgsSettings(Section):
    solver: Literal["vgs", "mrf", "argmax"] = "vgs"
    """`mrf` leaves out everything temporal. `argmax` is the scores alone."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    """Seed of the random coarsening."""
    max_side: int = Field(default=1080, ge=16)
    """Frames whose shorter side is longer are worked on at this size. Masks keep the full size."""
    unary_weight: float = Field(default=1, gt=0, le=2)
    """λ1, the weight of the scores."""
    probability_floor: float = Field(default=0.012, ge=LOWEST_FLOOR, lt=1)
    """No class counts as less likely than this, relative to the likeliest."""
    potts_weight: float = Field(default=2, ge=0, le=16)
    """λ2, the cost of a label boundary between two pixels of one colour."""
    edge_contrast: float = Field(default=0.9, ge=0.001)
    """The colour step, in units of the frame's mean step, that cuts that cost to 1/e."""
    edge_floor: float = Field(default=0.02, ge=0, le=1)
    """The share of λ2 that no colour step removes. 1 is the plain Potts model."""
    temporal_weight: float = Field(default=1.5, ge=0, le=16)
    """λ3, the cost of a label that a pixel's temporal link does not support."""
    small_class_ease: float = Field(default=0.22, ge=0, le=1)
    """λ3 shrinks by a class's relative area to this power, since lag harms small things most."""
    link_falloff: float = Field(default=0.014, ge=0, le=1)
    """α: how fast a link's support fades with colour distance (summed over R, G and B)."""
    link_stiffness: int = Field(default=90, ge=0, le=1000)
    """Colour distance charged to a link for leaving its initial position."""
    link_start: Literal["flow", "nodes", "same"] = "flow"
    """Where links start: dense flow, the motion of coarse nodes, or the same position."""
    tolerance: float | None = Field(default=0.6, ge=0.001)
    """Mismatch along the flow, relative to the texture there, at which trust falls to 1/e.
    `null` trusts every link."""
    smoothing: float = Field(default=0.75, ge=0, lt=1)
    """How far scores spread within areas of one colour. 0 turns it off."""
    smoothing_contrast: float = Field(default=0.45, ge=0.001)
    """The colour step, in units of the frame's mean step, that cuts that spread to 1/e."""
    memory: float = Field(default=0.55, ge=0, le=1)
    """The weight that earlier frames' scores keep with each step along the flow. 0 turns it off."""
    foresight: float = Field(default=0.84, ge=0, le=1)
    """The same for later frames. It is higher, since the links already carry the past."""
    look_ahead: int = Field(default=6, ge=0, le=64)
    """Later frames whose scores are fused in. 0 gives a causal stream."""
    keyframe_weight: float = Field(default=4, ge=0, le=12)
    """The cost of differing from a keyframe, close to it."""
    keyframe_reach: int = Field(default=40, ge=0, le=1000)
    """How many earlier frames a keyframe pulls, memory permitting. None if `look_ahead` is 0."""
    grouping: Literal["boundaries", "frame"] = "boundaries"
    """Whether the hierarchy groups only doubtful pixels near label boundaries, or all pixels."""
    rounds: int = Field(default=3, ge=1, le=64)
    """How often a frame's hierarchy is built and shifted to convergence."""
    fresh_every: int = Field(default=1, ge=1)
    """Build a hierarchy on every nth frame only, and reuse it on the frames between."""
