"""Where class scores come from: a model of ours, files, or a network. Solvers see no difference."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from vidseg_cli.arrays import Array
from vidseg_cli.errors import InputError, UsageError, blaming
from vidseg_cli.jobs.settings import Settings
from vidseg_cli.media.classes import ClassTable, is_numbering_of, load_table, numbered_table
from vidseg_cli.media.frames import require
from vidseg_cli.media.manifest import file_checksum, read_manifest
from vidseg_cli.media.models import model_path, read_model
from vidseg_cli.media.network import Network
from vidseg_cli.media.pairing import Partners
from vidseg_cli.media.scores import ScoreFormat, StackSource, open_scores
from vidseg_cli.media.settings import PairingSettings, ScoreSettings
from vidseg_cli.media.source import Entry, Source
from vidseg_cli.pbt.classifier import Classifier
from vidseg_cli.pbt.storage import from_arrays

SAMPLES = 25
"""How many frames may be looked at to tell what their scores are."""


class Scorer(ABC):
    table: ClassTable
    sections: frozenset[str] = frozenset()
    """The sections of the settings on which the scores depend."""

    @abstractmethod
    def logits(self, entry: Entry, frame: Array, partner: Entry | None) -> Array:
        """float32 (classes, rows, columns). Any thread may call it."""

    def partner(self, entry: Entry) -> Entry | None:
        """Called for every frame of the source, in order."""
        return None

    def finish(self) -> None:  # noqa: B027
        """Called after the source's last frame."""


@dataclass(frozen=True, kw_only=True)
class ScoreOptions:
    model: Path | None = None
    scores: Path | None = None
    onnx: Path | None = None
    classes: str | None = None

    def score_files(self) -> dict[str, Path]:
        given = {
            "model": self.model and model_path(self.model),
            "scores": self.scores,
            "onnx": self.onnx,
        }
        files = {role: path for role, path in given.items() if path}
        if len(files) != 1:
            raise UsageError("give exactly one of --model, --scores and --onnx")
        return files

    def check_scoring(self) -> None:
        """Raise what would be wrong for every input."""
        ((role, path),) = self.score_files().items()
        table = load_table(self.classes) if self.classes else None
        if role == "model":
            _ModelScorer(path, table)
        elif role == "onnx":
            require(path)

    def open_scorer(self, source: Source, settings: Settings) -> Scorer:
        ((role, path),) = self.score_files().items()
        table = load_table(self.classes) if self.classes else None
        if role == "model":
            return _ModelScorer(path, table)
        return (_FileScorer if role == "scores" else _NetworkScorer)(path, table, source, settings)


def load_classifier(path: Path) -> tuple[Classifier, ClassTable]:
    require(path)
    return _unpacked(path, file_checksum(path))


@lru_cache(maxsize=1)
def _unpacked(path: Path, checksum: str) -> tuple[Classifier, ClassTable]:
    """The inputs of a batch share one model, unless its file changes."""
    header, arrays = read_model(path)
    with blaming(path, "is not an intact vidseg model", ValueError):
        return from_arrays(arrays, len(header.classes.classes)), header.classes


class _ModelScorer(Scorer):
    def __init__(self, path: Path, table: ClassTable | None) -> None:
        self._classifier, own = load_classifier(path)
        self.table = _agreeing(table, own, path)

    def logits(self, entry: Entry, frame: Array, partner: Entry | None) -> Array:
        return self._classifier.logits(frame)


class _FileScorer(Scorer):
    sections = frozenset({"scores", "pairing"})

    def __init__(
        self, path: Path, table: ClassTable | None, source: Source, settings: Settings
    ) -> None:
        self._files, manifest, form = open_scores(path), read_manifest(path), settings.scores
        if manifest and manifest.kind == "scores" and manifest.classes:
            table, form = (
                _agreeing(table, manifest.classes, path),
                ScoreSettings(layout="class-first", kind="logits"),
            )
        is_stack = isinstance(self._files, StackSource)
        pairing = PairingSettings(by="order") if is_stack else settings.pairing
        # Spare files do no harm, but a stack of another length may have slipped.
        self._partners = Partners(source, self._files, pairing, spares=not is_stack)
        samples = ((entry.load(), entry.origin) for entry in islice(self._files, SAMPLES))
        self._format = ScoreFormat.infer(
            samples, len(table.classes) if table else None, next(iter(source)).load().shape, form
        )
        self.table = table or numbered_table(self._format.classes)

    def partner(self, entry: Entry) -> Entry | None:
        return self._partners.take(entry)

    def logits(self, entry: Entry, frame: Array, partner: Entry | None) -> Array:
        if partner is None:
            raise InputError(f"{self._files.path}: has no scores for {entry.origin}")
        return self._format.logits(partner.load, partner.origin)

    def finish(self) -> None:
        self._partners.finish()


class _NetworkScorer(Scorer):
    sections = frozenset({"scores", "network"})

    def __init__(
        self, path: Path, table: ClassTable | None, source: Source, settings: Settings
    ) -> None:
        self._path, self._network = path, Network(path, settings.network)
        samples = (
            (self._network.scores(entry.load()), str(path)) for entry in islice(source, SAMPLES)
        )
        shape = next(iter(source)).load().shape
        self._format = ScoreFormat.infer(
            samples, len(table.classes) if table else None, shape, settings.scores
        )
        self.table = table or numbered_table(self._format.classes)

    def logits(self, entry: Entry, frame: Array, partner: Entry | None) -> Array:
        return self._format.logits(
            self._network.scores(frame).view, f"{self._path}, on {entry.origin}"
        )


def _agreeing(given: ClassTable | None, own: ClassTable, path: Path) -> ClassTable:
    if given and given.names != own.names and not is_numbering_of(own, given):
        raise InputError(f"{path}: its classes are not those of '{given.name}'")
    return given or own
