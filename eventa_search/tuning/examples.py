"""Labelled queries with their candidates' signals, to be ranked again under other weights."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eventa_search.archive.files import PathLike
from eventa_search.archive.queries import QUERY_COLUMNS, TEXT_COLUMNS, read_text_queries
from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.errors import InputError
from eventa_search.evaluation.metrics import ranking_metrics
from eventa_search.evaluation.truth import read_truth
from eventa_search.index.catalogue.tables import Tables
from eventa_search.progress import progress
from eventa_search.ranking.signals import Column
from eventa_search.recipes.ranking import ARTICLE_SIGNALS, FUSION, PHOTO_SIGNALS
from eventa_search.search.arguments import checked_text
from eventa_search.search.articles.pipeline import ArticlePipeline, Rescored
from eventa_search.search.context import SearchContext
from eventa_search.search.photos.adapters import sentence_mean
from eventa_search.search.photos.pipeline import PhotoPipeline
from eventa_search.search.photos.signals import ARTICLE

Weights = Mapping[str, float]

DEPTH = 10
_QUERIES_A_CHUNK = 64
# Scorers run a model over each query, so they are measured only if the recipe gives them weight.
_CHEAP_SIGNALS = [*ARTICLE_SIGNALS, *PHOTO_SIGNALS]


@dataclass(frozen=True)
class Judged:
    """A query, and the grades of its right articles and photos."""

    id: str
    text: str
    articles: Mapping[str, float]
    photos: Mapping[str, float]


@dataclass(frozen=True)
class Candidates:
    """Ids, and each signal as it enters the sum. A photo's id may stand more than once.

    `tie_order` is their places in the order that a search gives to equal scores.
    """

    ids: Sequence[str]
    signals: Mapping[str, Floats]
    tie_order: Ints

    def with_signal(self, name: str, values: Floats) -> "Candidates":
        return replace(self, signals={**self.signals, name: values})

    def matrix(self, names: Sequence[str]) -> Floats:
        nothing = np.zeros(len(self.ids))
        columns = [self.signals.get(name, nothing) for name in names]
        return np.array(columns).reshape(len(names), len(self.ids)).T

    def scores(self, weights: Weights) -> Floats:
        return self.matrix(list(weights)) @ np.array(list(weights.values()))

    def ranked(self, weights: Weights) -> list[str]:
        order = self.tie_order[np.argsort(-self.scores(weights)[self.tie_order], kind="stable")]
        return list(dict.fromkeys(self.ids[place] for place in order))[:DEPTH]

    def right(self, grades: Mapping[str, float]) -> Mask:
        return np.array([grades.get(id, 0) > 0 for id in self.ids], dtype=bool)


@dataclass(frozen=True)
class Example:
    """`owner` gives each photo candidate's place in `articles`."""

    query: Judged
    articles: Candidates
    photos: Candidates | None = None
    owner: Ints | None = None
    photo_rows: Ints | None = None
    sentence_mean: Floats | None = None

    def photos_under(self, article_weights: Weights) -> Candidates:
        """The same photo candidates, with their articles scored by other weights."""
        assert self.photos is not None
        if FUSION in self.articles.signals:
            return self.photos
        scaled = Column.standardised(self.articles.scores(article_weights)).scaled
        return self.photos.with_signal(ARTICLE, scaled[self.owner])

    def metrics(self, article_weights: Weights, photo_weights: Weights) -> dict[str, float]:
        """The photos' metrics, or the articles' if this example has no photo candidates."""
        if self.photos is None:
            return ranking_metrics(self.articles.ranked(article_weights), self.query.articles)
        ranked = self.photos_under(article_weights).ranked(photo_weights)
        return ranking_metrics(ranked, self.query.photos)


def read_judged(
    truth: PathLike, queries: PathLike | None, tables: Tables, *, encoding: str | None = None
) -> list[Judged]:
    """Join a truth file to its texts. Qrels count for articles or photos, whichever they name."""
    answers = read_truth(truth, encoding=encoding, needs_ids=queries is not None)
    if queries is not None:
        texts = {query.id: query.text for query in read_text_queries(queries, encoding=encoding)}
    elif table := answers.table:
        column = table.required_column(TEXT_COLUMNS)
        texts = {id: row.cells[column] for id, row in table.by_id_or_number(QUERY_COLUMNS).items()}
    else:
        raise InputError(f"{truth} holds qrels, which have no text. Name it with --queries FILE.")
    articles, photos = answers.qrels.get("article", {}), answers.qrels.get("image", {})
    if articles is photos:
        named = (id for grades in photos.values() for id in grades)
        is_articles = any(tables.article_row(id) is not None for id in named)
        articles, photos = (articles, {}) if is_articles else ({}, photos)
    return [
        Judged(
            id,
            checked_text(texts[id]),
            articles.get(id) or _users(tables, photos[id]),
            photos.get(id, {}),
        )
        for id in answers.queries
        if texts.get(id) and (articles.get(id) or photos.get(id))
    ]


def collect(context: SearchContext, queries: Sequence[Judged], *, photos: bool) -> list[Example]:
    """Search for each query's articles, or with `photos`, for its photos."""
    examples: list[Example] = []
    with progress(label="Searching", unit="queries", total=len(queries)) as bar:
        for start in range(0, len(queries), _QUERIES_A_CHUNK):
            chunk = queries[start : start + _QUERIES_A_CHUNK]
            examples += (_photo_examples if photos else _article_examples)(context, chunk)
            bar.update(len(chunk))
    return examples


def _users(tables: Tables, photos: Mapping[str, float]) -> dict[str, float]:
    rows = [row for id in photos if (row := tables.photo_row(id)) is not None]
    uses = tables.links.of_photos(np.array(rows, dtype=np.int64))
    users = tables.links.article[uses[~tables.links.by_card[uses]]]
    return {tables.articles.ids[row]: 1 for row in users}


def _article_examples(context: SearchContext, queries: Sequence[Judged]) -> Iterator[Example]:
    pipeline = ArticlePipeline(context, [*context.recipe.articles.rankers, *_CHEAP_SIGNALS])
    allowed = context.tables.articles.searchable
    shortlists = pipeline.shortlists([q.text for q in queries], 1, allowed)
    for query, shortlist in zip(queries, shortlists, strict=True):
        yield Example(query, _articles(context, pipeline.rescore(shortlist)))


def _photo_examples(context: SearchContext, queries: Sequence[Judged]) -> Iterator[Example]:
    pipeline = PhotoPipeline(context, [*context.recipe.articles.rankers, *_CHEAP_SIGNALS])
    every_link = np.ones(len(context.tables.links.photo), dtype=bool)
    for query, reranked in zip(
        queries, pipeline.rerank([q.text for q in queries], every_link), strict=True
    ):
        candidates = reranked.candidates
        signals = {name: column.scaled for name, column in reranked.columns.items()}
        tie_order = candidates.best_first(np.zeros_like(reranked.scores))
        yield Example(
            query,
            _articles(context, candidates.articles),
            Candidates([photo.id for photo in candidates.photos], signals, tie_order),
            candidates.owner,
            candidates.photo_rows,
            sentence_mean(context, candidates.query),
        )


def _articles(context: SearchContext, rescored: Rescored) -> Candidates:
    ids = [context.tables.articles.ids[row] for row in rescored.candidates.rows]
    signals = {name: column.scaled for name, column in rescored.columns.items()}
    return Candidates(ids, signals, np.argsort(ids))
