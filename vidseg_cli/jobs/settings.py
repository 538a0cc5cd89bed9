"""All settings together, and how a file, `--set` and flags combine into them."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from vidseg_cli.crf.settings import CrfSettings
from vidseg_cli.errors import InputError, UsageError
from vidseg_cli.media.settings import (
    InputSettings,
    NetworkSettings,
    OutputSettings,
    PairingSettings,
    ScoreSettings,
)
from vidseg_cli.media.text import first_problem, parse_yaml, read_text
from vidseg_cli.pbt.settings import PbtSettings
from vidseg_cli.report.settings import RenderSettings
from vidseg_cli.section import Section
from vidseg_cli.vgs.settings import VgsSettings


class Settings(Section):
    pbt: PbtSettings = PbtSettings()
    vgs: VgsSettings = VgsSettings()
    crf: CrfSettings = CrfSettings()
    input: InputSettings = InputSettings()
    scores: ScoreSettings = ScoreSettings()
    network: NetworkSettings = NetworkSettings()
    pairing: PairingSettings = PairingSettings()
    output: OutputSettings = OutputSettings()
    render: RenderSettings = RenderSettings()


_KEYS = [f"{name}.{key}" for name, section in Settings() for key in type(section).model_fields]


def resolve_settings(
    config: Path | None, assignments: Iterable[str], flags: Mapping[str, Any]
) -> Settings:
    """A flag beats an assignment, which beats the file, which beats the default."""
    try:
        given = [(str(config), key, value) for key, value in _read_config(config)] if config else []
        given += [("--set", *_parse_assignment(assignment)) for assignment in assignments]
    except InputError as error:
        raise UsageError(str(error)) from error
    given += [("options", key, value) for key, value in flags.items()]
    sections: dict[str, dict[str, Any]] = {}
    for origin, key, value in given:
        if key not in _KEYS:
            near = [known for known in _KEYS if known.endswith(f".{key}")] or get_close_matches(
                key, _KEYS, 1
            )
            hint = f"; did you mean '{near[0]}'?" if near else ""
            raise UsageError(f"{origin}: unknown setting {key!r}{hint}")
        section, name = key.split(".")
        sections.setdefault(section, {})[name] = value
    try:
        return Settings.model_validate(sections)
    except ValidationError as error:
        problem = first_problem(error)
        origin = [origin for origin, key, _ in given if key.startswith(problem.split(":")[0])][-1]
        raise UsageError(f"{origin}: {problem}") from error


def _read_config(path: Path) -> Iterable[tuple[str, Any]]:
    sections = parse_yaml(read_text(path), path) or {}
    if not isinstance(sections, dict):
        raise InputError(f"{path}: should hold sections such as 'vgs:', each with its settings")
    for name, section in sections.items():
        if isinstance(section, dict):
            yield from ((f"{name}.{key}", value) for key, value in section.items())
        elif name not in Settings.model_fields:
            yield str(name), section
        elif section is not None:
            raise InputError(f"{path}: '{name}' should hold lines of 'key: value'")


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    key, equals, value = assignment.partition("=")
    if not equals:
        raise InputError(f"--set: expected section.key=value, not {assignment!r}")
    return key.strip(), parse_yaml(value, f"--set {key}")
