import json
from typing import TYPE_CHECKING, Any

import click

from vidseg_cli.cli import common

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run


def _bounds(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    try:
        return {
            name.strip().lower(): float(value)
            for name, value in (each.split("=") for each in given)
        }
    except ValueError:
        raise click.BadParameter("expected FIGURE=NUMBER, such as miou=55") from None


@click.command()
@click.argument("predicted", type=common.PATH)
@click.argument("truth", type=common.PATH, required=False)
@common.classes(help="How to read the masks.  [default: the table in PREDICTED's manifest]")
@common.kind
@click.option(
    "--frames",
    type=common.PATH,
    metavar="INPUT",
    help="The video itself, for flicker and for the tubes' colour figures.",
)
@click.option(
    "--compare", type=common.PATH, metavar="PREDICTED", help="A second run to set beside the first."
)
@common.output("A folder for the report.", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@click.option(
    "--fail-under",
    multiple=True,
    callback=_bounds,
    metavar="FIGURE=NUMBER",
    help="Exit with 1 if a figure is lower. Repeatable.",
)
@click.option(
    "--fail-over",
    multiple=True,
    callback=_bounds,
    metavar="FIGURE=NUMBER",
    help="Exit with 1 if a figure is higher. Repeatable.",
)
@common.pairing
@common.job
def evaluate(run: "Run", as_json: bool, **options: Any) -> None:
    """Score labels or tubes against the truth, and measure flicker.

    PREDICTED and TRUTH are folders of masks or label videos. The truth may cover few frames.
    For tubes, truth with no class table is read as plain values, of which 0 is unlabelled.

    \b
    Examples:
      vidseg evaluate labels camvid/testannot -o report --fail-under miou=55
      vidseg evaluate labels.mkv --frames drive.mp4 --compare argmax.mkv --json
      vidseg evaluate tubes bus/truth --frames bus/frames --pair order --resize
    """
    from vidseg_cli.jobs.evaluation import Evaluation
    from vidseg_cli.report.tables import readable

    evaluation = Evaluation(**options)
    figures = evaluation.run(run)
    click.echo(json.dumps(figures) if as_json else readable(figures))
    evaluation.check_bounds(figures)
