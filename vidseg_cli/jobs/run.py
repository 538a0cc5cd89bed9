"""What every job is told about how to run."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

import cv2
from tqdm import tqdm

from vidseg_cli.jobs.settings import Settings

Item = TypeVar("Item")


class Run(NamedTuple):
    settings: Settings
    threads: int
    quiet: bool
    overwrite: bool

    @classmethod
    def start(cls, settings: Settings, threads: int | None, quiet: bool, overwrite: bool) -> "Run":
        cv2.setNumThreads(0)  # Our own threads share the cores out.
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return cls(settings, threads or cores or 1, quiet, overwrite)

    def progress(
        self, items: Iterable[Item] | None, title: str, total: int | None, unit: str = "frame"
    ) -> "tqdm[Any]":
        """A bar that shows only on a terminal."""
        return tqdm(items, title, total, leave=False, unit=unit, disable=self.quiet or None)

    def with_setting(self, section: str, **changes: object) -> "Run":
        changed = getattr(self.settings, section).model_copy(update=changes)
        return self._replace(settings=self.settings.model_copy(update={section: changed}))
