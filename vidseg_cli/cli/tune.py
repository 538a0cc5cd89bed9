from typing import TYPE_CHECKING, Any

import click

from vidseg_cli.cli import common

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run


@click.command()
@click.argument("video", metavar="INPUT", type=common.PATH)
@click.argument("truth", type=common.PATH)
@common.output("The config file to write (.yaml).")
@common.scoring
@common.pairing
@common.job
def tune(run: "Run", **options: Any) -> None:
    """Fit the weights of segment-vgs to labelled frames.

    It raises mIoU without adding flicker. TRUTH should be frames that the model was not trained on.

    \b
    Example:
      vidseg tune camvid/val camvid/valannot --model street.npz -o tuned.yaml
    """
    from vidseg_cli.jobs.tuning import Tuning

    click.echo(Tuning(**options).run(run))
