"""BM25 over Lucene's postings, with Lucene's scores. It needs no Java, so queries run together."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.index.folder import damaged
from eventa_search.index.lucene import pruning
from eventa_search.index.lucene.postings import Postings

# A pruned search rescores this many candidates for each result, and no fewer than so many.
_CANDIDATES_A_RESULT, _FEWEST_CANDIDATES = 1.5, 150
_REMEMBERED_SHAPES = 4


@dataclass(frozen=True)
class Bm25Query:
    weights: Mapping[str, float]
    k1: float
    b: float


class FieldReader:
    """One field in several parts of consecutive rows, searched as one with shared statistics."""

    def __init__(self, parts: Sequence[Postings]) -> None:
        self._parts = parts
        self._starts = np.cumsum([0, *(len(part.lengths) for part in parts)]).tolist()
        self._filled = sum(part.filled for part in parts)
        self.mean_length = sum(part.total for part in parts) / (self._filled or 1) or 1
        self.halves = lru_cache(_REMEMBERED_SHAPES)(partial(_halves, parts, self.mean_length))

    def frequency(self, term: str) -> int:
        """How many rows have the term, removed ones included."""
        return sum(end - start for start, end in (part.span(term) for part in self._parts))

    def rarities(self, terms: Iterable[str]) -> Floats:
        return rarity(np.array([self.frequency(term) for term in terms]), self._filled)

    def search(
        self, query: Bm25Query, k: int, allowed: Mask, *, prune: bool = False
    ) -> tuple[Ints, Floats]:
        """The k best allowed rows that match, and their scores.

        With `prune`, a large index may miss a row that owes its place to common terms alone. The
        scores are still the whole query's.
        """
        if prune and np.count_nonzero(allowed) > pruning.FEWEST_ROWS:
            frequencies = {term: self.frequency(term) for term in query.weights}
            leading = pruning.leading_terms(query.weights, frequencies, len(allowed))
            depth = max(math.ceil(_CANDIDATES_A_RESULT * k), _FEWEST_CANDIDATES)
            rows, scores = _best(self._every_score(query, sorted(leading)) * allowed, depth)
            if len(rows) == depth:
                others = {t: w for t, w in query.weights.items() if t not in leading}
                scores = scores + self.scores(Bm25Query(others, query.k1, query.b), rows)
                order = np.lexsort((rows, -scores))[:k]
                return rows[order], scores[order]
        return _best(self._every_score(query, list(query.weights)) * allowed, k)

    def scores(self, query: Bm25Query, rows: Ints) -> Floats:
        """The scores of these rows; 0 for one that does not match."""
        terms, halves = list(query.weights), self.halves(query.k1, query.b)[rows]
        return self._worth(query, terms) @ saturated(self.counts(terms, rows), halves)

    def counts(self, terms: Sequence[str], rows: Ints) -> Floats:
        """How often each term stands in each of these rows."""
        counts = np.zeros((len(terms), len(rows)), np.float32)
        for part, start in zip(self._parts, self._starts, strict=False):
            inside = np.flatnonzero((rows >= start) & (rows < start + len(part.lengths)))
            if len(inside) and terms:
                with _reading(part):
                    counts[:, inside] = part.counts_in(terms, rows[inside] - start)
        return counts

    def rows_with(self, term: str) -> Mask:
        rows = np.zeros(self._starts[-1], bool)
        for part, first in zip(self._parts, self._starts, strict=False):
            with _reading(part):
                rows[first:][part.rows(term)] = True
        return rows

    def is_held(self, term: str, rows: Mask) -> bool:
        """Does any of these rows have the term?"""
        for part, first in zip(self._parts, self._starts, strict=False):
            with _reading(part):
                # The first nearly always settles it.
                if any(rows[first:][part.rows(term, most)].any() for most in (1, None)):
                    return True
        return False

    def known(self, terms: Sequence[str]) -> list[str]:
        """Those that any row has. It is quick for many terms, of which few are known."""
        maybe = (
            np.any([part.may_have(terms) for part in self._parts], axis=0) if self._parts else ()
        )
        return [terms[n] for n in np.flatnonzero(maybe).tolist() if self.frequency(terms[n])]

    def _every_score(self, query: Bm25Query, terms: Sequence[str]) -> Floats:
        halves, scores = self.halves(query.k1, query.b), np.zeros(self._starts[-1], np.float32)
        worth = self._worth(query, terms).tolist()
        for part, first in zip(self._parts, self._starts, strict=False):
            with _reading(part):
                for term, most in zip(terms, worth, strict=True):
                    rows, counts = part.rows(term), part.counts(term)
                    shares = counts / (counts + halves[first:].take(rows))
                    np.add.at(scores[first:], rows, most * shares)
        return scores

    def _worth(self, query: Bm25Query, terms: Sequence[str]) -> Floats:
        return self.rarities(terms) * [query.weights[term] for term in terms]


def rarity(frequencies: Ints, texts: int) -> Floats:
    return np.log1p((texts - frequencies + 0.5) / (frequencies + 0.5))


def rarity_among(counts: Floats) -> Floats:
    """Each term's rarity in just these texts, from a row of counts for each term.

    A search's candidates mostly share its subject, so what is rare among them tells them apart.
    """
    return rarity(np.count_nonzero(counts, axis=1), counts.shape[1])


def half_counts(lengths: Ints, mean_length: float, k1: float, b: float) -> Floats:
    """For texts of these lengths, the count at which a term earns half of what it can."""
    return k1 * (1 - b + b * lengths / mean_length)


def saturated(counts: Floats, halves: Floats) -> Floats:
    return counts / np.where(counts, counts + halves, 1)


def _halves(parts: Sequence[Postings], mean_length: float, k1: float, b: float) -> Floats:
    lengths = np.concatenate([np.empty(0, np.int32), *(part.lengths for part in parts)])
    return half_counts(lengths, mean_length, k1, b).astype(np.float32)


def _best(scores: Floats, k: int) -> tuple[Ints, Floats]:
    """Ties go by row."""
    # Partitioning is a hundred times slower among a filter's or a short query's many zeros.
    rows = np.flatnonzero(scores > 0)
    if k < len(rows):
        matching = scores[rows]
        rows = rows[matching >= np.partition(matching, -k)[-k]]
    rows = rows[np.argsort(-scores[rows], kind="stable")[:k]]
    return rows, scores[rows].astype(np.float64)


@contextmanager
def _reading(part: Postings) -> Iterator[None]:
    try:
        yield
    except (IndexError, ValueError) as error:
        raise damaged(part.folder) from error
