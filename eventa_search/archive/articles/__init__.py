"""Articles from records: their fields, their HTML and their photos."""

from eventa_search.archive.articles.reading import read_articles

__all__ = ["read_articles"]
