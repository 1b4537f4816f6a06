"""Some articles' texts and passages, each read when a signal first wants it."""

from functools import cached_property

from eventa_search.arrays import Ints
from eventa_search.index.catalogue.records import StoredArticle
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.lucene.analysis import Analyser
from eventa_search.index.lucene.rereading import ArticleTerms


class ArticleTexts:
    def __init__(self, tables: Tables, rows: Ints) -> None:
        self.tables, self.rows = tables, rows
        self.passages = tables.articles.passage_rows(rows)
        self._terms: dict[Analyser, ArticleTerms] = {}

    @cached_property
    def articles(self) -> list[StoredArticle]:
        return list(self.tables.stored_articles(self.rows))

    def terms(self, analyser: Analyser) -> ArticleTerms:
        if analyser not in self._terms:
            self._terms[analyser] = ArticleTerms(self.articles, analyser)
        return self._terms[analyser]
