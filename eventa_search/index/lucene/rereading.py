"""A few articles' terms, read again from their text when a query wants passages or word order.

That spares indexing every passage as well.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from eventa_search.arrays import Floats, Ints
from eventa_search.index.catalogue.records import StoredArticle
from eventa_search.index.lucene.analysis import Analyser
from eventa_search.index.lucene.searching import half_counts, saturated
from eventa_search.index.lucene.vocabulary import Vocabulary, term_hashes

_REMEMBERED_BYTES = 32 * 2**20
_ODD_MULTIPLIER = 0x5851F42D4C957F2D


class Runs:
    """Several texts' terms, end to end."""

    def __init__(self, terms: Ints, lengths: Ints) -> None:
        self._terms, self.lengths = terms, lengths
        self._ends = np.cumsum(lengths)

    @classmethod
    def of(cls, texts: Sequence[Sequence[Ints]]) -> "Runs":
        """Each text is given in pieces."""
        terms = np.concatenate([np.empty(0, np.int32), *chain.from_iterable(texts)])
        return cls(terms, np.array([sum(map(len, pieces)) for pieces in texts], np.int64))

    def term_scores(self, terms: Sequence[str], worth: Floats, k1: float, b: float) -> Floats:
        """Each text's BM25, with lengths that are measured against these texts' own mean."""
        halves = half_counts(self.lengths, max(self.lengths.mean(), 1), k1, b)
        which, texts, counts = _occurrences(self._terms, self._ends, term_hashes(terms))
        shares = worth[which] * saturated(counts, halves[texts])
        return np.bincount(texts, shares, len(halves)).astype(np.float64)

    def pair_counts(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """How often each pair stands side by side in each text, once stop words are gone."""
        firsts, seconds = (term_hashes(terms) for terms in zip(*pairs, strict=True))
        found = self._terms[:-1].astype(np.int64) * _ODD_MULTIPLIER + self._terms[1:]
        # No pair reaches from one text into the next.
        found[self._ends[(self._ends > 0) & (self._ends <= len(found))] - 1] = 0
        which, texts, counts = _occurrences(found, self._ends, firsts * _ODD_MULTIPLIER + seconds)
        table = np.zeros((len(pairs), len(self.lengths)))
        table[which, texts] = counts
        return table


class _Read(NamedTuple):
    """One article's terms, and where its title and each passage end."""

    terms: Ints
    ends: list[int]


_recent = LRUCache[tuple[Analyser, int], _Read](
    _REMEMBERED_BYTES, getsizeof=lambda read: read.terms.nbytes + 40 * len(read.ends) + 400
)
_using_recent = threading.Lock()


class ArticleTerms:
    def __init__(self, articles: Sequence[StoredArticle], analyser: Analyser) -> None:
        keys = [(analyser, hash(article)) for article in articles]
        with _using_recent:
            read = {key: _recent[key] for key in keys if key in _recent}
        unread = {key: a for key, a in zip(keys, articles, strict=True) if key not in read}
        read.update(zip(unread, _read([*unread.values()], analyser), strict=True))
        with _using_recent, suppress(ValueError):
            # The cache refuses an article that is larger than itself.
            _recent.update((key, read[key]) for key in unread)
        self._read = [read[key] for key in keys]

    @cached_property
    def articles(self) -> Runs:
        return Runs.of([[read.terms] for read in self._read])

    @cached_property
    def passages(self) -> Runs:
        """Each with its article's title."""
        return Runs.of(
            [
                [terms[: ends[0]], terms[start:end]]
                for terms, ends in self._read
                for start, end in pairwise(ends)
            ]
        )


def _read(articles: Sequence[StoredArticle], analyser: Analyser) -> Iterator[_Read]:
    pieces = [_pieces(article) for article in articles]
    terms, bounds = Vocabulary.of(analyser).read([text for texts in pieces for text in texts])
    for first, last in pairwise(accumulate(map(len, pieces), initial=0)):
        own = terms[bounds[first] : bounds[last]].astype(np.int32)
        yield _Read(own, (bounds[first + 1 : last + 1] - bounds[first]).tolist())


def _pieces(article: StoredArticle) -> list[str]:
    """The title and each passage. A card's last passage takes in the words that follow it."""
    passages = [article.text[start:end] for start, end in article.spans]
    passages[-1] += article.text[len(article.encoded_text) :]
    return [article.title, *passages]


def _occurrences(found: Ints, ends: Ints, wanted: Ints) -> tuple[Ints, Ints, Floats]:
    """Which wanted term stands in which text, and how often."""
    # Most terms are not wanted, which a table of their lowest bits tells far sooner than a search.
    maybe = np.zeros(2**16, bool)
    maybe[wanted & 0xFFFF] = True
    near = np.flatnonzero(maybe.take(found & 0xFFFF))
    order = np.argsort(wanted)
    which = order[np.searchsorted(wanted[order], found[near]).clip(max=len(wanted) - 1)]
    codes = (ends.searchsorted(near, "right") * len(wanted) + which)[wanted[which] == found[near]]
    distinct, counts = np.unique(codes, return_counts=True)
    texts, terms = np.divmod(distinct, max(len(wanted), 1))
    return terms, texts, counts.astype(np.float64)
