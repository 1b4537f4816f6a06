"""The signals that rescore candidate articles. `recipes.ranking.ARTICLE_SIGNALS` names them.

Each returns None where it cannot apply.
"""

from itertools import pairwise

import numpy as np

from eventa_search.arrays import Floats, unit_length
from eventa_search.index.catalogue.offsets import article_offsets
from eventa_search.index.lucene.searching import rarity_among, saturated
from eventa_search.index.lucene.writing import CAPTIONS, CONTENTS, TITLE
from eventa_search.ranking.recency import date_fit
from eventa_search.ranking.signals import Column
from eventa_search.search.articles.candidates import ArticleCandidates
from eventa_search.search.articles.readings import DenseReading, LexicalReading
from eventa_search.text.query_cues import named_times

# BM25's k1 and b. That a word or a pair occurs at all says most, and its repeats add little.
_COVERAGE_SHAPE, _PAIR_SHAPE = (1.0, 1.0), (0.5, 0.75)
_MOST_PAIRS = 300


def of_stage(name: str, candidates: ArticleCandidates) -> Column | None:
    """A stage's own score, which it may not have given to a candidate that another one found."""
    reading = candidates.query.readings[name]
    if isinstance(reading, LexicalReading):
        return _matched(candidates, reading, CONTENTS)
    return Column.standardised(candidates.best(candidates.passage_scores[name]))


def title(candidates: ArticleCandidates) -> Column | None:
    return _matched(candidates, candidates.query.reading(LexicalReading), TITLE)


def captions(candidates: ArticleCandidates) -> Column | None:
    return _matched(candidates, candidates.query.reading(LexicalReading), CAPTIONS)


def coverage(candidates: ArticleCandidates) -> Column | None:
    if (words := candidates.query.reading(LexicalReading)) is None:
        return None
    weights = np.array([*words.weights.values()])
    return _distinction(candidates, words, words.counts(candidates), weights, _COVERAGE_SHAPE)


def pairs(candidates: ArticleCandidates) -> Column | None:
    words = candidates.query.reading(LexicalReading)
    if words is None or len(words.terms) < 2:
        return None
    neighbours = [*dict.fromkeys(pairwise(words.terms[: _MOST_PAIRS + 1]))]
    counts = candidates.terms(words.index.analyser).articles.pair_counts(neighbours)
    return _distinction(candidates, words, counts, np.ones(len(neighbours)), _PAIR_SHAPE)


def whole_article(candidates: ArticleCandidates) -> Column | None:
    if (meaning := candidates.query.reading(DenseReading)) is None:
        return None
    sums = np.add.reduceat(meaning.passage_vectors(candidates), candidates.bounds[:-1])
    # An unfinished stage may have no vector of the article yet.
    cosines = np.where(sums.any(axis=1), unit_length(sums) @ meaning.vector, np.nan)
    return Column.standardised(cosines)


def passage_bm25(candidates: ArticleCandidates) -> Column | None:
    for name, scores in candidates.passage_scores.items():
        if isinstance(candidates.query.readings[name], LexicalReading):
            return Column.standardised(candidates.best(scores))
    return None


def best_passage(candidates: ArticleCandidates) -> Column | None:
    if not candidates.passage_scores:
        return None
    return Column.standardised(candidates.best(candidates.passage_match))


def lead(candidates: ArticleCandidates) -> Column | None:
    if not candidates.passage_scores:
        return None
    return Column.standardised(candidates.passage_match[candidates.bounds[:-1]])


def date(candidates: ArticleCandidates) -> Column | None:
    if not (named := named_times(candidates.query.text)):
        return None
    tables, rows = candidates.tables, candidates.rows
    published = tables.articles.earliest[rows] + article_offsets(tables, rows)
    return Column.as_is(date_fit(published, named))


def _matched(
    candidates: ArticleCandidates, words: LexicalReading | None, field: str
) -> Column | None:
    if words is None:
        return None
    scores = words.index.field(field).scores(words.query(), candidates.rows)
    return Column.standardised(scores) if scores.any() else None


def _distinction(
    candidates: ArticleCandidates,
    words: LexicalReading,
    counts: Floats,
    weights: Floats,
    shape: tuple[float, float],
) -> Column | None:
    """BM25 with this k1 and b, as if the candidates were the whole archive."""
    contents = words.index.field(CONTENTS)
    halves = contents.halves(*shape)[candidates.rows]
    scores = (weights * rarity_among(counts)) @ saturated(counts, halves)
    return Column.half_standardised(scores) if scores.any() else None
