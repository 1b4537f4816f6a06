"""Calls from several threads, run together. A server's queries then reach a GPU as batches."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Generic, TypeVar

import numpy as np

from eventa_search.arrays import Floats

ItemT = TypeVar("ItemT")


class Gathering(Generic[ItemT]):
    """One call of `run` at a time, on the items of every caller who has waited for it.

    Nobody waits for company, so a lone call is no slower.
    """

    def __init__(self, run: Callable[[Sequence[ItemT]], Floats]) -> None:
        self._run = run
        self._running, self._joining = threading.Lock(), threading.Lock()
        self._waiting: list[tuple[Sequence[ItemT], Future[Floats]]] = []

    def __call__(self, items: Sequence[ItemT]) -> Floats:
        """A row for each item."""
        answer: Future[Floats] = Future()
        with self._joining:
            self._waiting.append((items, answer))
        with self._running:
            if not answer.done():
                with self._joining:
                    calls, self._waiting = self._waiting, []
                if len(calls) > 1:
                    self._together(calls)
            # A fault of the shared call must fall only on the caller whose items cause it.
            return answer.result() if answer.done() else self._run(items)

    def _together(self, calls: list[tuple[Sequence[ItemT], Future[Floats]]]) -> None:
        with suppress(Exception):
            rows = self._run([item for items, _ in calls for item in items])
            ends = np.cumsum([len(items) for items, _ in calls])
            for (_, answer), own in zip(calls, np.split(rows, ends[:-1]), strict=True):
                answer.set_result(own)
