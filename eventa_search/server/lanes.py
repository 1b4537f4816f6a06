"""Each kind of work has its own threads and queue, so that a slow kind delays only itself."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

ResultT = TypeVar("ResultT")

# More than there are cores, so that some are in a model while others wait for Python's lock, and a
# model on torch finds several queries to batch.
_SEARCHES_AT_ONCE = 8


class Lane:
    """Holds `room` requests, running or waiting, and refuses more at once."""

    def __init__(self, name: str, *, threads: int, room: int) -> None:
        self._name = name
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._room = asyncio.Semaphore(room)

    async def run(self, work: Callable[[], ResultT], request: Request | None = None) -> ResultT:
        """Work that has not begun when the request's client goes away is dropped."""
        if self._room.locked():
            cause = f"the server has too many {self._name} waiting. Try again shortly."
            raise HTTPException(503, cause, {"Retry-After": "2"})
        async with self._room:
            job = self._threads.submit(work)
            watch = asyncio.create_task(_cancel_if_abandoned(job, request))
            try:
                await asyncio.wait([answer := asyncio.wrap_future(job)])
            finally:
                watch.cancel()
            if answer.cancelled():
                raise HTTPException(408, "the client went away.")
            return answer.result()


async def _cancel_if_abandoned(job: Future[Any], request: Request | None) -> None:
    while request is not None:
        if (await request.receive())["type"] == "http.disconnect":
            job.cancel()
            return


@dataclass(frozen=True)
class Lanes:
    searches: Lane = field(
        default_factory=lambda: Lane("searches", threads=_SEARCHES_AT_ONCE, room=64)
    )
    look_ups: Lane = field(default_factory=lambda: Lane("look-ups", threads=4, room=256))
    traces: Lane = field(default_factory=lambda: Lane("traces", threads=1, room=16))
    exports: Lane = field(default_factory=lambda: Lane("exports", threads=1, room=4))
    captions: Lane = field(default_factory=lambda: Lane("captions", threads=1, room=16))
