from typing import TYPE_CHECKING

import click

from vidseg_cli.cli import common

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run


@click.command()
@common.job
def config(run: "Run") -> None:
    """Print every setting as it would apply, in a form that -c reads.

    \b
    Example:
      vidseg config -c tuned.yaml --set vgs.look_ahead=0
    """
    from vidseg_cli.media.text import as_yaml

    click.echo(as_yaml(run.settings.model_dump(mode="json")), nl=False)
