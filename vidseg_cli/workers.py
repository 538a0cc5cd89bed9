"""One pool of threads, shared by all the stages of a stream."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thin_out(items: Iterable[Item], most: int) -> list[Item]:
    """All of them, or an evenly spaced choice of over half of `most`."""
    kept: list[Item] = []
    step = 1
    for number, item in enumerate(items):
        if number % step == 0:
            kept.append(item)
        if len(kept) > most:
            kept, step = kept[::2], 2 * step
    return kept


def with_previous(items: Iterable[Item]) -> Iterator[tuple[Item | None, Item]]:
    previous = None
    for item in items:
        yield previous, item
        previous = item


class Workers:
    """Maps functions over streams, in order and a bounded distance ahead of the reader.

    With one thread there is no pool, and everything runs in the caller.
    """

    def __init__(self, threads: int = 1) -> None:
        cv2.setNumThreads(0)  # These threads share the cores out.
        self.threads = threads
        self._pool = ThreadPoolExecutor(threads) if threads > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], ahead: int = 0
    ) -> Iterator[Result]:
        """Keeps every thread supplied, and `ahead` more items under way."""
        if self._pool is None:
            yield from map(function, items)
            return
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self._pool.submit(function, item))
            if len(pending) > self.threads + ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def each(self, function: Callable[[Item], object], items: Iterable[Item]) -> None:
        """Call it on all the items, and wait. The caller takes those that no thread has reached."""
        calls = [
            (item, self._pool.submit(function, item) if self._pool else None) for item in items
        ]
        for item, future in reversed(calls):
            if not future or future.cancel():
                function(item)
        for _, future in calls:
            if future and not future.cancelled():
                future.result()
