from pathlib import Path
from typing import TYPE_CHECKING

import click

from vidseg_cli.cli import common

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run


@click.command()
@click.argument("labels", type=common.PATH)
@common.output("The .zip to write.")
@common.classes(help="How to read masks that have no manifest.")
@common.job
def export(run: "Run", labels: Path, classes: str | None, output: Path) -> None:
    """Pack labels for CVAT, which uploads them as "Segmentation mask 1.1".

    \b
    Example:
      vidseg export labels -o cvat.zip
    """
    from vidseg_cli.jobs.exporting import export_cvat

    export_cvat(run, labels, classes, output)
