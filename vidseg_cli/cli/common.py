"""The options that all commands share, and the one way in which they start and fail."""

import functools
import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from vidseg_cli.errors import VidsegError, explain
from vidseg_cli.jobs import process

Command = Callable[..., Any]

PATH = click.Path(path_type=Path, readable=False)


def options(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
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
    return options(
        click.option("-o", "--output", type=PATH, required=required, help=text), overwrite
    )


overwrite = click.option(
    "--overwrite", is_flag=True, help="Replace an output that was edited, or is not vidseg's."
)

classes = functools.partial(click.option, "--classes", metavar="TABLE")

pairing = options(
    setting(
        "--pair",
        "pairing.by",
        "How masks find their frames.",
        type=click.Choice(["stem", "number", "order"]),
    ),
    setting("--pair-offset", "pairing.offset", "A mask's number less its frame's.", type=int),
    setting("--resize", "pairing.resize", "Resize masks that differ in size.", is_flag=True),
)

selection = options(
    setting("--start", "input.start", "The first frame, counted from 0.", type=int),
    setting("--end", "input.end", "The frame before which to stop.", type=int),
    setting("--every", "input.every", "Take every nth frame.", type=int),
)

kind = click.option(
    "--kind",
    type=click.Choice(["semantic", "tubes"]),
    help="What masks from another tool hold.  [default: semantic]",
)

scoring = options(
    click.option(
        "--model", type=PATH, metavar="MODEL", help="A model from train-pbt, or camvid11."
    ),
    click.option("--scores", type=PATH, help="A folder of .npy scores, or one stack of them."),
    click.option("--onnx", type=PATH, metavar="FILE", help="A segmentation network to run."),
    classes(help="The classes of the scores, with the colours and mask values to use."),
    setting(
        "--scores-layout",
        "scores.layout",
        "Where the class axis is.",
        type=click.Choice(["class-first", "class-last"]),
    ),
    setting(
        "--scores-kind",
        "scores.kind",
        "What the values are.",
        type=click.Choice(["logits", "probabilities"]),
    ),
)

_shared = options(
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
        **others: Any,
    ) -> None:
        process.set_up(logging.ERROR if quiet else logging.INFO if verbose else logging.WARNING)

        from vidseg_cli.jobs.run import Run
        from vidseg_cli.jobs.settings import resolve_settings

        try:
            flags = click.get_current_context().meta.get("settings", {})
            settings = resolve_settings(config, assignments, flags)
            command(Run.start(settings, threads, quiet, overwrite), **others)
        except (click.ClickException, BrokenPipeError):
            raise
        except Exception as error:
            is_known = isinstance(error, VidsegError)
            process.log.error(f"error: {explain(error)}", exc_info=verbose and not is_known)
            sys.exit(getattr(error, "status", 1))
        except KeyboardInterrupt:
            sys.exit(130)

    return start
