"""BM25 search in Lucene indexes whose document numbers are the catalogue's rows."""

import math
import re
import weakref
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.index.lucene import pruning
from eventa_search.index.lucene.jvm import call, lucene, submit
from eventa_search.index.lucene.writing import ROW, Bm25Query, directory

Clauses = Mapping[tuple[str, ...], float]

# Lucene refuses more than 1,024 clauses, and the filter needs some.
_MOST_CLAUSES = 1000
_SPECIAL = re.compile(r"[^\w]")
# A pruned search rescores this many candidates for each result, and no fewer than so many.
_CANDIDATES_A_RESULT, _FEWEST_CANDIDATES = 1.5, 150
# A filter that keeps at least this share is first tried on the results of a longer search.
_WIDE_FILTER = 0.2
_REMEMBERED_TERMS = 100_000
_JAVA_INT_MAX = 2**31 - 1


class LuceneReader:
    """Several indexes of consecutive rows, searched as one with shared statistics."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._reader = call(partial(_Reader, folders))
        # Java must not call back into an interpreter that is shutting down.
        weakref.finalize(self, submit, self._reader.close).atexit = False

    def search(
        self, query: Bm25Query, k: int, allowed: Mask, *, prune: bool = False
    ) -> tuple[Ints, Floats]:
        """The k best allowed rows that match, and their scores.

        With `prune`, a large index may miss a row that owes its place to common terms alone. The
        scores are still the whole query's.
        """
        count = int(np.count_nonzero(allowed))
        if not count or not query.clauses:
            return np.empty(0, np.int64), np.empty(0)
        prune = prune and count > pruning.FEWEST_ROWS
        return call(partial(self._reader.search, query, min(k, count), allowed, prune))

    def scores(self, query: Bm25Query, rows: Ints) -> Floats:
        """The scores of these rows; 0 for one that does not match."""
        scores = np.zeros(len(rows))
        if len(rows) and query.clauses:
            found, values = call(partial(self._reader.scores, query, np.sort(rows)))
            order = np.argsort(rows)
            scores[order[np.searchsorted(rows, found, sorter=order)]] = values
        return scores


class _Reader:
    def __init__(self, folders: Sequence[Path]) -> None:
        readers = [lucene("index.DirectoryReader").open(directory(folder)) for folder in folders]
        reader = self._reader = lucene("index.MultiReader")(readers, True)
        self._searcher = lucene("search.IndexSearcher")(
            reader, signature="(Lorg/apache/lucene/index/IndexReader;)V"
        )
        self._frequency = lru_cache(_REMEMBERED_TERMS)(partial(_frequency, reader))

    def search(self, query: Bm25Query, k: int, allowed: Mask, prune: bool) -> tuple[Ints, Floats]:
        self._searcher.setSimilarity(_similarity(query.k1, query.b))
        clauses = _heaviest(query.clauses)
        if prune and (found := self._pruned(query.field, clauses, k, allowed)):
            return found
        return _columns(self._best(_parse(query.field, clauses), k, allowed))

    def scores(self, query: Bm25Query, rows: Ints) -> tuple[Ints, Floats]:
        self._searcher.setSimilarity(_similarity(query.k1, query.b))
        among = _filtered(_parse(query.field, _heaviest(query.clauses)), rows, keep=True)
        return _columns(self._searcher.search(among, _scoring_all(len(rows))).scoreDocs)

    def close(self) -> None:
        self._reader.close()
        del self._reader, self._searcher, self._frequency

    def _pruned(
        self, field: str, clauses: Clauses, k: int, allowed: Mask
    ) -> tuple[Ints, Floats] | None:
        """None if there is nothing to prune, or if the leading terms match too few rows."""
        weights = {terms[0]: weight for terms, weight in clauses.items() if len(terms) == 1}
        frequencies = {term: self._frequency(field, term) for term in weights}
        leading = pruning.leading_terms(weights, frequencies, len(allowed))
        others: Clauses = {
            (t,): w for t, w in weights.items() if t not in leading and frequencies[t]
        }
        if not others:
            return None
        first = {terms: weight for terms, weight in clauses.items() if terms not in others}
        depth = max(math.ceil(_CANDIDATES_A_RESULT * k), _FEWEST_CANDIDATES)
        hits = self._best(_parse(field, first), depth, allowed)
        if len(hits) < depth:
            return None
        top = lucene("search.TopDocs")(None, hits)
        rescorer = lucene("search.QueryRescorer")
        return _columns(
            rescorer.rescore(self._searcher, top, _parse(field, others), 1.0, k).scoreDocs
        )

    def _best(self, parsed: Any, k: int, allowed: Mask) -> list[Any]:
        share = np.count_nonzero(allowed) / len(allowed)
        if share == 1:
            return list(self._searcher.search(parsed, k).scoreDocs)
        # Handing Java a long filter takes far longer than a search.
        if share >= _WIDE_FILTER:
            fetch = math.ceil(k / share**1.5) + 20
            hits = self._searcher.search(parsed, fetch).scoreDocs
            kept = [hit for hit in hits if allowed[hit.doc]]
            if len(kept) >= k or len(hits) < fetch:
                return kept[:k]
        # The filter lists whichever are fewer, the rows to keep or the rows to drop.
        keep = bool(share < 0.5)
        among = _filtered(parsed, np.flatnonzero(allowed == keep), keep=keep)
        return list(self._searcher.search(among, k).scoreDocs)


def _frequency(reader: Any, field: str, term: str) -> int:
    return int(reader.docFreq(lucene("index.Term")(field, term)))


def _columns(hits: Sequence[Any]) -> tuple[Ints, Floats]:
    return np.array([hit.doc for hit in hits], np.int64), np.array([hit.score for hit in hits])


def _heaviest(clauses: Clauses) -> Clauses:
    return dict(sorted(clauses.items(), key=lambda clause: -clause[1])[:_MOST_CLAUSES])


def _parse(field: str, clauses: Clauses) -> Any:
    """Write analysed terms in Lucene's syntax, escaped, so that one call builds the query."""
    spelt = (f'"{" ".join(map(_escaped, terms))}"^{weight:f}' for terms, weight in clauses.items())
    return _parser(field).parse(" ".join(spelt))


