"""Running calls in other processes, here or on a cluster. A process that dies costs one call."""

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from typing import Any

from vidseg_cli.errors import UsageError, blaming
from vidseg_cli.jobs import process

Results = Iterator[tuple[int, Any]]
"""The number of each call with what it returned or raised, as they finish."""


def on_processes(
    function: Callable[..., Any], calls: Sequence[tuple[Any, ...]], count: int
) -> Results:
    """Each process has a pool to itself, since a pool fails all its calls when one process dies."""
    waiting, idle = deque(enumerate(calls)), [_new_pool() for _ in range(count)]
    running: dict[Future[Any], tuple[int, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                pool, (number, arguments) = idle.pop(), waiting.popleft()
                running[pool.submit(function, *arguments)] = number, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                number, pool = running.pop(future)
                if future.exception():
                    pool.shutdown()
                idle.append(_new_pool() if future.exception() else pool)
                yield number, future.exception() or future.result()
    finally:
        for child in multiprocessing.active_children() if running else ():
            child.terminate()
        for pool in (*idle, *(pool for _, pool in running.values())):
            pool.shutdown()


def on_cluster(
    function: Callable[..., Any], calls: Sequence[tuple[Any, ...]], address: str
) -> Results:
    """Dask hands the call of a worker that dies to another."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise UsageError("--scheduler needs Dask: install vidseg's dask extra") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with blaming(address, "is not a reachable Dask scheduler", ValueError):
        client = Client(address, timeout=10)
    with client:
        if not client.nthreads():
            process.log.warning(f"{address}: has no workers yet; waiting for some")
        numbers = {
            client.submit(function, *call, pure=False): number for number, call in enumerate(calls)
        }
        for future, result in as_completed(numbers, with_results=True, raise_errors=False):
            yield numbers[future], result[1] if future.status == "error" else result
            future.release()  # Or it would be run again if the worker that holds its result died.


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), _start_worker, (process.log.level,)
    )


def _start_worker(log_level: int) -> None:
    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    process.set_up(log_level)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent passes it on as SIGTERM.
    threading.Thread(target=end_with_parent, daemon=True).start()
