"""Some articles' texts and passages, each read when a signal first wants it."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

from eventa_search.arrays import Ints
from eventa_search.index.catalogue.records import StoredArticle
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.lucene.analysis import Analyser
from eventa_search.index.lucene.rereading import ArticleTerms

ValueT = TypeVar("ValueT")


class ArticleTexts:
    def __init__(self, tables: Tables, rows: Ints) -> None:
        self.tables, self.rows = tables, rows
        self.passages = tables.articles.passage_rows(rows)
        self._known: dict[Hashable, Any] = {}

    @cached_property
    def articles(self) -> list[StoredArticle]:
        return list(self.tables.stored_articles(self.rows))

    def terms(self, analyser: Analyser) -> ArticleTerms:
        return self.once(analyser, lambda: ArticleTerms(self.articles, analyser))

    def once(self, key: Hashable, read: Callable[[], ValueT]) -> ValueT:
        if key not in self._known:
            self._known[key] = read()
        return self._known[key]
