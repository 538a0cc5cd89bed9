from typing import TYPE_CHECKING

import click

from vidseg_cli.cli import common

if TYPE_CHECKING:
    from vidseg_cli.jobs.run import Run


@click.command("compile")
@common.job
def compile_kernels(run: "Run") -> None:
    """Compile everything now, so that no later run has to.

    The code suits this processor. It is kept in NUMBA_CACHE_DIR if that is set, or else in the
    installation if that can be written, or else in the user's cache folder.

    \b
    Example:
      NUMBA_CACHE_DIR=/opt/kernels vidseg compile
    """
    from vidseg_cli.jobs.compiling import compile_all

    compile_all(run)
