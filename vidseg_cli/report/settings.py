"""Settings of previews."""

from pydantic import Field

from vidseg_cli.section import Section


class RenderSettings(Section):
    opacity: float = Field(default=0.5, ge=0, le=1)
    """How much the class colours cover the video."""
    max_side: int = Field(default=1080, ge=16, le=2160)
    """A frame whose shorter side is longer is shown at this size."""
    quality: int = Field(default=20, ge=1, le=51)
    """H.264's rate factor. Lower is sharper and larger."""
    sheet_frames: int = Field(default=12, ge=1, le=100)
    """How many frames a contact sheet shows."""
