"""`demo`"""

from pathlib import Path

import yaml

from vidseg_cli.jobs import street
from vidseg_cli.jobs.evaluation import Evaluation
from vidseg_cli.jobs.rendering import Rendering
from vidseg_cli.jobs.run import Run
from vidseg_cli.jobs.semantic import SemanticJob
from vidseg_cli.jobs.training import train_model
from vidseg_cli.jobs.tubes import TubeJob
from vidseg_cli.media.classes import load_table
from vidseg_cli.media.manifest import Manifest
from vidseg_cli.media.naming import video_stem
from vidseg_cli.media.publishing import publishing, seal_folder
from vidseg_cli.media.stills import encode_png
from vidseg_cli.report.tables import as_text, readable, summary_rows

_TRAINING_FRAMES = (0, street.FRAMES // 2, street.FRAMES - 1)
_TUBES = 150


def run_demo(run: Run, folder: Path) -> str:
    """Run every step into `folder`, and return what to tell the user."""
    with publishing(folder, [], run.overwrite) as staged:
        frames, classes, model = staged / "frames", staged / "classes.yaml", staged / "model.npz"
        _draw_clip(frames, staged / "training-masks", staged / "truth", classes)
        train_model(run, frames, staged / "training-masks", str(classes), model)
        scores = {}
        for solver in ("argmax", "mrf", "vgs"):
            SemanticJob(video=frames, output=staged / solver, model=model).run(
                run.with_setting("vgs", solver=solver)
            )
            report, rival = (
                (staged / "report", staged / "argmax") if solver == "vgs" else (None, None)
            )
            scores[solver] = Evaluation(
                staged / solver, staged / "truth", None, frames, report, compare=rival
            ).run(run)
        TubeJob(video=frames, output=staged / "tubes", tubes=(_TUBES,)).run(run)
        tubes = Evaluation(staged / "tubes", staged / "truth", str(classes), frames).run(run)
        shown = tuple(staged / name for name in ("argmax", "vgs", "tubes"))
        Rendering(frames, shown, staged / "preview.mp4").run(run)
        few = run.with_setting("render", sheet_frames=2).with_setting("input", start=14, end=46)
        Rendering(frames, shown, staged / "preview.png").run(few)
        seal_folder(staged, Manifest(kind="demo"))
    heading = f"Trained on {len(_TRAINING_FRAMES)} frames and scored on the others; figures in %."
    ending = f"The files are in {folder}. Watch preview.mp4, and open report/report.html."
    return "\n\n".join([heading, as_text(summary_rows(scores, "solver")), readable(tubes), ending])


def _draw_clip(frames: Path, training_masks: Path, truth: Path, classes: Path) -> None:
    for folder in (frames, training_masks, truth):
        folder.mkdir(parents=True)
    entries = [{"name": name, "colour": colour} for name, colour in street.CLASSES.items()]
    classes.write_text(yaml.safe_dump({"classes": entries}, sort_keys=False))
    palette = load_table(str(classes)).palette
    for number, (frame, labels) in enumerate(street.street_clip()):
        name = f"{video_stem(number)}.png"
        (frames / name).write_bytes(encode_png(frame))
        masks = training_masks if number in _TRAINING_FRAMES else truth
        (masks / name).write_bytes(encode_png(labels, palette))
