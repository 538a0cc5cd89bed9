"""The base of each package's settings."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Typed, validated and frozen. A field's docstring is its entry in the settings reference."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )
