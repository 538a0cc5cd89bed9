"""`render`"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from vidseg_cli.arrays import Array, resize_labels
from vidseg_cli.errors import InputError
from vidseg_cli.jobs.label_sets import LabelSet, open_labels
from vidseg_cli.jobs.run import Run
from vidseg_cli.media.frames import open_frames
from vidseg_cli.media.manifest import checksum, identify
from vidseg_cli.media.pairing import Partners, fitted_mask
from vidseg_cli.media.previews import is_contact_sheet, video_frame, write_video
from vidseg_cli.media.publishing import publishing
from vidseg_cli.media.source import Entry, Source
from vidseg_cli.media.stamps import objection_to_replacing_stamped, stamp, stamped_recipe
from vidseg_cli.media.stills import encode_png
from vidseg_cli.motion.flow import shrink
from vidseg_cli.report.layout import Key, Lettering, grid
from vidseg_cli.report.overlays import with_labels, with_tubes
from vidseg_cli.workers import Workers, thin_out

_MAX_WIDTH = 4096
_SHEET_SIDE, _SHEET_WIDTH = 270, 1600
_MIN_WIDTH = 160


class _Shot(NamedTuple):
    frame: Entry
    masks: list[Entry | None]


@dataclass(frozen=True)
class Rendering:
    video: Path
    labels: tuple[Path, ...]
    output: Path
    classes: str | None = None
    kind: str | None = None

    def run(self, run: Run) -> None:
        is_sheet, inputs = is_contact_sheet(self.output), (self.video, *self.labels)
        source = open_frames(self.video, run.threads, run.settings.input.allow_truncated)
        sets = [open_labels(path, self.classes, self.kind) for path in self.labels]
        settings = run.settings.model_dump(include={"render", "input", "pairing"})
        recipe = checksum(
            [json.dumps([settings, *(identify(path).checksum for path in inputs)]).encode()]
        )
        if run.skip_existing and stamped_recipe(self.output) == recipe:
            return
        with (
            publishing(
                self.output, inputs, run.overwrite, objection_to_replacing_stamped
            ) as staged,
            Workers(run.threads) as workers,
        ):
            shots = iter(
                run.progress(_shots(run, source, sets), "rendering", sets[0].source.expected_count)
            )
            if (first := next(shots, None)) is None:
                raise InputError(f"{self.labels[0]}: has no mask for the chosen frames")
            canvas, shots = (
                _Canvas(run, sets, first.frame.load().shape, source.pixel_aspect, is_sheet),
                chain([first], shots),
            )
            if is_sheet:
                staged.write_bytes(encode_png(canvas.sheet(shots, workers)))
            else:
                frames = workers.map(
                    lambda shot: (shot.frame, video_frame(canvas.picture(shot))), shots
                )
                write_video(staged, frames, run.settings.render.quality, run.threads)
            stamp(staged, recipe)
        for each in sets:
            each.warn_of_strays()


def _shots(run: Run, source: Source, sets: Sequence[LabelSet]) -> Iterator[_Shot]:
    """The chosen frames that have a mask in any set."""
    partners = [Partners(source, each.source, run.settings.pairing, excerpt=True) for each in sets]
    for entry in source:
        if entry.number == run.settings.input.end:
            return
        masks = [each.take(entry) for each in partners]
        if any(masks) and run.settings.input.selects(entry.number):
            yield _Shot(entry, masks)
    for each in partners:
        each.finish()


class _Canvas:
    """A panel for each set, with square pixels and the shape of the first frame."""

    def __init__(
        self,
        run: Run,
        sets: Sequence[LabelSet],
        shape: tuple[int, ...],
        pixel_aspect: Fraction,
        is_sheet: bool,
    ) -> None:
        self._settings, self._sets = run.settings, sets
        height, width = shape[0], float(shape[1] * pixel_aspect)
        side = _SHEET_SIDE if is_sheet else run.settings.render.max_side
        scale = max(min(1, side / min(height, width)), _MIN_WIDTH / width)
        scale = min(scale, _MAX_WIDTH / max(height, width * len(sets)))
        self._shape = max(2, round(height * scale)), max(2, round(width * scale))
        self._keys: list[list[Key]] = [
            [(kind.name, kind.colours[0]) for kind in each.table.classes] if each.table else []
            for each in sets
        ]
        self._all_keys = tuple(dict.fromkeys(chain(*self._keys)))
        self._lettering = Lettering(len(sets) * self._shape[1], self._shape[0], self._all_keys)
        self._names = [each.source.path.resolve().name for each in sets]
        self._titles = [self._lettering.titles(self._names)] if len(sets) > 1 else []
        self._palettes = [each.table.palette if each.table else None for each in sets]

    def picture(self, shot: _Shot) -> Array:
        panels, masks = self._panels(shot)
        return np.vstack(
            [
                *self._titles,
                panels,
                self._lettering.legend(self._shown(masks, self._lettering.room)),
            ]
        )

    def sheet(self, shots: Iterator[_Shot], workers: Workers) -> Array:
        count = self._settings.render.sheet_frames
        kept = thin_out(shots, 4 * count)
        chosen = [
            kept[at] for at in np.unique(np.linspace(0, len(kept) - 1, count).round().astype(int))
        ]
        panels, masks = zip(*workers.map(self._panels, chosen), strict=True)
        titles = (
            self._lettering.titles([f"{shot.frame.stem}  {name}" for name in self._names])
            for shot in chosen
        )
        tiles = [np.vstack(parts) for parts in zip(titles, panels, strict=True)]
        sheet = grid(
            tiles, max(1, min(math.ceil(len(tiles) ** 0.5), _SHEET_WIDTH // panels[0].shape[1]))
        )
        lettering = Lettering(sheet.shape[1], self._shape[0], self._all_keys)
        return np.vstack([sheet, lettering.legend(self._shown([*chain(*masks)], lettering.room))])

    def _panels(self, shot: _Shot) -> tuple[Array, list[tuple[int, Array]]]:
        """The panels side by side, and each semantic mask with the number of its set."""
        full, opacity = shot.frame.load(), self._settings.render.opacity
        frame, panels, semantic = shrink(full, self._shape), [], []
        for number, (entry, palette) in enumerate(zip(shot.masks, self._palettes, strict=True)):
            if entry is None:
                panels.append(frame)
                continue
            mask = resize_labels(
                fitted_mask(entry.load(), entry.origin, full.shape, self._settings.pairing),
                self._shape,
            )
            panels.append(
                with_labels(frame, mask, palette, opacity)
                if palette
                else with_tubes(frame, mask, opacity)
            )
            semantic += [(number, mask)] if palette else []
        return cv2.hconcat(panels), semantic

    def _shown(self, masks: Sequence[tuple[int, Array]], room: int) -> tuple[Key, ...]:
        """All the keys if they fit, or else those of the largest classes in `masks`."""
        if len(self._all_keys) <= room:
            return self._all_keys
        areas = dict.fromkeys(self._all_keys, 0)
        for number, mask in masks:
            for key, area in zip(
                self._keys[number], np.bincount(mask[::4, ::4].ravel()), strict=False
            ):
                areas[key] += area
        largest = sorted(areas, key=areas.__getitem__, reverse=True)[:room]
        return tuple(key for key in self._all_keys if key in largest and areas[key])
