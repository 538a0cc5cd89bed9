"""`tune`"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.errors import InputError, UsageError
from vidseg_cli.jobs.run import Run
from vidseg_cli.jobs.scoring import ScoreOptions, Scorer
from vidseg_cli.media.frames import open_frames
from vidseg_cli.media.manifest import identify
from vidseg_cli.media.masks import open_masks
from vidseg_cli.media.pairing import Partners, fitted_mask
from vidseg_cli.media.publishing import publishing
from vidseg_cli.media.source import Entry, Source
from vidseg_cli.media.stamps import objection_to_replacing_stamped, stamp
from vidseg_cli.media.text import as_yaml
from vidseg_cli.metrics.flicker import count_changes, track
from vidseg_cli.metrics.semantic import accuracy_figures, confusion, percentage
from vidseg_cli.motion.cuts import is_cut
from vidseg_cli.report.tables import as_text, comparison_rows, runs, summary_rows
from vidseg_cli.vgs.preparation import Observation
from vidseg_cli.vgs.settings import VgsSettings
from vidseg_cli.vgs.stream import solve_video
from vidseg_cli.vgs.tuning import CHOICES, Quality, search
from vidseg_cli.workers import Workers, thin_out

_LEAD_IN, _BLOCK = 6, 16
_MAX_BLOCKS, _MAX_BYTES = 12, 1 << 30


class _Member(NamedTuple):
    entry: Entry
    scores: Entry | None
    truth: Entry | None


class _Block(NamedTuple):
    """Consecutive frames around some truth, held in memory for trial after trial."""

    observations: list[Observation]
    truths: dict[int, Array]
    tracks: dict[int, tuple[Array, Array]]


@dataclass(frozen=True, kw_only=True)
class Tuning(ScoreOptions):
    video: Path
    truth: Path
    output: Path

    def run(self, run: Run) -> str:
        """Write the config, and return what to tell the user."""
        start = run.settings.vgs
        if start.solver == "argmax":
            raise UsageError("the argmax solver has no weights to tune")
        source = open_frames(self.video, run.threads, run.settings.input.allow_truncated)
        scorer = self.open_scorer(source, run.settings)
        inputs = [
            self.video,
            self.truth,
            *self.score_files().values(),
            Path(self.classes or self.truth),
        ]
        with (
            publishing(
                self.output, inputs, run.overwrite, objection_to_replacing_stamped
            ) as staged,
            Workers(run.threads) as workers,
            run.progress(None, "tuning", None, "trial") as bar,
        ):
            blocks, trials = self._load_blocks(run, source, scorer, workers), {}

            def measure(settings: VgsSettings) -> Quality:
                trials[settings] = figures = _trial(blocks, settings, scorer.table.names, workers)
                if figures["miou"] is None:
                    raise InputError(f"{self.truth}: labels nothing but void")
                bar.update()
                return Quality(figures["miou"], figures["flicker"])

            best = search(start, measure)
            config = run.settings.model_dump(
                mode="json", exclude_defaults=True, exclude={"pairing", "input"}
            )
            config["vgs"] = config.get("vgs", {}) | best.model_dump(include=set(CHOICES))
            staged.write_text(as_yaml(config), "utf-8")
            stamp(staged, identify(self.truth).checksum)
        figures = trials[best] | {"name": "after", "compared": trials[start] | {"name": "before"}}
        tables = summary_rows(runs(figures), "weights"), comparison_rows(figures)
        return "\n\n".join(
            [
                f"Tried {len(trials)} settings; figures in %, on the frames tuned on.",
                *map(as_text, tables),
            ]
        )

    def _load_blocks(
        self, run: Run, source: Source, scorer: Scorer, workers: Workers
    ) -> list[_Block]:
        pairing, (masks, decoder) = run.settings.pairing, open_masks(self.truth, scorer.table)
        truth = Partners(source, masks, pairing, excerpt=True)

        def load(members: list[_Member]) -> _Block:
            block = _Block([], {}, {})
            for number, (entry, scores, mask) in enumerate(members):
                frame = entry.load()
                block.observations.append(Observation(frame, scorer.logits(entry, frame, scores)))
                if mask:
                    block.truths[number] = fitted_mask(
                        mask.load(), mask.origin, frame.shape, pairing
                    )
            for number in range(len(members))[max(1, len(members) // 2 - 2) :][:4]:
                before, now = (each.frame for each in block.observations[number - 1 : number + 1])
                if before.shape == now.shape and not is_cut(before, now):
                    block.tracks[number] = track(before, now)
            return block

        groups = _around_truth(
            _Member(entry, scorer.partner(entry), truth.take(entry)) for entry in source
        )
        if (first := next(groups, None)) is None:
            truth.finish()
            raise InputError(f"{self.truth}: has no mask for {self.video}")
        frame, scores, *_ = load(first[:1]).observations[0]
        affordable = _MAX_BYTES // (_BLOCK * (3 * frame.nbytes + scores.nbytes))
        chosen = thin_out(chain([first], groups), min(max(affordable, 2), _MAX_BLOCKS))
        truth.finish()
        scorer.finish()
        blocks = list(workers.map(load, chosen))
        decoder.warn_of_strays()
        return blocks


def _around_truth(members: Iterable[_Member]) -> Iterator[list[_Member]]:
    """Stretches of one sequence, each of which starts a little before a labelled frame."""
    recent: deque[_Member] = deque(maxlen=_LEAD_IN)
    block: list[_Member] = []
    for member in members:
        last = (block or recent or [member])[-1]
        if len(block) == _BLOCK or last.entry.sequence != member.entry.sequence:
            yield from [block] if block else []
            block = []
            recent.clear()
        if block or member.truth:
            block = [*(block or recent), member]
        else:
            recent.append(member)
    yield from [block] if block else []


def _trial(
    blocks: list[_Block], settings: VgsSettings, names: list[str], workers: Workers
) -> dict[str, Any]:
    def solve(block: _Block) -> tuple[Array, Array]:
        labels = [each.labels for each in solve_video(block.observations, settings, Workers())]
        counts = [confusion(labels[at], truth, len(names)) for at, truth in block.truths.items()]
        changes = [
            count_changes(labels[at - 1], labels[at], tracks) for at, tracks in block.tracks.items()
        ]
        return np.sum(counts, axis=0), sum(changes, np.zeros(2, int))

    counts, changes = (
        np.sum(each, axis=0) for each in zip(*workers.map(solve, blocks), strict=True)
    )
    return {
        "frames": sum(len(block.observations) for block in blocks),
        "scored_frames": sum(len(block.truths) for block in blocks),
        "flicker": percentage(*changes),
        **accuracy_figures(counts, names),
    }