def _escaped(term: str) -> str:
    return term if term.isalnum() else _SPECIAL.sub(r"\\\g<0>", term)


def _filtered(parsed: Any, rows: Ints, *, keep: bool) -> Any:
    occur = lucene("search.BooleanClause$Occur")
    builder = lucene("search.BooleanQuery$Builder")()
    builder.add(parsed, occur.MUST)
    listed = _row_filter(rows.astype(np.int64).tobytes())
    builder.add(listed, occur.FILTER if keep else occur.MUST_NOT)
    return builder.build()


def _scoring_all(k: int) -> Any:
    """A collector that counts every match, which turns off bounds that cost more than they save."""
    if _is_lucene_9():
        return lucene("search.TopScoreDocCollector").createSharedManager(k, None, _JAVA_INT_MAX)
    return lucene("search.TopScoreDocCollectorManager")(k, _JAVA_INT_MAX)


@cache
def _is_lucene_9() -> bool:
    return bool(lucene("util.Version").LATEST.major == 9)


@lru_cache(maxsize=16)
def _similarity(k1: float, b: float) -> Any:
    return lucene("search.similarities.BM25Similarity")(float(k1), float(b))


@cache
def _parser(field: str) -> Any:
    analyser = lucene("analysis.core.WhitespaceAnalyzer")()
    return lucene("queryparser.classic.QueryParser")(field, analyser)


@lru_cache(maxsize=8)
def _row_filter(rows: bytes) -> Any:
    return lucene("document.IntPoint").newSetQuery(ROW, *np.frombuffer(rows, np.int64).tolist())
