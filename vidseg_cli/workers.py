"""One pool of threads, shared by all the stages of a stream."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, Self, TypeVar

import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")
_Task = tuple[Callable[[], Any], Future[Any]]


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

    The reader is one of the threads: it works whenever it would have to wait. With more threads
    than cores, one would lose its core while holding the GIL, and stall all the others.
    """

    def __init__(self, threads: int = 1) -> None:
        cv2.setNumThreads(0)  # These threads share the cores out.
        self.threads = threads
        self._helpers = ThreadPoolExecutor(threads - 1) if threads > 1 else None
        self._tasks: deque[_Task] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._tasks.clear()
        if self._helpers:
            self._helpers.shutdown(cancel_futures=True)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        if self._helpers is None:
            yield from map(function, items)
            return
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self._submit(partial(function, item), self._tasks.append))
            if len(pending) > self.threads:
                yield self._result(pending.popleft(), spare=1)
        while pending:
            yield self._result(pending.popleft())

    def each(self, function: Callable[[Item], object], items: Iterable[Item]) -> None:
        """Call it on all the items, ahead of any other work, and wait."""
        futures = [self._submit(partial(function, item), self._tasks.appendleft) for item in items]
        for future in futures:
            self._result(future)

    def _submit(self, call: Callable[[], Result], queue: Callable[[_Task], None]) -> Future[Result]:
        future: Future[Result] = Future()
        queue((call, future))
        if self._helpers:
            self._helpers.submit(self._run_next)
        return future

    def _result(self, future: Future[Result], spare: int = 0) -> Result:
        """`spare` tasks are left to the helpers, since a busy reader cannot queue more."""
        while not future.done() and len(self._tasks) > spare and self._run_next():
            pass
        return future.result()

    def _run_next(self) -> bool:
        """Returns whether there was a task."""
        try:
            call, future = self._tasks.popleft()
        except IndexError:
            return False
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)
            if not isinstance(error, Exception):
                raise  # Ctrl-C must not wait for this task's turn.
        return True
