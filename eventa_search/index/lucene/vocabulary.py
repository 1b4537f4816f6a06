"""Text to terms at numpy's speed: Lucene analyses each distinct word once, and the answer is kept.

A term is known here by a hash, which holds only within this process. Threads may share it all.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from eventa_search.arrays import Ints
from eventa_search.index.lucene.analysis import Analyser, analyse_each

_REMEMBERED_BYTES, _BYTES_AN_ENTRY = 16 * 2**20, 200
# A word's key picks a slot with its top bits, and its low half confirms that the slot is its own.
_SLOT_BITS = 19
_LOW_HALF = 2**32 - 1
_LONGEST_KEYED = 16
_LOW_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def term_hashes(terms: Iterable[str]) -> Ints:
    return np.fromiter(map(_hashed, terms), np.int64)


class Vocabulary:
    """Most words are short and give one term or none, and a table answers for those in bulk."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser
        self._table = np.zeros(2**_SLOT_BITS, np.uint64)
        self._known: dict[bytes, tuple[int, ...]] = {}
        self._bytes = 0

    @staticmethod
    @cache
    def of(analyser: Analyser) -> "Vocabulary":
        return Vocabulary(analyser)

    def read(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """The texts' terms end to end, and where each text's begin and the last one's end."""
        encoded = [text.encode() for text in texts]
        spelt = b" ".join([b"", *encoded, bytes(8)])
        is_in_a_word = np.frombuffer(spelt, np.uint8) > ord(" ")
        edges = 1 + np.flatnonzero(is_in_a_word[1:] != is_in_a_word[:-1])
        terms, counts = self._terms(spelt, edges[::2], edges[1::2])
        words = edges[::2].searchsorted(np.cumsum([0, *(len(text) + 1 for text in encoded)]))
        return terms, np.append(0, np.cumsum(counts))[words]

    def _terms(self, spelt: bytes, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The words' terms, and how many each word gives."""
        keys, is_short = _keys(spelt, starts, ends), ends - starts <= _LONGEST_KEYED
        slots, checks = (keys >> (64 - _SLOT_BITS)).view(np.int64), keys << 32
        entries = self._table.take(slots) ^ checks
        others = np.flatnonzero((entries > _LOW_HALF) | ~is_short)
        spans = zip(starts[others].tolist(), ends[others].tolist(), strict=True)
        theirs = self._analysed([spelt[start:end] for start, end in spans])

        counts = (entries != 0).astype(np.int64)
        counts[others] = np.fromiter(map(len, theirs), np.int64, len(theirs))
        entries[others] = np.fromiter((each[0] if each else 0 for each in theirs), np.uint64)
        simple = others[is_short[others] & (counts[others] < 2)]
        self._table[slots[simple]] = checks[simple] | entries[simple]

        entries[others] = 0
        terms = np.repeat(entries.view(np.int64), counts)
        terms[terms == 0] = list(chain.from_iterable(theirs))
        return terms, counts

    def _analysed(self, words: Sequence[bytes]) -> list[tuple[int, ...]]:
        if self._bytes > _REMEMBERED_BYTES:
            # It is replaced and not emptied, since another thread may be reading it.
            self._known, self._bytes = {}, 0
        known = self._known
        if new := list(set(words).difference(known)):
            analysed = analyse_each([word.decode() for word in new], self._analyser)
            known.update(zip(new, (tuple(map(_hashed, t)) for t in analysed), strict=True))
            self._bytes += _BYTES_AN_ENTRY * len(new) + 16 * sum(map(len, new))
        return [known[word] for word in words]


def _hashed(term: str) -> int:
    """It fits an int32, and is never 0, which stands for no term."""
    return hash(term) & (_LOW_HALF >> 1) or 1


def _keys(spelt: bytes, starts: Ints, ends: Ints) -> NDArray[np.uint64]:
    """A mix of each word's first sixteen bytes."""
    eights = np.ndarray(len(spelt) - 7, "<u8", spelt, strides=(1,))
    lengths = ends - starts
    keys = (eights[starts] & _LOW_BYTES.take(lengths, mode="clip")) * _MIXERS[0]
    longer = np.flatnonzero(lengths > 8)
    rest = eights[starts[longer] + 8] & _LOW_BYTES.take(lengths[longer] - 8, mode="clip")
    keys ^= keys >> 29
    keys[longer] += rest
    keys *= _MIXERS[1]
    return keys ^ (keys >> 32)
