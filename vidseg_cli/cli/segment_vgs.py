from typing import TYPE_CHECKING, Any

import click

from vidseg_cli.cli import common

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run


@click.command("segment-vgs")
@click.argument("video", metavar="INPUT", type=common.PATH)
@common.output("A folder of masks, or a .mkv label video.")
@click.option("--model", type=common.PATH, required=True, help="A model from train-pbt.")
@common.classes(help="Colours and mask values to write, for the model's classes.")
@common.setting(
    "--solver",
    "vgs.solver",
    "mrf has nothing temporal; argmax is the scores alone.",
    type=click.Choice(["vgs", "mrf", "argmax"]),
)
@common.setting(
    "--style",
    "output.style",
    "How masks hold the classes.",
    type=click.Choice(["palette", "grey", "rgb", "ids"]),
)
@click.option(
    "--motion", type=common.PATH, help="Also write the final temporal links to this folder."
)
@common.job
def segment_vgs(run: "Run", **options: Any) -> None:
    """Label every pixel of a video, without flicker.

    INPUT is a video or a folder of pictures.

    \b
    Examples:
      vidseg segment-vgs camvid/test --model street.npz -o labels
      vidseg segment-vgs drive.mp4 --model street.npz -o labels.mkv
    """
    from vidseg_cli.jobs.semantic import SemanticJob

    SemanticJob(**options).run(run)
