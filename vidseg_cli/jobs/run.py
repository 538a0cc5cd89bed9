"""What every job is told about how to run."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

from tqdm import tqdm

from vidseg_cli.jobs.settings import Settings
from vidseg_cli.workers import available_cores

Item = TypeVar("Item")


class Run(NamedTuple):
    settings: Settings
    threads: int
    quiet: bool
    overwrite: bool
    chosen_threads: int | None = None
    skip_existing: bool = False

    @classmethod
    def start(cls, settings: Settings, threads: int | None, quiet: bool, overwrite: bool) -> "Run":
        return cls(settings, threads or available_cores(), quiet, overwrite, threads)

    def progress(
        self,
        items: Iterable[Item] | None,
        title: str,
        total: int | None,
        unit: str = "frame",
        done: int = 0,
    ) -> "tqdm[Any]":
        """A bar that shows only on a terminal."""
        return tqdm(
            items, title, total, leave=False, unit=unit, initial=done, disable=self.quiet or None
        )

    def with_setting(self, section: str, **changes: object) -> "Run":
        changed = getattr(self.settings, section).model_copy(update=changes)
        return self._replace(settings=self.settings.model_copy(update={section: changed}))
