"""`train-pbt`"""

import logging
from pathlib import Path

import numpy as np

from vidseg_cli.arrays import VOID
from vidseg_cli.errors import InputError, blaming
from vidseg_cli.jobs.run import Run
from vidseg_cli.media.classes import ClassTable, load_table
from vidseg_cli.media.frames import open_frames
from vidseg_cli.media.manifest import identify
from vidseg_cli.media.masks import open_masks
from vidseg_cli.media.models import ModelHeader, objection_to_replacing_model, write_model
from vidseg_cli.media.pairing import fitted_mask, pair
from vidseg_cli.media.publishing import publishing
from vidseg_cli.media.source import Entry
from vidseg_cli.pbt.storage import to_arrays
from vidseg_cli.pbt.training import MAX_VIEWS, Example, TooFewLabelsError, train, working_example
from vidseg_cli.workers import Workers, thin_out

_log = logging.getLogger(__name__)


def train_model(run: Run, frames_path: Path, labels_path: Path, classes: str, out: Path) -> None:
    table, settings = load_table(classes), run.settings
    frames = open_frames(frames_path, run.threads)
    masks, decoder = open_masks(labels_path, table)
    inputs = (frames_path, labels_path, Path(classes))

    def load(entries: tuple[Entry, Entry]) -> Example:
        frame = entries[0].load()
        mask = fitted_mask(entries[1].load(), entries[1].origin, frame.shape, settings.pairing)
        return working_example(frame, mask, settings.pbt)

    with (
        publishing(out, inputs, run.overwrite, objection_to_replacing_model) as staged,
        Workers(run.threads) as workers,
    ):
        loaded = workers.map(load, pair(frames, masks, settings.pairing, excerpt=True))
        examples = thin_out(run.progress(loaded, "reading", masks.expected_count), MAX_VIEWS)
        decoder.warn_of_strays()
        _check_classes(examples, table, labels_path)
        _log.info(f"training on {len(examples)} labelled frames")
        with (
            run.progress(None, "training", settings.pbt.stages * settings.pbt.trees, "tree") as bar,
            blaming(labels_path, "cannot be used", TooFewLabelsError),
        ):
            classifier = train(examples, len(table.classes), settings.pbt, workers, bar.update)
        header = ModelHeader(
            classes=table,
            frame_size=examples[0].frame.shape[1::-1],
            settings=settings.model_dump(include={"pbt", "pairing"}),
            inputs={"frames": identify(frames_path), "labels": identify(labels_path)},
        )
        write_model(staged, header, to_arrays(classifier))


def _check_classes(examples: list[Example], table: ClassTable, labels_path: Path) -> None:
    area = np.sum([np.bincount(each.mask.ravel(), minlength=VOID + 1) for each in examples], axis=0)
    absent = [name for name, pixels in zip(table.names, area, strict=False) if not pixels]
    if len(table.classes) - len(absent) < 2:
        hint = "; for masks of 0 and 255 give --classes binary" if area[VOID] else ""
        raise InputError(f"{labels_path}: shows fewer than two classes of '{table.name}'{hint}")
    if absent:
        _log.warning(
            f"{labels_path}: the model cannot learn what no mask shows: {', '.join(absent)}"
        )
