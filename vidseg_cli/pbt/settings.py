"""Settings for training a classifier."""

from pydantic import Field

from vidseg_cli.section import Section

MAX_STAGES = 8
MAX_FEATURES = 8192
MAX_DEPTH = 24
MAX_SIDE = 1080


class PbtSettings(Section):
    seed: int = Field(default=0, ge=0)
    """Seed of all sampling."""
    side: int = Field(default=360, ge=16, le=MAX_SIDE)
    """Longest that a frame's shorter side may be when it is classified, in pixels."""
    stages: int = Field(default=3, ge=1, le=MAX_STAGES)
    """Auto-context stages. Each one after the first also sees the probabilities of the last."""
    coarse_stages: int = Field(default=2, ge=0)
    """How many of the first stages work at half the size of the next, for wider context."""
    trees: int = Field(default=4, ge=1, le=256)
    """Trees averaged in each stage."""
    depth: int = Field(default=11, ge=1, le=MAX_DEPTH)
    """Most boosted nodes on a path from the root."""
    rounds: int = Field(default=64, ge=1, le=64)
    """Most AdaBoost rounds in a node."""
    max_error: float = Field(default=0.48, gt=0, le=0.5)
    """A node stops boosting once its best stump has this weighted error."""
    sharpness: float = Field(default=3, gt=0, le=4)
    """Scales each node's H. At 1, the shallow nodes' histograms drown out rare classes."""
    ambiguity: float = Field(default=0.35, ge=0, lt=0.5)
    """ε: a sample whose q is this close to 1/2 goes to both children."""
    features: int = Field(default=1536, ge=64, le=MAX_FEATURES, multiple_of=64)
    """How many features a stage uses."""
    candidates: int = Field(default=3, ge=1, le=16)
    """Random features drawn for each one that is kept. A trial forest chooses among them."""
    samples: int = Field(default=1_200_000, ge=100)
    """Most training cells in a stage. Each takes a byte of memory per feature."""
    node_samples: int = Field(default=10_000, ge=50)
    """Most cells that one node is boosted on."""
    min_samples: int = Field(default=200, ge=2)
    """A node with fewer cells is a leaf."""
    balance: float = Field(default=0.45, ge=0, le=1)
    """Cells are drawn by class frequency to the minus this power: 1 makes all classes equal."""
    views: int = Field(default=6, ge=1, le=64)
    """Views of each frame: the frame itself, then copies that are zoomed and relit."""
    mirror_from: int = Field(default=30, ge=0)
    """With this many frames or more, half of the views are mirrored."""
