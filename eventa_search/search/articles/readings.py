"""A query as each stage of text reads it, with the articles that the stage finds for it.

A stage's kind names its reading class. `search` reads a whole batch, so that it is encoded at once.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import ClassVar, NamedTuple, Self

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask, unit_length
from eventa_search.index.lucene.analysis import Analyser, analyse
from eventa_search.index.lucene.opened import LexicalIndex
from eventa_search.index.lucene.searching import Bm25Query, rarity_among
from eventa_search.index.lucene.writing import CONTENTS
from eventa_search.index.manifest import StageRecord
from eventa_search.index.vectors.nearest import NARROW, VectorIndex
from eventa_search.recipes.ranking import Bm25Settings
from eventa_search.recipes.stages import TextStage
from eventa_search.search.articles.texts import ArticleTexts
from eventa_search.search.context import SearchContext
from eventa_search.text.query_cues import FRAMING_WORDS, specific_words

# An article has several passages, so more passages are fetched than articles are wanted.
_PASSAGES_AN_ARTICLE = 4
# Passages are short and of even length, so a repeat or a few more words say little.
_PASSAGE_K1, _PASSAGE_B = 0.5, 0.4


class Batch(NamedTuple):
    """Texts, each of which wants at most `depth` of the allowed articles."""

    texts: Sequence[str]
    depth: int
    allowed: Mask


class Reading:
    """`rows` are the articles that the stage found, best first, and `scores` are theirs."""

    needs_model: ClassVar[bool] = False
    rows: Ints
    scores: Floats

    @classmethod
    def search(cls, context: SearchContext, record: StageRecord, batch: Batch) -> Sequence[Self]:
        """One reading for each text."""
        raise NotImplementedError

    def passage_scores(self, texts: ArticleTexts) -> Floats | None:
        """A score for each of their passages, NaN if it awaits one. None if the stage has none."""
        raise NotImplementedError


class LexicalReading(Reading):
    def __init__(self, index: LexicalIndex, settings: Bm25Settings, text: str) -> None:
        self.index = index
        self._settings = settings
        specific = specific_words(text) if settings.entities != 1 else ""
        self.terms, named = analyse([text, specific], index.analyser)
        self.weights = self._weighted(set(named))

    @classmethod
    def search(cls, context: SearchContext, record: StageRecord, batch: Batch) -> list[Self]:
        texts, depth, allowed = batch
        index, settings = context.snapshot.lexical(record), context.recipe.bm25
        readings, contents = [cls(index, settings, text) for text in texts], index.field(CONTENTS)
        for reading in readings:
            found = contents.search(reading.query(), depth, allowed, prune=settings.prune)
            reading.rows, reading.scores = found
        return readings

    def passage_scores(self, texts: ArticleTexts) -> Floats | None:
        if self.index.stage.text == "raw":
            return None
        in_the_archive = self.index.field(CONTENTS).rarities(self.weights)
        rarities = np.sqrt(in_the_archive * rarity_among(self.counts(texts)))
        worth = rarities * [*self.weights.values()]
        passages = texts.terms(self.index.analyser).passages
        return passages.term_scores([*self.weights], worth, _PASSAGE_K1, _PASSAGE_B)

    def counts(self, texts: ArticleTexts) -> Floats:
        """How often each of the query's terms stands in each article."""
        contents = self.index.field(CONTENTS)
        return texts.once(self, lambda: contents.counts([*self.weights], texts.rows))

    def query(self) -> Bm25Query:
        return Bm25Query(self.weights, self._settings.k1, self._settings.b)

    def _weighted(self, named: set[str]) -> Mapping[str, float]:
        settings, analyser, k3 = self._settings, self.index.analyser, self._settings.k3
        return {
            term: (count if k3 is None else count * (k3 + 1) / (count + k3))
            * (settings.framing if term in _framing_terms(analyser) else 1)
            * (settings.entities if term in named else 1)
            for term, count in Counter(self.terms).items()
        }


class DenseReading(Reading):
    """An article scores as its best passage does."""

    needs_model = True

    def __init__(self, stage: TextStage, index: VectorIndex, vector: Floats) -> None:
        self.stage, self.index, self.vector = stage, index, vector

    @classmethod
    def search(cls, context: SearchContext, record: StageRecord, batch: Batch) -> list[Self]:
        texts, depth, allowed = batch
        stage, index = record.settings_of(TextStage), context.snapshot.vectors(record)
        encode = context.models.encoder(stage).encode_queries
        vectors = context.shared((stage, *texts), lambda: unit_length(encode(texts)))
        owners = context.tables.articles.passage_article
        passages = np.ones(len(owners), bool) if allowed.all() else allowed[owners]
        fetch = depth * _PASSAGES_AN_ARTICLE
        found = index.search(vectors, fetch, passages, breadth=NARROW)
        readings = [cls(stage, index, vector) for vector in vectors]
        for reading, vector, (rows, scores) in zip(readings, vectors, found, strict=True):
            asked = fetch
            while len(best := _first_of_each(owners[rows])) < depth and len(rows) == asked:
                asked *= _PASSAGES_AN_ARTICLE
                [(rows, scores)] = index.search(vector[None], asked, passages, breadth=NARROW)
            reading.rows, reading.scores = owners[rows[best[:depth]]], scores[best[:depth]]
        return readings

    def passage_scores(self, texts: ArticleTexts) -> Floats:
        awaited = self.index.awaited(texts.passages)
        return np.where(awaited, np.nan, self.passage_vectors(texts) @ self.vector)

    def passage_vectors(self, texts: ArticleTexts) -> Floats:
        return texts.once(self, lambda: self.index.vectors(texts.passages))


class SparseReading(Reading):
    """An attention stage's weights are stored. An article scores as its best passage does."""

    def __init__(self, postings: Sequence[tuple[Ints, Floats]], passages: int) -> None:
        self._postings, self._passages = postings, passages

    @classmethod
    def search(cls, context: SearchContext, record: StageRecord, batch: Batch) -> list[Self]:
        texts, depth, allowed = batch
        index, articles = context.sparse(record), context.tables.articles
        readings = [cls([*index.postings(text)], len(articles.passage_article)) for text in texts]
        for reading in readings:
            scores = np.maximum.reduceat(reading._every_score(), articles.passage_bounds[:-1])
            rows = np.flatnonzero(allowed & (scores > 0))
            reading.rows = rows[np.argsort(-scores[rows], kind="stable")[:depth]]
            reading.scores = scores[reading.rows]
        return readings

    def passage_scores(self, texts: ArticleTexts) -> Floats:
        return self._every_score()[texts.passages]

    def _every_score(self) -> Floats:
        scores = np.zeros(self._passages)
        for rows, weights in self._postings:
            scores[rows] += weights
        return scores


def _first_of_each(articles: Ints) -> Ints:
    return np.sort(np.unique(articles, return_index=True)[1])


@cache
def _framing_terms(analyser: Analyser) -> frozenset[str]:
    return frozenset(analyse([FRAMING_WORDS], analyser)[0])
