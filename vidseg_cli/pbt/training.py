"""Training a classifier from labelled frames."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from vidseg_cli.arrays import VOID, Array, resize_labels, seeded
from vidseg_cli.pbt.channels import frame_channels, working_frame
from vidseg_cli.pbt.classifier import Classifier, Stage, as_context, stage_planes
from vidseg_cli.pbt.features import Pool, cell_features, draw_pool, narrow_pool
from vidseg_cli.pbt.forest import Forest, join
from vidseg_cli.pbt.growing import SampleTable, bin_samples, grow_tree
from vidseg_cli.pbt.settings import PbtSettings
from vidseg_cli.pbt.views import View, draw_view
from vidseg_cli.workers import Workers

_FOLDS = 4
_STRETCHES_PER_FOLD = 3
MAX_VIEWS = 2400
_TRIAL_TREES, _TRIAL_SHARE = 2, 5
_VIEW, _POOL, _CELLS, _TREE, _TRIAL = range(5)


class TooFewLabelsError(ValueError):
    """No cell of some stage has a label."""


class Example(NamedTuple):
    """A labelled frame at working size."""

    frame: Array
    mask: Array


def working_example(frame: Array, mask: Array, settings: PbtSettings) -> Example:
    """Small frames are enlarged up to twice, so that their cells can follow fine shapes."""
    frame = working_frame(frame, min(settings.side, 2 * min(frame.shape[:2])))
    return Example(frame, resize_labels(mask, frame.shape))


def train(
    examples: Sequence[Example],
    classes: int,
    settings: PbtSettings,
    workers: Workers,
    tree_done: Callable[[], object] = lambda: None,
) -> Classifier:
    """Train on examples in time order. At least one pixel must have a class."""
    trainer = _Trainer(examples, classes, settings, workers)
    side = min(settings.side, max(min(example.mask.shape) for example in examples))
    coarse = min(settings.coarse_stages, settings.stages - 1)
    sides = [max(side >> max(coarse - number, 0), 1) for number in range(settings.stages)]
    return Classifier(tuple(trainer.next_stage(each, tree_done) for each in sides))


class _Trainer:
    """Trains stage after stage.

    A later stage must learn from probabilities as faulty as those of unseen frames. So each tree
    leaves out a fold of the frames, and a frame's context comes from the trees that left it out.
    """

    def __init__(
        self, examples: Sequence[Example], classes: int, settings: PbtSettings, workers: Workers
    ) -> None:
        self.examples, self.classes, self.settings, self.workers = (
            examples,
            classes,
            settings,
            workers,
        )
        self.stages: list[Stage] = []
        self.views = _draw_views(examples, settings)
        self.contexts: list[Array | None] = [None] * len(self.views)
        self.folds = min(_FOLDS, len(examples), settings.trees)
        stretches = min(len(examples), self.folds * _STRETCHES_PER_FOLD)
        self.fold = [view.frame * stretches // len(examples) % self.folds for view in self.views]

    def next_stage(self, side: int, tree_done: Callable[[], object]) -> Stage:
        settings, number = self.settings, len(self.stages)
        if self.stages:
            self.contexts = list(self.workers.map(self._next_context, range(len(self.views))))
        pool = self._choose_features(side)
        table, fold_of_sample = self._sample_table(pool, side, 1)

        def grow(tree: int) -> Forest:
            is_last = number == settings.stages - 1
            samples = np.flatnonzero(fold_of_sample != tree % self.folds)
            if is_last or not len(samples):
                samples = np.arange(len(fold_of_sample))
            return grow_tree(table, samples, settings, seeded(settings.seed, _TREE, number, tree))

        trees = []
        for tree in self.workers.map(grow, range(settings.trees)):
            trees.append(tree)
            tree_done()
        self.stages.append(Stage(side, settings.ambiguity, pool, join(trees)))
        return self.stages[-1]

    def _choose_features(self, side: int) -> Pool:
        """Those of many that a trial forest, grown on part of the views, uses most."""
        settings, number = self.settings, len(self.stages)
        count = settings.features * settings.candidates
        pool = draw_pool(count, self.classes if number else 0, seeded(settings.seed, _POOL, number))
        if settings.candidates == 1:
            return pool
        table, _ = self._sample_table(pool, side, _TRIAL_SHARE)

        def uses(tree: int) -> Array:
            random = seeded(settings.seed, _TRIAL, number, tree)
            forest = grow_tree(table, np.arange(len(table.labels)), settings, random)
            return np.bincount(forest.feature, minlength=count)

        total = np.sum([*self.workers.map(uses, range(_TRIAL_TREES))], axis=0)
        return narrow_pool(pool, np.sort(np.argsort(-total, kind="stable")[: settings.features]))

    def _sample_table(self, pool: Pool, side: int, step: int) -> tuple[SampleTable, Array]:
        """Samples from every `step`th view that has labels, and the fold of each."""
        masks = [view.cell_labels(self.examples[view.frame].mask, side) for view in self.views]
        used = [index for index, mask in enumerate(masks) if (mask != VOID).any()][::step]
        if not used:
            raise TooFewLabelsError("its labelled areas are too small to learn from")
        cells = self._draw_cells([masks[index] for index in used], self.settings.samples // step)
        ends = np.cumsum([len(chosen) for chosen in cells])
        values = np.empty((ends[-1], len(pool.probes)), np.uint8)

        def fill(part: tuple[int, Array, int]) -> Array:
            index, chosen, end = part
            channels = self._channels(index, side)
            rows, columns = np.divmod(chosen, channels.shape[2])
            planes = stage_planes(pool, channels, self.contexts[index])
            cell_features(planes, rows, columns, values[end - len(chosen) : end])
            labels: Array = masks[index][rows, columns]
            return labels

        labels = np.concatenate([*self.workers.map(fill, zip(used, cells, ends, strict=True))])
        fold_of_sample = np.repeat(np.take(self.fold, used), np.diff(ends, prepend=0))
        return bin_samples(values, labels, self.classes), fold_of_sample

    def _channels(self, index: int, side: int) -> Array:
        view = self.views[index]
        return frame_channels(view.picture(self.examples[view.frame].frame), side)

    def _next_context(self, index: int) -> Array:
        stage = self.stages[-1]
        strangers = stage.forest.roots[self.fold[index] :: self.folds].copy()
        stage = stage._replace(forest=stage.forest._replace(roots=strangers))
        return as_context(
            stage.probabilities(self._channels(index, stage.side), self.contexts[index])
        )

    def _draw_cells(self, masks: Sequence[Array], most: int) -> list[Array]:
        """Flat cell indices for each view, drawn so that rare classes get more than their share."""
        settings = self.settings
        area = np.sum([np.bincount(mask.ravel(), minlength=VOID + 1) for mask in masks], axis=0)
        rate = np.maximum(area, 1.0) ** -settings.balance
        rate[VOID] = 0
        rate *= min(most, area[:VOID].sum()) / np.dot(rate, area)
        random = seeded(settings.seed, _CELLS, len(self.stages))
        repeats = ((rate[labels.ravel()] + random.random(labels.size)) for labels in masks)
        return [np.repeat(np.arange(len(times)), times.astype(np.intp)) for times in repeats]


def _draw_views(examples: Sequence[Example], settings: PbtSettings) -> list[View]:
    random = seeded(settings.seed, _VIEW)
    copies = min(settings.views, max(1, MAX_VIEWS // len(examples)))
    may_mirror = len(examples) >= settings.mirror_from
    return [
        draw_view(index, example.mask.shape, min(copy, 1), may_mirror and copy % 2 == 1, random)
        for index, example in enumerate(examples)
        for copy in range(copies)
    ]
