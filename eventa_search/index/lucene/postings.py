"""A part's postings as mapped arrays, derived from its Lucene index. Any thread may read them."""

import mmap
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from eventa_search.arrays import Ints, Mask
from eventa_search.index.folder import damaged
from eventa_search.index.lucene import bulk
from eventa_search.index.lucene.jvm import call, lucene
from eventa_search.index.lucene.writing import FIELDS

_TERMS, _BOUNDS, _LENGTHS = "terms", "bounds", "lengths"
_REMEMBERED_TERMS = 20_000
_OPENING_BYTES = 8
_POSTINGS_A_BLOCK = 2**22


class Postings:
    """One field's. `rows` counts from the part's first row, and rises within each term.

    `lengths` is each row's number of terms, rounded down as Lucene stores it. `total` is the sum of
    the true lengths, and `filled` the number of rows with any term.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.rows: Ints = np.frombuffer(_mapped(folder / bulk.ROWS), "<i4")
            self.counts: Ints = np.frombuffer(_mapped(folder / bulk.COUNTS), "<i2")
            lengths = np.frombuffer(_mapped(folder / _LENGTHS), "<i4").reshape(2, -1)
            bounds = np.frombuffer(_mapped(folder / _BOUNDS), "<i8").reshape(2, -1)
            terms = _mapped(folder / _TERMS)
        except (OSError, ValueError) as error:
            raise damaged(folder) from error
        self.lengths: Ints = lengths[1]
        self.total, self.filled = int(lengths[0].sum()), int(np.count_nonzero(lengths[0]))
        # Where a term's postings are, in `rows` and `counts`.
        self.span = lru_cache(_REMEMBERED_TERMS)(partial(_span, terms, *bounds))
        self._terms, self._starts = terms, bounds[0]

    def may_have(self, terms: Sequence[str]) -> Mask:
        """Does some term begin with the same few bytes as each of these?"""
        wanted = np.array([term.encode() for term in terms], self._openings.dtype)
        return self._openings.searchsorted(wanted, "right") > self._openings.searchsorted(wanted)

    @cached_property
    def _openings(self) -> Any:
        spelt, lengths = np.frombuffer(self._terms, np.uint8), np.diff(self._starts) - 1
        columns = [
            spelt.take(self._starts[:-1] + place, mode="clip") * (place < lengths)
            for place in range(_OPENING_BYTES)
        ]
        return np.stack(columns, axis=1).view(f"S{_OPENING_BYTES}")[:, 0]


def derive_postings(index: Path, folder: Path) -> None:
    """Copy each field of a Lucene index into a folder of the field's name."""
    rows, terms = call(partial(_exported, index, folder))
    for field, names in terms.items():
        place, spelt = folder / field, names.encode()
        ends = 1 + np.flatnonzero(np.frombuffer(spelt, np.uint8) == ord("\n"))
        totals = np.cumsum(np.fromfile(place / bulk.FREQUENCIES, "<i4"), dtype=np.int64)
        (place / bulk.FREQUENCIES).unlink()
        lengths = _lengths(place, rows)
        stored = _stored_lengths()[np.searchsorted(_stored_lengths(), lengths, "right") - 1]
        (place / _TERMS).write_bytes(spelt)
        (place / _BOUNDS).write_bytes(np.hstack([0, ends, 0, totals]).astype("<i8").tobytes())
        (place / _LENGTHS).write_bytes(np.hstack([lengths, stored]).astype("<i4").tobytes())


def _exported(index: Path, folder: Path) -> tuple[int, dict[str, str]]:
    reader = lucene("index.DirectoryReader").open(bulk.directory(index))
    try:
        return reader.maxDoc(), {f: bulk.write_postings(reader, f, folder / f) for f in FIELDS}
    finally:
        reader.close()


def _lengths(place: Path, count: int) -> Ints:
    rows = np.frombuffer(_mapped(place / bulk.ROWS), "<i4")
    counts = np.frombuffer(_mapped(place / bulk.COUNTS), "<i2")
    lengths = np.zeros(count, np.int64)
    for start in range(0, len(rows), _POSTINGS_A_BLOCK):
        block = slice(start, start + _POSTINGS_A_BLOCK)
        lengths += np.bincount(rows[block], counts[block], count).astype(np.int64)
    return lengths


@cache
def _stored_lengths() -> Ints:
    """The 256 lengths that Lucene can hold in a byte, rising."""
    signed = np.arange(256).astype(np.int8).tolist()
    return np.array(call(lambda: [lucene("util.SmallFloat").byte4ToInt(code) for code in signed]))


def _span(terms: Any, starts: Ints, bounds: Ints, term: str) -> tuple[int, int]:
    def spelt(number: int) -> bytes:
        return terms[starts.item(number) : starts.item(number + 1) - 1]

    wanted, count = term.encode(), len(starts) - 1
    number = bisect_left(range(count), wanted, key=spelt)
    if number == count or spelt(number) != wanted:
        return 0, 0
    return bounds.item(number), bounds.item(number + 1)


def _mapped(path: Path) -> Any:
    if not path.stat().st_size:
        return b""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
