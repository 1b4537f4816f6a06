"""The first-stage ranker of an attention stage. It reads stored weights, and needs no model."""

from collections.abc import Sequence

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.index.manifest import StageRecord
from eventa_search.search.context import SearchContext


class SparseRanker:
    """An article scores as its best passage does."""

    def __init__(self, context: SearchContext, record: StageRecord, texts: Sequence[str]) -> None:
        self._index = context.sparse(record)
        self._articles = context.tables.articles
        self._texts = texts

    def rank(self, depth: int, allowed: Mask) -> list[tuple[Ints, Floats]]:
        rankings = []
        for text in self._texts:
            scores = np.maximum.reduceat(self._scores(text), self._articles.passage_bounds[:-1])
            rows = np.flatnonzero(allowed & (scores > 0))
            best = rows[np.argsort(-scores[rows], kind="stable")[:depth]]
            rankings.append((best, scores[best]))
        return rankings

    def passage_scores(self, query: int, passages: Ints) -> Floats:
        return self._scores(self._texts[query])[passages]

    def _scores(self, text: str) -> Floats:
        scores = np.zeros(len(self._articles.passage_article))
        for rows, weights in self._index.postings(text):
            scores[rows] += weights
        return scores
