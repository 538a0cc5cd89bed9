"""What the two segment commands share: many inputs, and a line of outcome for each."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vidseg_cli.cli import common
from vidseg_cli.jobs.process import log

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run
    from vidseg_cli.jobs.segmenting import SegmentJob

inputs = common.options(
    click.argument("videos", metavar="INPUT...", type=common.PATH, nargs=-1, required=True),
    common.output("A folder of masks, or a .mkv label video. {name} is each input's name."),
)

options = common.options(
    click.option(
        "--preview", type=common.PATH, metavar="FILE", help="Also render a .mp4 or a .png."
    ),
    common.selection,
    click.option(
        "--jobs",
        type=click.IntRange(1, 256),
        default=1,
        show_default=True,
        help="Inputs to work on at once. They share the threads.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run the inputs on this Dask cluster."),
    click.option(
        "--skip-existing",
        is_flag=True,
        help="Skip an output that was made from the same inputs and settings.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each input."),
)


def segment_all(
    run: "Run",
    job_type: "Callable[..., SegmentJob]",
    videos: tuple[Path, ...],
    jobs: int,
    scheduler: str | None,
    skip_existing: bool,
    as_json: bool,
    **job_options: Any,
) -> None:
    from vidseg_cli.jobs.batch import plan_batch, run_batch

    run, failures = run._replace(skip_existing=skip_existing), []
    batch = plan_batch(run, job_type, videos, job_options)
    for outcome in run_batch(run, batch, jobs, scheduler):
        if outcome.error:
            log.error(f"error: {outcome.error}")
            failures.append(outcome)
        else:
            log.info(f"{outcome.job.video}: {outcome.state}")
        if as_json:
            click.echo(json.dumps(outcome.summary()))
    if failures:
        sys.exit(failures[0].status if len(batch) == 1 else 1)
