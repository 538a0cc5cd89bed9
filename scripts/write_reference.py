"""Write the pages of docs/ that come from the commands and the settings themselves."""

from pathlib import Path

import click
import yaml

from vidseg_cli.cli import main
from vidseg_cli.jobs.settings import Settings

DOCS = Path(__file__).parent.parent / "docs"
NOTICE = "<!-- Written by `make docs`. -->"
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def commands_page() -> str:
    parts = [
        f"{NOTICE}\n# Commands",
        "Results go to stdout, and diagnostics to stderr. Progress bars show only on a terminal.\n"
        "The exit status is 0 if all was done, 1 if some input failed, and 2 for wrong usage or\n"
        "settings. `python -m vidseg_cli` is the same program.",
    ]
    root = click.Context(main, info_name="vidseg", terminal_width=98, **main.context_settings)
    for name, command in main.commands.items():
        text = command.get_help(click.Context(command, root, name))
        parts.append(f"## {name}\n\n```text\n{text}\n```")
    return "\n\n".join(parts) + "\n"


def settings_page() -> str:
    parts = [
        f"{NOTICE}\n# Settings",
        "A flag beats `--set section.key=value`, which beats the file given with `-c`, which\n"
        "beats the default. `vidseg config` prints the result. A file is UTF-8 YAML, in which\n"
        "an unknown or repeated key is an error:",
        "```yaml\nvgs:\n  look_ahead: 0\n  potts_weight: 2.5\n```",
        "Sizes in `crf` are in pixels of a 240x160 frame, and scale with the frame's area.\n"
        "Weights in `vgs` are in nats.",
    ]
    for name, section in Settings():
        rows = [f"## {name}\n", "| key | default | values | meaning |", "|---|---|---|---|"]
        for key, field in section.model_json_schema()["properties"].items():
            default = yaml.safe_dump([field["default"]], default_flow_style=True).strip()[1:-1]
            meaning = " ".join(field["description"].split())
            rows.append(f"| `{key}` | `{default}` | {allowed(field)} | {meaning} |")
        parts.append("\n".join(rows))
    return "\n\n".join(parts) + "\n"


def allowed(field: dict) -> str:
    if "anyOf" in field:
        return " or ".join(map(allowed, field["anyOf"]))
    bounds = [f"{sign} {field[key]:.10g}" for key, sign in BOUNDS.items() if key in field]
    return ", ".join(field.get("enum") or [field["type"], *bounds])


PAGES = {DOCS / "commands.md": commands_page, DOCS / "settings.md": settings_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), "utf-8")
