"""The signals that rescore candidate articles, by the names that `articles.weights` uses.

Each returns None where it cannot apply.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise

import numpy as np

from eventa_search.arrays import Floats, Ints, unit_length
from eventa_search.errors import ModelError
from eventa_search.index.catalogue.offsets import article_offsets
from eventa_search.index.lucene.analysis import analyse
from eventa_search.index.lucene.writing import CAPTIONS, CONTENTS, TITLE, Bm25Query
from eventa_search.ranking.recency import date_fit
from eventa_search.ranking.signals import Column
from eventa_search.search.articles.candidates import ArticleCandidates
from eventa_search.search.articles.rankers import DenseRanker, LexicalRanker
from eventa_search.text.query_cues import named_dates, names_and_numbers

CROSS_ENCODER = "cross_encoder"
# That a pair occurs at all says most; its repeats add little.
_PAIR_K1, _PAIR_B = 0.5, 0.5
_MOST_PAIRS = 300
# Repeats saturate at once, so an article must hold many of the query's words, not a few often.
_COVERAGE_K1, _COVERAGE_B = 0.4, 0.75


def _in_field(field: str, candidates: ArticleCandidates) -> Column | None:
    if (ranker := candidates.query.ranker_of(LexicalRanker)) is None:
        return None
    return _matched(
        candidates, ranker, ranker.query(ranker.weights[candidates.query.number], field)
    )


def _coverage(candidates: ArticleCandidates) -> Column | None:
    if (ranker := candidates.query.ranker_of(LexicalRanker)) is None:
        return None
    asked = ranker.query_with(candidates.query.number, _COVERAGE_K1, _COVERAGE_B)
    return _matched(candidates, ranker, asked)


def _names(candidates: ArticleCandidates) -> Column | None:
    query = candidates.query
    if (ranker := query.ranker_of(LexicalRanker)) is None:
        return None
    specific = set(analyse([names_and_numbers(query.text)], ranker.analyser)[0])
    weights = {t: weight for t, weight in ranker.weights[query.number].items() if t in specific}
    return _matched(candidates, ranker, ranker.query(weights))


def _pairs(candidates: ArticleCandidates) -> Column | None:
    if (ranker := candidates.query.ranker_of(LexicalRanker)) is None:
        return None
    terms = ranker.terms[candidates.query.number][: _MOST_PAIRS + 1]
    pairs: dict[tuple[str, ...], float] = dict.fromkeys(pairwise(terms), 1.0)
    return _matched(candidates, ranker, Bm25Query(CONTENTS, pairs, _PAIR_K1, _PAIR_B))


def _passage_bm25(candidates: ArticleCandidates) -> Column | None:
    scores = candidates.passage_scores_of(LexicalRanker)
    return None if scores is None else Column.standardised(candidates.best(scores))


def _best_passage(candidates: ArticleCandidates) -> Column | None:
    if not candidates.passage_scores:
        return None
    return Column.standardised(candidates.best(candidates.passage_match))


def _lead(candidates: ArticleCandidates) -> Column | None:
    if not candidates.passage_scores:
        return None
    return Column.standardised(candidates.passage_match[candidates.bounds[:-1]])


def _gist(candidates: ArticleCandidates) -> Column | None:
    if (ranker := candidates.query.ranker_of(DenseRanker)) is None:
        return None
    sums = np.add.reduceat(ranker.index.vectors(candidates.passages), candidates.bounds[:-1])
    return Column.standardised(unit_length(sums) @ ranker.vectors[candidates.query.number])


def _date(candidates: ArticleCandidates) -> Column | None:
    if not (dates := named_dates(candidates.query.text)):
        return None
    tables, rows = candidates.query.context.tables, candidates.rows
    published = tables.articles.earliest[rows] + article_offsets(tables, rows)
    return Column.as_is(date_fit(published, dates))


SCORERS: dict[str, Callable[[ArticleCandidates], Column | None]] = {
    "coverage": _coverage,
    "passage_bm25": _passage_bm25,
    "best_passage": _best_passage,
    "lead": _lead,
    "names": _names,
    "pairs": _pairs,
    "title": partial(_in_field, TITLE),
    "captions": partial(_in_field, CAPTIONS),
    "gist": _gist,
    "date": _date,
}


def article_columns(candidates: ArticleCandidates, names: Iterable[str]) -> dict[str, Column]:
    """Every named signal but the cross-encoder, which needs the others' result."""
    # An index's stored recipe may have a stage of a signal's name, and the name then means it.
    stages = {name: partial(_stage, name) for name in candidates.query.rankers}
    known = SCORERS | stages
    scorers = {name: known[name] for name in names if name in known}
    columns = {name: scorer(candidates) for name, scorer in scorers.items()}
    return {name: column for name, column in columns.items() if column is not None}


def cross_encoder_column(candidates: ArticleCandidates, best: Ints) -> Column | None:
    """The cross-encoder's logit for the best passage of each of the `best` candidates."""
    from eventa_search.models.scorers.cross_encoder import CrossEncoder

    query, context = candidates.query, candidates.query.context
    name = context.recipe.articles.cross_encoder_model
    try:
        model = context.models.get(
            (CROSS_ENCODER, name), lambda: CrossEncoder(name, context.models.runtime)
        )
    except ModelError as error:
        context.do_without("the cross-encoder", error, query.warnings)
        return None
    passages = [candidates.articles[c].titled_passages()[candidates.best_passage(c)] for c in best]
    return Column.for_the_best(best, model.score(query.text, passages), len(candidates.rows))


def _stage(name: str, candidates: ArticleCandidates) -> Column | None:
    ranker = candidates.query.rankers[name]
    if isinstance(ranker, LexicalRanker):
        return _matched(candidates, ranker, ranker.query(ranker.weights[candidates.query.number]))
    return Column.standardised(candidates.best(candidates.passage_scores[name]))


def _matched(
    candidates: ArticleCandidates, ranker: LexicalRanker, query: Bm25Query
) -> Column | None:
    scores: Floats = ranker.index.articles.scores(query, candidates.rows)
    return Column.standardised(scores) if scores.any() else None
