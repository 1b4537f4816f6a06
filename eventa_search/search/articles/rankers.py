"""First-stage rankers of articles: one for each kind of stage that reads text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, cached_property
from typing import Protocol

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask, unit_length
from eventa_search.errors import RecipeError
from eventa_search.index.lucene.analysis import Analyser, analyse
from eventa_search.index.lucene.writing import CONTENTS, Bm25Query
from eventa_search.index.manifest import StageRecord
from eventa_search.index.vectors.nearest import NARROW
from eventa_search.recipes.stages import AttentionStage, LuceneStage, TextStage
from eventa_search.search.articles.sparse_ranker import SparseRanker
from eventa_search.search.context import SearchContext
from eventa_search.text.query_cues import FRAMING_WORDS, names_and_numbers

# An article has several passages, so more passages are fetched than articles are wanted.
_PASSAGES_AN_ARTICLE = 4
# Passages are short and of even length, so a repeat or a few more words say little.
_PASSAGE_K1, _PASSAGE_B = 0.9, 0.4


class Ranker(Protocol):
    """Made for a batch of queries, which it then knows by number."""

    def rank(self, depth: int, allowed: Mask) -> list[tuple[Ints, Floats]]:
        """For each query, at most `depth` allowed article rows and their scores, best first."""

    def passage_scores(self, query: int, passages: Ints) -> Floats | None:
        """A score for each passage row, or None if the stage has no passages."""


class LexicalRanker:
    def __init__(self, context: SearchContext, record: StageRecord, texts: Sequence[str]) -> None:
        self.index = context.lexical(record)
        self._settings = context.recipe.bm25
        self.analyser = self.index.analyser
        self.terms = analyse(texts, self.analyser)
        self.weights = [self._weighted(terms) for terms in self.terms]
        if self._settings.entities != 1:
            named = analyse([names_and_numbers(text) for text in texts], self.analyser)
            for weights, names in zip(self.weights, named, strict=True):
                for term in weights.keys() & names:
                    weights[term] *= self._settings.entities

    def rank(self, depth: int, allowed: Mask) -> list[tuple[Ints, Floats]]:
        queries = (self.query(weights) for weights in self.weights)
        return [
            self.index.articles.search(query, depth, allowed, prune=self._settings.prune)
            for query in queries
        ]

    def passage_scores(self, query: int, passages: Ints) -> Floats | None:
        if self.index.passages is None:
            return None
        return self.index.passages.scores(self.query_with(query, _PASSAGE_K1, _PASSAGE_B), passages)

    def query_with(self, query: int, k1: float, b: float) -> Bm25Query:
        """The whole query, with another saturation and length normalisation than the recipe's."""
        return replace(self.query(self.weights[query]), k1=k1, b=b)

    def query(self, weights: Mapping[str, float], field: str = CONTENTS) -> Bm25Query:
        clauses: dict[tuple[str, ...], float] = {(t,): weight for t, weight in weights.items()}
        return Bm25Query(field, clauses, self._settings.k1, self._settings.b)

    def _weighted(self, terms: list[str]) -> dict[str, float]:
        k3, framing = self._settings.k3, self._settings.framing
        return {
            term: (count if k3 is None else count * (k3 + 1) / (count + k3))
            * (framing if term in _framing_terms(self.analyser) else 1)
            for term, count in Counter(terms).items()
        }


class DenseRanker:
    """An article scores as its best passage does."""

    def __init__(self, context: SearchContext, record: StageRecord, texts: Sequence[str]) -> None:
        assert isinstance(record.settings, TextStage)
        self.stage = record.settings
        self.index = context.vectors(record)
        self._texts = texts
        self._encoder = context.models.encoder(self.stage)
        self._passage_article = context.tables.articles.passage_article
        self._vectors: Floats | None = None

    # In Python 3.11 a cached_property has one lock for all instances, so threads would take turns.
    @property
    def vectors(self) -> Floats:
        if self._vectors is None:
            self._vectors = unit_length(self._encoder.encode_queries(self._texts))
        return self._vectors

    @cached_property
    def sentence_means(self) -> Floats:
        return self._encoder.encode_by_sentence(self._texts)

    def rank(self, depth: int, allowed: Mask) -> list[tuple[Ints, Floats]]:
        owners = self._passage_article
        passages = np.ones(len(owners), bool) if allowed.all() else allowed[owners]
        fetch = depth * _PASSAGES_AN_ARTICLE
        found = self.index.search(self.vectors, fetch, passages, breadth=NARROW)
        rankings = []
        for vector, (rows, scores) in zip(self.vectors, found, strict=True):
            asked = fetch
            while len(best := self._first_of_each_article(rows)) < depth and len(rows) == asked:
                asked *= _PASSAGES_AN_ARTICLE
                [(rows, scores)] = self.index.search(vector[None], asked, passages, breadth=NARROW)
            rankings.append((self._passage_article[rows[best[:depth]]], scores[best[:depth]]))
        return rankings

    def passage_scores(self, query: int, passages: Ints) -> Floats:
        return self.index.vectors(passages) @ self.vectors[query]

    def _first_of_each_article(self, passages: Ints) -> Ints:
        return np.sort(np.unique(self._passage_article[passages], return_index=True)[1])


def load_rankers(
    context: SearchContext, texts: Sequence[str], warnings: list[str]
) -> dict[str, Ranker]:
    context.check_own_scorers(warnings)
    names = [name for name, weight in context.recipe.articles.rankers.items() if weight]
    rankers: dict[str, Ranker] = {}
    for name in names:
        if isinstance(context.recipe.stages[name], AttentionStage):
            if record := context.built(name, warnings):
                rankers[name] = SparseRanker(context, record, texts)
        elif record := context.stage(name, warnings):
            kind = LexicalRanker if isinstance(record.settings, LuceneStage) else DenseRanker
            rankers[name] = kind(context, record, texts)
    if not rankers:
        nothing_named = "the recipe gives no ranker a weight in articles.rankers."
        raise RecipeError(
            " ".join(warnings) or (context.missing(names[0]) if names else nothing_named)
        )
    return rankers


def rank_with_each(
    rankers: Mapping[str, Ranker], depth: int, allowed: Mask
) -> dict[str, list[tuple[Ints, Floats]]]:
    """Java searches on one core while the queries are encoded on another."""
    with ThreadPoolExecutor(1) as pool:
        lexical = {
            name: pool.submit(ranker.rank, depth, allowed)
            for name, ranker in rankers.items()
            if isinstance(ranker, LexicalRanker)
        }
        rest = {n: ranker.rank(depth, allowed) for n, ranker in rankers.items() if n not in lexical}
    return {name: lexical[name].result() if name in lexical else rest[name] for name in rankers}


@cache
def _framing_terms(analyser: Analyser) -> frozenset[str]:
    return frozenset(analyse([FRAMING_WORDS], analyser)[0])
