"""The `vidseg` command. Nothing heavy is imported until a command runs."""

import click

from vidseg_cli import __version__
from vidseg_cli.cli.compile import compile_kernels
from vidseg_cli.cli.completion import completion
from vidseg_cli.cli.config import config
from vidseg_cli.cli.demo import demo
from vidseg_cli.cli.evaluate import evaluate
from vidseg_cli.cli.export import export
from vidseg_cli.cli.render import render
from vidseg_cli.cli.segment_crf import segment_crf
from vidseg_cli.cli.segment_vgs import segment_vgs
from vidseg_cli.cli.train_pbt import train_pbt
from vidseg_cli.cli.tune import tune


@click.group(
    commands=[
        demo,
        train_pbt,
        segment_vgs,
        segment_crf,
        evaluate,
        render,
        tune,
        export,
        config,
        compile_kernels,
        completion,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="vidseg")
def main() -> None:
    """Segment video on an ordinary CPU. Start with `vidseg demo DIR`."""
