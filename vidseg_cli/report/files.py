"""The contents of a report folder."""

import json
from typing import Any

from vidseg_cli.report.charts import as_png, confusion_chart
from vidseg_cli.report.tables import as_csv, class_rows, confusion_rows, parts, summary_rows


def report_files(figures: dict[str, Any]) -> dict[str, bytes]:
    files = {
        "report.json": json.dumps(figures, indent=1).encode(),
        "summary.csv": as_csv(summary_rows(parts(figures), "sequence")),
    }
    if figures["scored_frames"]:
        files["classes.csv"] = as_csv(class_rows(figures))
        files["confusion.csv"] = as_csv(confusion_rows(figures))
        files["confusion.png"] = as_png(confusion_chart(figures))
    return files
