"""A few articles' terms, read again from their text when a query wants passages or word order.

That spares indexing every passage as well. Lucene analyses each distinct word once, and the answer
is remembered. A term is known here by its hash, which holds only within this process.
"""

from array import array
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

import numpy as np

from eventa_search.arrays import Floats, Ints
from eventa_search.index.catalogue.records import StoredArticle
from eventa_search.index.lucene.analysis import Analyser, analyse_each
from eventa_search.index.lucene.searching import half_counts, saturated

_REMEMBERED_BYTES = 24 * 2**20
_BYTES_AN_ENTRY = 130
_HASH_BYTES = 8
_ODD_MULTIPLIER = 0x5851F42D4C957F2D


class Runs:
    """Several texts' terms, end to end."""

    def __init__(self, texts: Sequence[bytes]) -> None:
        self.lengths = np.array([len(text) // _HASH_BYTES for text in texts], np.int64)
        self._terms = np.frombuffer(b"".join(texts), np.int64)
        self._owners = np.repeat(np.arange(len(texts)), self.lengths)

    def term_scores(self, terms: Sequence[str], worth: Floats, k1: float, b: float) -> Floats:
        """Each text's BM25, with lengths that are measured against these texts' own mean."""
        halves = half_counts(self.lengths, max(self.lengths.mean(), 1), k1, b)
        return _scores(self._terms, self._owners, _hashes(terms), worth, halves)

    def pair_scores(
        self, pairs: Sequence[tuple[str, str]], worth: Floats, halves: Floats
    ) -> Floats:
        """Each text's BM25 for terms that stand side by side, once stop words are gone."""
        firsts, seconds = (_hashes(terms) for terms in zip(*pairs, strict=True))
        inside = self._owners[:-1] == self._owners[1:]
        found = (self._terms[:-1] * _ODD_MULTIPLIER + self._terms[1:])[inside]
        wanted = firsts * _ODD_MULTIPLIER + seconds
        return _scores(found, self._owners[1:][inside], wanted, worth, halves)


class ArticleTerms:
    def __init__(self, articles: Sequence[StoredArticle], analyser: Analyser) -> None:
        pieces = [_pieces(article) for article in articles]
        terms = iter(_vocabulary(analyser).read([text for texts in pieces for text in texts]))
        self._pieces = [[next(terms) for _ in texts] for texts in pieces]

    @cached_property
    def articles(self) -> Runs:
        return Runs([b"".join(pieces) for pieces in self._pieces])

    @cached_property
    def passages(self) -> Runs:
        """Each with its article's title."""
        return Runs([title + passage for title, *passages in self._pieces for passage in passages])


class _Vocabulary:
    """Threads may share it: an entry never changes, and a full one is replaced, not emptied."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser
        self._known: dict[str, bytes] = {}
        self._bytes = 0

    def read(self, texts: Sequence[str]) -> list[bytes]:
        """Each text's terms, as their hashes."""
        if self._bytes > _REMEMBERED_BYTES:
            self._known, self._bytes = {}, 0
        known, read, unread = self._known, list[bytes](), dict[int, list[str]]()
        for place, words in enumerate(map(str.split, texts)):
            try:
                read.append(b"".join(map(known.__getitem__, words)))
            except KeyError:
                read.append(b"")
                unread[place] = words
        if new := list(set().union(*unread.values()).difference(known)):
            known.update(zip(new, self._analysed(new), strict=True))
            self._bytes += _BYTES_AN_ENTRY * len(new) + 4 * sum(map(len, new))
        for place, words in unread.items():
            read[place] = b"".join(map(known.__getitem__, words))
        return read

    def _analysed(self, words: Sequence[str]) -> list[bytes]:
        return [
            array("q", map(hash, terms)).tobytes() for terms in analyse_each(words, self._analyser)
        ]


@cache
def _vocabulary(analyser: Analyser) -> _Vocabulary:
    return _Vocabulary(analyser)


def _pieces(article: StoredArticle) -> list[str]:
    """The title and each passage. A card's last passage takes in the words that follow it."""
    passages = [article.text[start:end] for start, end in article.spans]
    passages[-1] += article.text[len(article.encoded_text) :]
    return [article.title, *passages]


def _hashes(terms: Iterable[str]) -> Ints:
    return np.fromiter(map(hash, terms), np.int64)


def _scores(found: Ints, owners: Ints, wanted: Ints, worth: Floats, halves: Floats) -> Floats:
    if not len(wanted):
        return np.zeros(len(halves))
    # Most terms are not wanted, which a table of their lowest bits tells far sooner than a search.
    maybe = np.zeros(2**16, bool)
    maybe[wanted & 0xFFFF] = True
    near = np.flatnonzero(maybe[found & 0xFFFF])
    order = np.argsort(wanted)
    which = order[np.searchsorted(wanted[order], found[near]).clip(max=len(wanted) - 1)]
    codes = (owners[near] * len(wanted) + which)[wanted[which] == found[near]]
    distinct, counts = np.unique(codes, return_counts=True)
    texts, terms = np.divmod(distinct, len(wanted))
    shares = worth[terms] * saturated(counts.astype(np.float64), halves[texts])
    return np.bincount(texts, shares, len(halves)).astype(np.float64)
