"""The report as one HTML page that needs no other file."""

import base64
import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from vidseg_cli.arrays import Array, resize_labels
from vidseg_cli.motion.flow import shrink
from vidseg_cli.report.charts import RUN_COLOURS, Timeline, as_png, timeline_chart
from vidseg_cli.report.overlays import coloured, errors
from vidseg_cli.report.tables import HEADINGS, comparison_rows, parts, runs, summary_rows

_PICTURE_SIDE = 480


class Frame(NamedTuple):
    moment: tuple[str, float | None, float | None]
    labels: Array
    truth: Array
    image: Array | None


def report_page(
    figures: dict[str, Any],
    confusion: bytes | None,
    timelines: Sequence[Timeline],
    worst: Sequence[Frame],
    palette: bytes,
) -> str:
    environment = Environment(
        loader=PackageLoader("vidseg_cli", "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    timeline, has_classes = timeline_chart(timelines), confusion is not None
    return environment.get_template("page.html").render(
        figures=figures,
        runs=runs(figures),
        run_colours=RUN_COLOURS,
        digits=2 if figures["kind"] == "semantic" else 3,
        headings={key: text for key, text in HEADINGS.items() if figures.get(key) is not None},
        sequences=summary_rows(parts(figures), "sequence") if len(parts(figures)) > 1 else None,
        comparison=comparison_rows(figures) if has_classes and "compared" in figures else None,
        colours=[f"#{palette[at : at + 3].hex()}" for at in range(0, len(palette), 3)],
        confusion=confusion and _address(confusion, "png"),
        timeline=timeline and _address(as_png(timeline), "png"),
        worst=[(frame.moment, _pictures(frame, palette)) for frame in worst],
    )


def _pictures(frame: Frame, palette: bytes) -> dict[str, str]:
    scale = min(1, _PICTURE_SIDE / max(frame.labels.shape))
    shape = tuple(max(1, round(length * scale)) for length in frame.labels.shape)
    labels, truth = resize_labels(frame.labels, shape), resize_labels(frame.truth, shape)
    drawn = {
        "truth": coloured(truth, palette),
        "prediction": coloured(labels, palette),
        "error": errors(labels, truth),
    }
    image = {} if frame.image is None else {"image": _encoded(shrink(frame.image, shape), "jpeg")}
    return image | {name: _encoded(picture, "png") for name, picture in drawn.items()}


def _encoded(picture: Array, form: str) -> str:
    Image.fromarray(picture).save(file := io.BytesIO(), form)
    return _address(file.getvalue(), form)


def _address(content: bytes, form: str) -> str:
    return f"data:image/{form};base64,{base64.b64encode(content).decode()}"
