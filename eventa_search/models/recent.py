"""Vectors that are computed for a shortlist, and kept for the next queries that want them."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from cachetools import LRUCache

from eventa_search.arrays import Floats

KeyT = TypeVar("KeyT", bound=Hashable)

_MOST_BYTES = 256 * 2**20


class RecentVectors(Generic[KeyT]):
    def __init__(self, most_bytes: int = _MOST_BYTES) -> None:
        self._kept = LRUCache[KeyT, Floats](most_bytes, getsizeof=lambda vectors: vectors.nbytes)
        self._lock = threading.Lock()

    def get(
        self, keys: Sequence[KeyT], encode: Callable[[list[KeyT]], Sequence[Floats]]
    ) -> list[Floats]:
        """The vectors for these keys. Those that are not kept are encoded in one call."""
        with self._lock:
            found = {key: self._kept[key] for key in keys if key in self._kept}
            if new := [key for key in dict.fromkeys(keys) if key not in found]:
                found.update(zip(new, encode(new), strict=True))
                self._kept.update((key, found[key]) for key in new)
            return [found[key] for key in keys]
