"""Every pool of threads or processes. None outlives its call, so a fork finds none half alive."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from eventa_search.errors import StorageError

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

# Each may hold a Java machine, and together they must fit a laptop's memory.
_MOST_WORKERS = 4
_MOST_THREADS_AHEAD = 16
_SECONDS_BETWEEN_CHECKS = 0.1


def cpu_threads() -> int:
    """How many threads may compute at once: torch's number, or the one that it would take."""
    if count := getattr(sys.modules.get("torch"), "get_num_threads", None):
        return int(count())
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(
    work: Callable[[ItemT], ResultT], items: Sequence[ItemT], threads: int | None = None
) -> list[ResultT]:
    """Map in order. It suits work that waits, or that releases the interpreter's lock."""
    if (count := min(threads or cpu_threads(), len(items))) <= 1:
        return list(map(work, items))
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, items))


def side_by_side(*jobs: Callable[[], Any]) -> list[Any]:
    """Each job's result. The last runs in this thread, where Ctrl-C can reach it."""
    with ThreadPoolExecutor(len(jobs)) as pool:
        started = [pool.submit(job) for job in jobs[:-1]]
        last = jobs[-1]()
        return [*(job.result() for job in started), last]


def ahead_in_threads(
    work: Callable[[ItemT], ResultT], items: Iterable[ItemT], lead: int
) -> Iterator[ResultT]:
    """Map in order, keeping `lead` items ahead of the consumer and no more."""
    pool = ThreadPoolExecutor(min(cpu_threads(), _MOST_THREADS_AHEAD))
    try:
        yield from _ahead(pool, work, items, lead)
    finally:
        pool.shutdown(cancel_futures=True)


def worker_count() -> int:
    import loky

    return min(int(loky.cpu_count()), _MOST_WORKERS)


def in_workers(
    work: Callable[[ItemT], ResultT], items: Iterable[ItemT], *, fewest: int = 2
) -> Iterator[ResultT]:
    """Map in order, in processes. Fewer than `fewest` items are done right here.

    loky starts them without a fork, which Java would not survive, and without importing the
    caller's script again, which `multiprocessing` would do.
    """
    remaining = iter(items)
    first = list(islice(remaining, fewest))
    if len(first) < fewest or (count := worker_count()) == 1:
        yield from map(work, chain(first, remaining))
        return
    import loky

    pool = loky.ProcessPoolExecutor(count, initializer=_die_with, initargs=(os.getpid(),))
    try:
        yield from _ahead(pool, work, chain(first, remaining), 2 * count)
    except BrokenExecutor as error:
        raise StorageError(
            "a worker process was killed, perhaps for lack of memory. Run the command again; with "
            "LOKY_MAX_CPU_COUNT=1 it uses no workers."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _ahead(
    pool: Executor, work: Callable[[ItemT], ResultT], items: Iterable[ItemT], lead: int
) -> Iterator[ResultT]:
    """`Executor.map` would read every item at once: it has no `buffersize` before Python 3.14."""
    pending: deque[Future[ResultT]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > lead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _die_with(parent: int) -> None:
    """A killed writer's lock is free at once, so its workers must not go on writing."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_CHECKS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
