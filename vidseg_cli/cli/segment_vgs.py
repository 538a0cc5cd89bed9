from typing import TYPE_CHECKING, Any

import click

from vidseg_cli.cli import batching, common

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run


@click.command("segment-vgs")
@batching.inputs
@common.scoring
@common.setting(
    "--solver",
    "vgs.solver",
    "mrf has nothing temporal; argmax is the scores alone.",
    type=click.Choice(["vgs", "mrf", "argmax"]),
)
@click.option(
    "--keyframes",
    type=common.PATH,
    metavar="LABELS",
    help="Masks of some frames, which are kept and pull their neighbours.",
)
@common.pairing
@common.setting("--look-ahead", "vgs.look_ahead", "Later frames to draw on; 0 is causal.", type=int)
@common.setting("--max-side", "vgs.max_side", "The longest shorter side to work at.", type=int)
@common.setting(
    "--style",
    "output.style",
    "How masks hold the classes.",
    type=click.Choice(["palette", "grey", "rgb", "ids"]),
)
@click.option(
    "--motion", type=common.PATH, help="Also write the final temporal links to this folder."
)
@click.option(
    "--save-scores", type=common.PATH, help="Also write the scores to this folder, for --scores."
)
@batching.options
@common.job
def segment_vgs(run: "Run", **options: Any) -> None:
    """Label every pixel of a video, without flicker.

    INPUT is a video or a folder of pictures. The scores come from --model, --scores or --onnx.

    \b
    Examples:
      vidseg segment-vgs drive.mp4 --model camvid11 -o labels --preview look.mp4
      vidseg segment-vgs frames --scores logits --classes cityscapes19 -o labels.mkv
      vidseg segment-vgs clips/*.mp4 --model street.npz -o 'out/{name}' --skip-existing
    """
    from vidseg_cli.jobs.semantic import SemanticJob

    batching.segment_all(run, SemanticJob, **options)
