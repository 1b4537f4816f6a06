"""One query's candidate articles, with the passage evidence that several scorers share."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from eventa_search.arrays import Floats, Ints
from eventa_search.index.catalogue.records import StoredArticle
from eventa_search.ranking.signals import Column
from eventa_search.search.articles.rankers import Ranker
from eventa_search.search.context import SearchContext

RankerT = TypeVar("RankerT")


class TextQuery:
    """One query of a batch, and the rankers that were made for the batch."""

    def __init__(
        self,
        context: SearchContext,
        text: str,
        number: int,
        rankers: Mapping[str, Ranker],
        warnings: Sequence[str],
    ) -> None:
        self.context = context
        self.text = text
        self.number = number
        self.rankers = rankers
        self.warnings = list(warnings)

    def ranker_of(self, kind: type[RankerT]) -> RankerT | None:
        return next((ranker for ranker in self.rankers.values() if isinstance(ranker, kind)), None)


class ArticleCandidates:
    def __init__(self, query: TextQuery, rows: Ints) -> None:
        self.query = query
        self.rows = rows
        columns = query.context.tables.articles
        self.passages = columns.passage_rows(rows)
        counts = columns.passage_bounds[rows + 1] - columns.passage_bounds[rows]
        self.bounds = np.concatenate([[0], np.cumsum(counts)])

    @cached_property
    def articles(self) -> list[StoredArticle]:
        return list(self.query.context.tables.stored_articles(self.rows))

    @cached_property
    def passage_scores(self) -> dict[str, Floats]:
        """Each ranker's score for each passage, for the rankers that have passages."""
        rankers, number = self.query.rankers, self.query.number
        scores = {name: r.passage_scores(number, self.passages) for name, r in rankers.items()}
        return {name: values for name, values in scores.items() if values is not None}

    @cached_property
    def passage_match(self) -> Floats:
        """How well each passage matches, by all rankers together."""
        scaled = [Column.standardised(values).scaled for values in self.passage_scores.values()]
        return np.mean(scaled, axis=0) if scaled else np.zeros(len(self.passages))

    def passage_scores_of(self, kind: type) -> Floats | None:
        found = self.passage_scores.items()
        return next((s for name, s in found if isinstance(self.query.rankers[name], kind)), None)

    def span(self, candidate: int) -> slice:
        """Where a candidate's own passages are, in `passages`."""
        return slice(self.bounds[candidate], self.bounds[candidate + 1])

    def best(self, passage_scores: Floats) -> Floats:
        """Each candidate's highest passage score."""
        return np.maximum.reduceat(passage_scores, self.bounds[:-1])

    def excerpt(self, candidate: int) -> str:
        """The part of the story that matches best. Its photos' captions are no part of it."""
        article = self.articles[candidate]
        of_the_story = sum(start < article.body_length for start, _ in article.spans)
        matches = self.passage_match[self.span(candidate)][:of_the_story]
        return article.passage(int(matches.argmax())) if of_the_story else ""

    def best_passage(self, candidate: int) -> int:
        """Which of the candidate's own passages matches best."""
        return int(self.passage_match[self.span(candidate)].argmax())
