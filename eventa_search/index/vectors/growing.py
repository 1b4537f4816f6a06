"""The files that grow while a stage is unfinished: `finish`'s vectors, and the searches' cache."""

import os
from copy import copy
from pathlib import Path

from filelock import FileLock

from eventa_search.index.vectors.raw import (
    Records,
    append_records,
    damaged_records,
    length_of,
    map_records,
)

# The folder of a store that holds what is safe to delete.
LATE = "late"
# Each append is synced, so a crash can have spoilt only the last, which is at most this long.
_LONGEST_APPEND = 16384
_SECONDS_FOR_A_TURN = 5


def late_cache(store: Path, vectors: str) -> Path:
    """Where searches keep what they encode for the stage with this vector file."""
    return store / LATE / Path(vectors).name


class GrowingFile:
    """A vector file that other processes append to. `records` are those read so far."""

    def __init__(self, path: Path, like: Records) -> None:
        self.path = path
        self.records = like[:0]
        self._inode: int | None = None

    def is_replaced(self) -> bool:
        """Has it been deleted or emptied since it was first read?"""
        try:
            status = self.path.stat()
        except OSError:
            return bool(len(self.records))
        is_another = status.st_ino != self._inode or status.st_size < length_of(self.records)
        return bool(len(self.records)) and is_another

    def read_on(self) -> Records:
        """The sound records that have come since the last call."""
        known = len(self.records)
        try:
            inode, records = self.path.stat().st_ino, map_records(self.path)
        except OSError:
            return self.records[:0]
        if records.dtype != self.records.dtype or len(records) <= known or self.is_replaced():
            return self.records[:0]
        unsure = max(known, len(records) - _LONGEST_APPEND)
        sound = unsure + min(damaged_records(records[unsure:]), default=len(records))
        self.records, self._inode = records[:sound], inode
        return self.records[known:]


def add_to_cache(cache: GrowingFile, records: Records) -> None:
    """An `OSError` means that the index cannot be written to. The next `read_on` gives them."""
    index = cache.path.parents[2]
    cache.path.parent.mkdir(exist_ok=True)
    with FileLock(index / "late.lock", timeout=_SECONDS_FOR_A_TURN):
        ahead = GrowingFile(cache.path, records) if cache.is_replaced() else copy(cache)
        ahead.read_on()
        if cache.path.exists():
            os.truncate(cache.path, length_of(ahead.records))
        append_records(cache.path, records)
