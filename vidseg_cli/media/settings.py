"""Settings for reading and writing files."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from vidseg_cli.section import Section

MaskStyle = Literal["palette", "grey", "rgb", "ids"]


class InputSettings(Section):
    start: int = Field(default=0, ge=0)
    """The first frame to work on, counted from 0."""
    end: int | None = Field(default=None, ge=1)
    """The frame before which to stop."""
    every: int = Field(default=1, ge=1)
    """Work on every nth frame from `start`."""
    allow_truncated: bool = False
    """Use what there is of a video that ends early, with a warning, instead of failing."""

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if self.end is not None and self.end <= self.start:
            raise ValueError("end must come after start")
        return self

    def selects(self, number: int) -> bool:
        return number in range(self.start, self.end or number + 1, self.every)

    def count(self, frames: int) -> int:
        """How many it selects from so many frames."""
        return len(range(self.start, min(self.end or frames, frames), self.every))


class PairingSettings(Section):
    by: Literal["stem", "number", "order"] = "stem"
    """What a mask shares with its frame: the stem, the last number in it, or its position."""
    offset: int = 0
    """A mask's number or position, less its frame's. 1 if masks count from 1 and frames from 0."""
    resize: bool = False
    """Resize a mask that differs in size from its frame, by nearest neighbour."""

    @model_validator(mode="after")
    def _offset_needs_numbers(self) -> Self:
        if self.offset and self.by == "stem":
            raise ValueError("an offset needs pairing by number or order")
        return self


class OutputSettings(Section):
    style: MaskStyle = "palette"
    """Semantic masks as class indices with a `palette` or without (`grey`), as the table's colours
    (`rgb`), or as the table's mask values (`ids`)."""


class ScoreSettings(Section):
    layout: Literal["auto", "class-first", "class-last"] = "auto"
    """Which axis of scores from files or a network holds the classes."""
    kind: Literal["auto", "logits", "probabilities"] = "auto"
    """What their values are. Log-probabilities are logits."""


class NetworkSettings(Section):
    width: int | None = Field(default=None, ge=1, le=8192)
    """The width to which frames are resized for `--onnx`. `null` is the network's own if that is
    fixed, and otherwise the frame's."""
    height: int | None = Field(default=None, ge=1, le=8192)
    """The height, likewise."""
    scale: float = Field(default=255, gt=0)
    """The network is given (level / scale - mean) / std, unless it takes bytes."""
    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    """In the network's channel order. The default is ImageNet's."""
    std: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (0.229, 0.224, 0.225)
    """Likewise."""
    channels: Literal["rgb", "bgr"] = "rgb"
    """The order in which the network takes the colours."""
    output: str | None = None
    """The name of the output that holds the scores. `null` is the first."""
