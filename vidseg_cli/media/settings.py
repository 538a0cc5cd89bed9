"""Settings for reading and writing files."""

from typing import Literal, Self

from pydantic import model_validator

from vidseg_cli.section import Section

MaskStyle = Literal["palette", "grey", "rgb", "ids"]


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
