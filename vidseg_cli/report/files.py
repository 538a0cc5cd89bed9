"""The contents of a report folder."""

import json
from collections.abc import Sequence
from typing import Any

from vidseg_cli.report.charts import Timeline, as_png, confusion_chart
from vidseg_cli.report.page import Frame, report_page
from vidseg_cli.report.tables import (
    as_csv,
    class_rows,
    comparison_rows,
    confusion_rows,
    parts,
    summary_rows,
)


def report_files(
    figures: dict[str, Any], timelines: Sequence[Timeline], worst: Sequence[Frame], palette: bytes
) -> dict[str, bytes]:
    """There is a timeline for each run. The worst frames are the first run's."""
    files = {
        "report.json": json.dumps(figures, indent=1).encode(),
        "summary.csv": as_csv(summary_rows(parts(figures), "sequence")),
    }
    if figures["kind"] == "semantic":
        files["frames.csv"] = as_csv([["frame", "accuracy", "flicker"], *map(list, timelines[0])])
        if figures["scored_frames"]:
            files["classes.csv"] = as_csv(class_rows(figures))
            files["confusion.csv"] = as_csv(confusion_rows(figures))
            files["confusion.png"] = as_png(confusion_chart(figures))
            if "compared" in figures:
                files["comparison.csv"] = as_csv(comparison_rows(figures))
    page = report_page(figures, files.get("confusion.png"), timelines, worst, palette)
    return files | {"report.html": page.encode(errors="replace")}
