"""One query's candidate articles, with the passage evidence that several scorers share."""

from functools import cached_property
from typing import Literal

import numpy as np

from eventa_search.arrays import Floats, Ints
from eventa_search.index.catalogue.tables import Tables
from eventa_search.ranking.signals import standardised_mean
from eventa_search.search.articles.query import TextQuery
from eventa_search.search.articles.texts import ArticleTexts


class ArticleCandidates(ArticleTexts):
    def __init__(self, tables: Tables, query: TextQuery, rows: Ints) -> None:
        super().__init__(tables, rows)
        self.query, columns = query, tables.articles
        counts = columns.passage_bounds[rows + 1] - columns.passage_bounds[rows]
        self.bounds = np.concatenate([[0], np.cumsum(counts)])

    @cached_property
    def passage_scores(self) -> dict[str, Floats]:
        """Each stage's score for each passage, for the stages that have passages."""
        scores = {name: r.passage_scores(self) for name, r in self.query.readings.items()}
        return {name: values for name, values in scores.items() if values is not None}

    @cached_property
    def passage_match(self) -> Floats:
        """How well each passage matches, by all stages together."""
        return standardised_mean(list(self.passage_scores.values()), len(self.passages))

    def span(self, candidate: int) -> slice:
        """Where a candidate's own passages are, in `passages`."""
        return slice(self.bounds[candidate], self.bounds[candidate + 1])

    def best(self, passage_scores: Floats) -> Floats:
        """Each candidate's highest passage score."""
        return np.fmax.reduceat(passage_scores, self.bounds[:-1])

    def excerpt(self, candidate: int) -> str:
        """The part of the story that matches best. Its photos' captions are no part of it."""
        article = self.articles[candidate]
        of_the_story = sum(start < article.body_length for start, _ in article.spans)
        matches = self.passage_match[self.span(candidate)][:of_the_story]
        return article.passage(int(matches.argmax())) if of_the_story else ""

    def text(self, candidate: int, part: Literal["passage", "article"]) -> str:
        """The whole article, or its passage that matches best, under its title."""
        article = self.articles[candidate]
        if part == "article":
            return f"{article.title}\n{article.text}".strip()
        return article.titled_passages()[int(self.passage_match[self.span(candidate)].argmax())]
