"""Worker processes, for the parts of a large build that one Python thread would hold up.

loky starts them without a fork, which Java would not survive, and without importing the caller's
script again, which `multiprocessing` would do.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from itertools import chain, islice
from typing import TypeVar

from eventa_search.errors import StorageError

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

# Each may hold a Java machine, and together they must fit a laptop's memory.
_MOST_WORKERS = 4
_SECONDS_BETWEEN_CHECKS = 0.1


def worker_count() -> int:
    import loky

    return min(int(loky.cpu_count()), _MOST_WORKERS)


def in_workers(
    work: Callable[[ItemT], ResultT], items: Iterable[ItemT], *, fewest: int = 2
) -> Iterator[ResultT]:
    """Map in order, reading only a little ahead. Fewer than `fewest` items are done right here."""
    remaining = iter(items)
    first = list(islice(remaining, fewest))
    if len(first) < fewest or (count := worker_count()) == 1:
        yield from map(work, chain(first, remaining))
        return
    import loky

    pool = loky.ProcessPoolExecutor(count, initializer=_die_with, initargs=(os.getpid(),))
    pending: deque[Future[ResultT]] = deque()
    try:
        for item in chain(first, remaining):
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor as error:
        raise StorageError(
            "a worker process was killed, perhaps for lack of memory. Run the command again; with "
            "LOKY_MAX_CPU_COUNT=1 it uses no workers."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _die_with(parent: int) -> None:
    """A killed writer's lock is free at once, so its workers must not go on writing."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_CHECKS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
