"""Hits as the id, text, metadata and score that retrieval frameworks expect."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from eventa_search.hits import ArticleHit, PhotoHit
from eventa_search.search.searcher import Searcher

_OF_AN_ARTICLE = ("article_id", "title", "date", "url")
_OF_A_PHOTO = ("image_id", "path", "caption", "credit", "photo_date")


class Passage(NamedTuple):
    id: str
    text: str
    metadata: dict[str, Any]
    score: float


def found_passages(
    searcher: Searcher, text: str, k: int, filters: Mapping[str, Any], *, photos: bool
) -> list[Passage]:
    search = searcher.search_images if photos else searcher.search_articles
    return [as_passage(hit) for hit in search(text, k, **filters)]


def as_passage(hit: ArticleHit | PhotoHit) -> Passage:
    """Its text is the title, any photo's caption, and the passage that matched best."""
    metadata = {**hit.metadata, **{name: getattr(hit, name) for name in _OF_AN_ARTICLE}}
    if isinstance(hit, PhotoHit):
        metadata |= {name: getattr(hit, name) for name in _OF_A_PHOTO}
        metadata["restrictions"] = list(hit.restrictions)
        id, lines = hit.image_id, [hit.title, hit.caption, hit.passage]
    else:
        id, lines = hit.article_id, [hit.title, hit.passage]
    return Passage(id, "\n".join(filter(None, lines)), metadata, hit.score)
