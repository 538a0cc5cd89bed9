"""Files that people type."""

import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from vidseg_cli.errors import InputError, blaming
from vidseg_cli.limits import MAX_TEXT_BYTES


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, so `1e-3` and `no` become what their setting's type says."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"'{key.value}' is given twice", key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)

    def construct_scalar(self, node: Any) -> Any:
        return None if not node.style and node.value in ("", "~", "null") else node.value


def read_text(path: Path) -> str:
    with blaming(path, "cannot be read"), path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{path}: is past the limit of {MAX_TEXT_BYTES:,} bytes")
    with blaming(path, "is not UTF-8 text; save it as UTF-8", UnicodeDecodeError):
        return data.decode("utf-8-sig")


def parse_yaml(text: str, source: Path | str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{source}: {line}{error.problem}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{source}: is not YAML: {str(error).splitlines()[0]}") from error


def first_problem(error: ValidationError) -> str:
    """A validation error as one line that names the key."""
    problem = error.errors()[0]
    key = ".".join(str(part) for part in problem["loc"])
    message = re.sub(r"^Value error, | or instance of \w+$", "", problem["msg"])
    given = (
        f" (got {problem['input']!r:.60})"
        if isinstance(problem["input"], str | float | int)
        else ""
    )
    return f"{key}: {message}{given}" if key else message


def as_yaml(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True)
