"""A part's postings as mapped arrays, derived from its Lucene index. Any thread may read them."""

import mmap
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.index.folder import damaged
from eventa_search.index.lucene import bulk
from eventa_search.index.lucene.jvm import call, lucene
from eventa_search.index.lucene.writing import FIELDS

_TERMS, _BOUNDS, _ENTRIES, _LENGTHS = "terms", "bounds", "entries", "lengths"
_REMEMBERED_TERMS = 20_000
_OPENING_BYTES = 8
_POSTINGS_A_BLOCK = 2**20


class Postings:
    """One field's. An entry is a row, counted from the part's first, with a count in its low bits.

    `lengths` is each row's number of terms, rounded down as Lucene stores it. `total` is the sum of
    the true lengths, and `filled` the number of rows with any term.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            lengths = np.frombuffer(_mapped(folder / _LENGTHS), "<i4").reshape(2, -1)
            bounds = np.frombuffer(_mapped(folder / _BOUNDS), "<i8").reshape(2, -1)
            terms, entries = _mapped(folder / _TERMS), _mapped(folder / _ENTRIES)
            is_wide = len(entries) > 4 * bounds[1, -1]
            self._entries = np.frombuffer(entries, "<u8" if is_wide else "<u4")
        except (OSError, ValueError) as error:
            raise damaged(folder) from error
        self._count_bits = _count_bits(lengths.shape[1], is_wide)
        self.lengths: Ints = lengths[1]
        self.total, self.filled = int(lengths[0].sum()), int(np.count_nonzero(lengths[0]))
        # Where a term's entries are. They rise.
        self.span = lru_cache(_REMEMBERED_TERMS)(partial(_span, terms, *bounds))
        self._terms, self._starts = terms, bounds[0]

    def rows(self, term: str, most: int | None = None) -> Ints:
        entries = self._entries[slice(*self.span(term))][:most]
        return (entries >> self._count_bits).astype(np.intp)

    def counts(self, term: str) -> Floats:
        """One for each of the term's rows."""
        entries = self._entries[slice(*self.span(term))]
        return (entries & (2**self._count_bits - 1)).astype(np.int32).astype(np.float32)

    def counts_in(self, terms: Sequence[str], rows: Ints) -> Ints:
        """How often each term stands in each row."""
        entries, spans = self._entries, [self.span(term) for term in terms]
        if not len(entries):
            return np.zeros((len(terms), len(rows)), np.int64)
        # With another type, numpy would convert each whole list before searching it.
        wanted = rows.astype(entries.dtype) << self._count_bits
        places = np.array([start + entries[start:end].searchsorted(wanted) for start, end in spans])
        is_inside = places < np.array(spans)[:, 1:]
        counts = entries[places * is_inside] ^ wanted
        return (counts * (is_inside & (counts < 2**self._count_bits))).astype(np.int64)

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
        lengths = _write_entries(place, rows)
        for name in (bulk.FREQUENCIES, bulk.ROWS, bulk.COUNTS):
            (place / name).unlink()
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


def _write_entries(place: Path, count: int) -> Ints:
    """Returns each row's length."""
    rows = np.frombuffer(_mapped(place / bulk.ROWS), "<i4")
    counts = np.frombuffer(_mapped(place / bulk.COUNTS), "<i2")
    is_wide = int(counts.max(initial=0)) >= 2 ** _count_bits(count, False)
    kind, lengths = "<u8" if is_wide else "<u4", np.zeros(count, np.int64)
    with (place / _ENTRIES).open("wb") as file:
        for start in range(0, len(rows), _POSTINGS_A_BLOCK):
            block = slice(start, start + _POSTINGS_A_BLOCK)
            lengths += np.bincount(rows[block], counts[block], count).astype(np.int64)
            shifted = rows[block].astype(kind) << _count_bits(count, is_wide)
            file.write((shifted | counts[block].astype(kind)).tobytes())
    return lengths


def _count_bits(rows: int, is_wide: bool) -> int:
    return 16 if is_wide else min(32 - rows.bit_length(), 16)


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
