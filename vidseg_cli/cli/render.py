from typing import TYPE_CHECKING, Any

import click

from vidseg_cli.cli import common

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run


@click.command()
@click.argument("video", metavar="INPUT", type=common.PATH)
@click.argument("labels", metavar="LABELS...", type=common.PATH, nargs=-1, required=True)
@common.output("A .mp4 video, or a .png contact sheet.")
@common.classes(help="How to read masks that have no manifest.")
@common.kind
@common.pairing
@common.selection
@common.job
def render(run: "Run", **options: Any) -> None:
    """Show labels or tubes over their video. Several sets go side by side.

    \b
    Examples:
      vidseg render drive.mp4 labels -o look.mp4
      vidseg render drive.mp4 argmax vgs tubes -o sheet.png
    """
    from vidseg_cli.jobs.rendering import Rendering

    Rendering(**options).run(run)
