"""The signals that rescore candidate articles. `recipes.ranking.ARTICLE_SIGNALS` names them.

Each returns None where it cannot apply.
"""

from itertools import chain, pairwise

from eventa_search.arrays import Floats
from eventa_search.index.catalogue.offsets import article_offsets
from eventa_search.index.lucene.searching import half_counts
from eventa_search.index.lucene.writing import CAPTIONS, CONTENTS, TITLE
from eventa_search.ranking.recency import date_fit
from eventa_search.ranking.signals import Column
from eventa_search.search.articles.candidates import ArticleCandidates
from eventa_search.search.articles.readings import LexicalReading
from eventa_search.text.query_cues import named_dates

# That a pair occurs at all says most; its repeats add little.
_PAIR_K1, _PAIR_B = 0.5, 0.5
_MOST_PAIRS = 300
# Repeats saturate at once, so an article must hold many of the query's words, not a few often.
_COVERAGE_K1, _COVERAGE_B = 0.4, 0.75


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
    shape = _COVERAGE_K1, _COVERAGE_B
    return _matched(candidates, candidates.query.reading(LexicalReading), CONTENTS, shape)


def pairs(candidates: ArticleCandidates) -> Column | None:
    words = candidates.query.reading(LexicalReading)
    if words is None or len(words.terms) < 2:
        return None
    neighbours = [*dict.fromkeys(pairwise(words.terms[: _MOST_PAIRS + 1]))]
    contents, runs = words.index.field(CONTENTS), candidates.terms(words.index.analyser).articles
    # As in Lucene, a phrase is as rare as its terms together.
    worth = contents.rarities(chain(*neighbours)).reshape(-1, 2).sum(axis=1)
    halves = half_counts(runs.lengths, contents.mean_length, _PAIR_K1, _PAIR_B)
    return _unless_blank(runs.pair_scores(neighbours, worth, halves))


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
    if not (dates := named_dates(candidates.query.text)):
        return None
    tables, rows = candidates.tables, candidates.rows
    published = tables.articles.earliest[rows] + article_offsets(tables, rows)
    return Column.as_is(date_fit(published, dates))


def _matched(
    candidates: ArticleCandidates,
    words: LexicalReading | None,
    field: str,
    shape: tuple[float, float] | None = None,
) -> Column | None:
    if words is None:
        return None
    return _unless_blank(words.index.field(field).scores(words.query(shape), candidates.rows))


def _unless_blank(scores: Floats) -> Column | None:
    return Column.standardised(scores) if scores.any() else None
