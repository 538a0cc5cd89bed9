"""Opening masks of either kind, by their manifest or else by the options."""

from pathlib import Path
from typing import NamedTuple

from vidseg_cli.errors import InputError, UsageError
from vidseg_cli.media.classes import ClassTable, load_table
from vidseg_cli.media.frames import require
from vidseg_cli.media.manifest import Manifest, read_manifest
from vidseg_cli.media.masks import MaskDecoder, open_masks
from vidseg_cli.media.source import Source
from vidseg_cli.media.tubes import open_ids


class LabelSet(NamedTuple):
    source: Source
    manifest: Manifest | None
    decoder: MaskDecoder | None
    """None for tubes."""

    @property
    def table(self) -> ClassTable | None:
        return self.decoder.table if self.decoder else None

    def warn_of_strays(self) -> None:
        if self.decoder:
            self.decoder.warn_of_strays()


def open_labels(path: Path, classes: str | ClassTable | None, kind: str | None = None) -> LabelSet:
    require(path)
    manifest = read_manifest(path)
    kind = manifest.kind if manifest else kind or "semantic"
    if kind == "tubes":
        return LabelSet(open_ids(path), manifest, None)
    if kind != "semantic":
        raise InputError(f"{path}: is a {kind} output, which holds no masks")
    table = (
        load_table(classes)
        if isinstance(classes, str)
        else classes or (manifest and manifest.classes)
    )
    if not table:
        raise UsageError(
            f"{path}: has no manifest, so give its class table with --classes, or --kind tubes"
        )
    source, decoder = open_masks(path, table)
    return LabelSet(source, manifest, decoder)
