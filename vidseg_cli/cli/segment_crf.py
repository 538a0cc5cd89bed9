from typing import TYPE_CHECKING, Any

import click

from vidseg_cli.cli import batching, common

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run


@click.command("segment-crf")
@batching.inputs
@click.option(
    "--tubes",
    type=click.IntRange(1, (1 << 24) - 1),
    multiple=True,
    metavar="N",
    help="How many tubes the whole video gets. Repeat it for nested levels, with {tubes} in -o.",
)
@common.setting("--max-side", "crf.max_side", "The longest shorter side to work at.", type=int)
@batching.options
@common.job
def segment_crf(run: "Run", tubes: tuple[int, ...], **options: Any) -> None:
    """Divide a video into region tubes, with no training.

    INPUT is a video or a folder of pictures. A table of the tubes is written with the masks.

    \b
    Examples:
      vidseg segment-crf clip.mp4 -o tubes --preview look.mp4
      vidseg segment-crf clip.mp4 --tubes 200 --tubes 900 -o 'tubes-{tubes}.mkv'
    """
    from vidseg_cli.jobs.tubes import TubeJob

    batching.segment_all(run, TubeJob, tubes=tuple(dict.fromkeys(tubes)), **options)
