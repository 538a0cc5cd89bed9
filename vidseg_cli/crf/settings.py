"""Settings of the CRF. Sizes are in pixels of a 240x160 frame, and scale with the frame's area."""

from typing import Literal

from pydantic import Field

from vidseg_cli.section import Section


class CrfSettings(Section):
    leaf_size: float = Field(default=240, ge=1, le=1e6)
    """Pixels merge into leaves while that adds less than this squared colour error."""
    tube_size: float = Field(default=60_000, ge=0, le=1e7)
    """The cost of starting a label. Larger gives fewer, coarser tubes. With `--tubes`, the
    tubes that are merged start at a sixth of it."""
    max_side: int = Field(default=1080, ge=16)
    """Frames whose shorter side is longer are worked on at this size. Masks keep the full size."""
    flow_side: int = Field(default=80, ge=16, le=4096)
    """The shorter side of the pictures on which optical flow is computed."""
    overlap: float = Field(default=0.5, ge=0.5, lt=1)
    """T: the share of a leaf that must land on another for the two to share a temporal clique."""
    colour_scale: float = Field(default=6, ge=0.1, le=1000)
    """The LUV distance that counts as a d_c of 1."""
    weigh_by_size: bool = True
    """Weigh terms by area and by length of contact, and square d_c in the unary term."""
    unary_weight: float = Field(default=240, ge=0, le=1e4)
    """θu, the weight of a leaf's colour distance from its label."""
    compactness: float = Field(default=0.25, ge=0, le=1000)
    """The cost of a leaf's squared distance from its label's track, for each pixel."""
    spatial_weight: float = Field(default=22, ge=0, le=1e4)
    """θb between neighbours in a frame."""
    temporal_weight: float = Field(default=130, ge=0, le=1e4)
    """θb between leaves that overlap after motion."""
    colour_share: float = Field(default=0.5, ge=0, le=1)
    """w: the share of colour, against flow and overlap, in the pairwise terms."""
    clique_weight: float = Field(default=50, ge=0, le=1e4)
    """γmax for each unit of a clique's size. 0 leaves the pairwise model."""
    spatial_cliques: bool = True
    """Whether the inner nodes of each frame's tree are cliques."""
    moves: Literal["expansion", "swap", "both", "none"] = "expansion"
    """How the energy is minimised. With `none`, only `--tubes` joins leaves into tubes."""
    refine: bool = True
    """With `--tubes`, merge first and solve the CRF over the merged tubes. Otherwise merge last."""
    cycles: int = Field(default=1, ge=1, le=100)
    """Most passes over all labels."""
    chunk: int = Field(default=8, ge=1, le=64)
    """New frames in each chunk. Chunks overlap by one frame."""
