from pathlib import Path
from typing import TYPE_CHECKING

import click

from vidseg_cli.cli import common

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run


@click.command("train-pbt")
@click.argument("frames", type=common.PATH)
@click.argument("labels", type=common.PATH)
@common.classes(required=True, help="A built-in class table, or a file.")
@common.output("The model file to write (.npz).")
@common.pairing
@common.job
def train_pbt(run: "Run", frames: Path, labels: Path, classes: str, output: Path) -> None:
    """Train a classifier from labelled frames.

    FRAMES is a video or a folder of pictures. LABELS holds a mask for some or all of them.

    \b
    Examples:
      vidseg train-pbt camvid/train camvid/trainannot --classes camvid11 -o street.npz
      vidseg train-pbt clip.mp4 three-masks --classes classes.yaml -o clip.npz
    """
    from vidseg_cli.jobs.training import train_model

    train_model(run, frames, labels, classes, output)
