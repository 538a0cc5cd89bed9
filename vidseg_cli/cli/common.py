"""The options that all commands share, and the one way in which they start and fail."""

import functools
import logging
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from vidseg_cli.errors import VidsegError

Command = Callable[..., Any]

PATH = click.Path(path_type=Path, readable=False)


def _options(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(
        lambda so_far, add: add(so_far), decorators[::-1], command
    )


def setting(flag: str, key: str, text: str, **details: Any) -> Callable[[Command], Command]:
    """A flag that is shorthand for `--set key=value`, and beats it."""

    def remember(context: click.Context, _: click.Parameter, value: object) -> None:
        if value is not None:
            context.meta.setdefault("settings", {})[key] = value

    return click.option(
        flag,
        default=None,
        expose_value=False,
        callback=remember,
        help=f"{text} Sets {key}.",
        **details,
    )


def output(text: str, required: bool = True) -> Callable[[Command], Command]:
    return _options(
        click.option("-o", "--output", type=PATH, required=required, help=text), overwrite
    )


overwrite = click.option(
    "--overwrite", is_flag=True, help="Replace an output that was edited, or is not vidseg's."
)

classes = functools.partial(click.option, "--classes", metavar="TABLE")

pairing = _options(
    setting(
        "--pair",
        "pairing.by",
        "How masks find their frames.",
        type=click.Choice(["stem", "number", "order"]),
    ),
    setting("--pair-offset", "pairing.offset", "A mask's number less its frame's.", type=int),
    setting("--resize", "pairing.resize", "Resize masks that differ in size.", is_flag=True),
)

_shared = _options(
    click.option("-c", "--config", type=PATH, help="A YAML file of settings."),
    click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="SECTION.KEY=VALUE",
        help="One setting. Repeatable.",
    ),
    click.option(
        "--threads", type=click.IntRange(1, 256), help="Threads to use.  [default: all cores]"
    ),
    click.option("-q", "--quiet", is_flag=True, help="No warnings or progress bars."),
    click.option("-v", "--verbose", is_flag=True, help="Say what is being done."),
)


def job(command: Command) -> Command:
    """Add the shared options, and call the command with a `Run` in their place."""

    @_shared
    @functools.wraps(command)
    def start(
        config: Path | None,
        assignments: tuple[str, ...],
        threads: int | None,
        quiet: bool,
        verbose: bool,
        overwrite: bool = False,
        **options: Any,
    ) -> None:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Before NumPy loads: --threads governs all.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        log = logging.getLogger("vidseg_cli")
        log.handlers = [logging.StreamHandler()]
        log.handlers[0].setFormatter(logging.Formatter("vidseg: %(message)s"))
        log.setLevel(logging.ERROR if quiet else logging.INFO if verbose else logging.WARNING)

        from vidseg_cli.jobs.run import Run
        from vidseg_cli.jobs.settings import resolve_settings

        try:
            flags = click.get_current_context().meta.get("settings", {})
            settings = resolve_settings(config, assignments, flags)
            command(Run.start(settings, threads, quiet, overwrite), **options)
        except VidsegError as error:
            log.error(f"error: {error}")
            sys.exit(error.status)
        except MemoryError:
            log.error("error: out of memory")
            sys.exit(1)

    return start
