"""Encoding that a search does for an unfinished stage, in the time that it may take."""

import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from eventa_search.encoding.encoders import Encoded
from eventa_search.index.vectors.late import LateVectors
from eventa_search.parallel import cpu_threads

ItemT = TypeVar("ItemT")

# Steps grow until they take about this long, so a GPU gets batches and the budget still holds.
_SECONDS_A_STEP = 0.2


def encode_until(
    deadline: float,
    index: LateVectors,
    inputs: Sequence[tuple[int, bytes, ItemT]],
    encode: Callable[[dict[bytes, ItemT]], Iterable[Encoded]],
) -> None:
    """Encode the (row, key, item) inputs in order, passing over those that have a vector."""
    size = cpu_threads()
    lacking = (entry for entry in inputs if not (index.present[entry[0]] or index.failed[entry[0]]))
    while (left := deadline - time.monotonic()) > 0 and index.encoding.acquire(timeout=left):
        try:
            index.catch_up()
            if not (step := list(islice(lacking, size))):
                return
            started = time.monotonic()
            for encoded in encode({key: item for _, key, item in step}):
                index.keep(*encoded)
            rows = np.array([row for row, _, _ in step])
            index.failed[rows] = ~index.present[rows]
            size *= 2 if time.monotonic() - started < _SECONDS_A_STEP else 1
        finally:
            index.encoding.release()
