"""`export`"""

from pathlib import Path

from vidseg_cli.errors import InputError, UsageError
from vidseg_cli.jobs.label_sets import open_labels
from vidseg_cli.jobs.run import Run
from vidseg_cli.media.cvat import CvatLabels, write_archive
from vidseg_cli.media.manifest import identify
from vidseg_cli.media.naming import without_role
from vidseg_cli.media.publishing import publishing
from vidseg_cli.media.source import Entry
from vidseg_cli.media.stamps import objection_to_replacing_stamped, stamp
from vidseg_cli.workers import Workers


def export_cvat(run: Run, path: Path, classes: str | None, out: Path) -> None:
    if out.suffix.lower() != ".zip":
        raise UsageError(f"{out}: CVAT's archive is a .zip")
    masks = open_labels(path, classes)
    if masks.table is None:
        raise InputError(f"{path}: holds tubes, not classes")
    labels = CvatLabels(masks.table)

    def pack(entry: Entry) -> tuple[str, tuple[bytes, bytes]]:
        """CVAT knows a frame by its picture's stem, or by its number in the video."""
        if masks.manifest is None:
            name = without_role(entry.stem)
        else:
            name = f"frame_{entry.stem}" if masks.manifest.from_video else entry.stem
        return name, labels.pictures(entry.load())

    with (
        publishing(out, [path], run.overwrite, objection_to_replacing_stamped) as staged,
        Workers(run.threads) as workers,
    ):
        packed = run.progress(
            workers.map(pack, masks.source), "packing", masks.source.expected_count
        )
        write_archive(staged, labels, packed)
        stamp(staged, identify(path).checksum)
    masks.warn_of_strays()
