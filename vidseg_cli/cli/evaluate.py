import json
from typing import TYPE_CHECKING, Any

import click

from vidseg_cli.cli import common

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run


@click.command()
@click.argument("predicted", type=common.PATH)
@click.argument("truth", type=common.PATH, required=False)
@common.classes(help="How to read the masks.  [default: the table in PREDICTED's manifest]")
@click.option(
    "--frames", type=common.PATH, metavar="INPUT", help="The video itself, to measure flicker."
)
@common.output("A folder for the report.", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@common.pairing
@common.job
def evaluate(run: "Run", as_json: bool, **options: Any) -> None:
    """Score labels against the truth, and measure their flicker.

    PREDICTED and TRUTH are folders of masks or label videos. The truth may cover few frames.

    \b
    Examples:
      vidseg evaluate labels camvid/testannot -o report
      vidseg evaluate labels.mkv --frames drive.mp4 --json
    """
    from vidseg_cli.jobs.evaluation import Evaluation
    from vidseg_cli.report.tables import readable

    figures = Evaluation(**options).run(run)
    click.echo(json.dumps(figures) if as_json else readable(figures))
