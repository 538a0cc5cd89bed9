from pathlib import Path
from typing import TYPE_CHECKING

import click

from vidseg_cli.cli import common

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run


@click.command()
@click.argument("folder", metavar="DIR", type=common.PATH)
@common.overwrite
@common.job
def demo(run: "Run", folder: Path) -> None:
    """Draw a street clip, train on a few frames, label the rest, and find its tubes.

    Prints the scores of the three solvers, and leaves all the files in DIR.

    \b
    Example:
      vidseg demo out/demo
    """
    from vidseg_cli.jobs.demo import run_demo

    click.echo(run_demo(run, folder))
