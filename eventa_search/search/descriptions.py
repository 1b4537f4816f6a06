"""What hits say beside their rank: the article's other columns, and the photo's description.

The pipelines rank cards as they do articles. Here a hit on a card becomes a hit on its photo.
"""

from bisect import bisect_left
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from eventa_search.hits import ArticleHit, Hits, PhotoHit
from eventa_search.index.catalogue.records import GivenDetails, StoredArticle, is_card
from eventa_search.search.context import SearchContext
from eventa_search.search.period import Period
from eventa_search.values import Description, Photo

PhotoHitT = TypeVar("PhotoHitT", bound=PhotoHit)

_NO_ARTICLE: dict[str, Any] = {"article_id": None, "passage": ""}


def described_articles(context: SearchContext, hits: Hits[ArticleHit]) -> Hits[ArticleHit]:
    given = context.tables.given_details(hit.article_id for hit in hits)
    described = (replace(hit, metadata=given[hit.article_id].metadata) for hit in hits)
    return Hits(described, hits.warnings)


def described_photos(
    context: SearchContext, hits: Hits[PhotoHitT], period: Period | None = None
) -> Hits[PhotoHitT]:
    placed = [
        replace(hit, **_first_use(context, hit.image_id, period or Period()))
        if hit.article_id and is_card(hit.article_id)
        else hit
        for hit in hits
    ]
    given = context.tables.given_details(hit.article_id for hit in placed if hit.article_id)
    embedded = context.tables.embedded_descriptions(hit.image_id for hit in placed)

    def described(hit: PhotoHitT) -> PhotoHitT:
        article = given.get(hit.article_id or "") or GivenDetails({}, {})
        photo = article.description(hit.image_id).over(embedded[hit.image_id])
        return replace(hit, metadata=article.metadata, **hit_fields(photo))

    return Hits(map(described, placed), hits.warnings)


def hit_fields(photo: Description) -> dict[str, Any]:
    return {
        "caption": photo.caption,
        "keywords": photo.keywords,
        "credit": photo.credit,
        "photo_date": photo.date,
        "photo_metadata": photo.metadata,
    }


def with_embedded(context: SearchContext, photo: Photo) -> Photo:
    """The archive's record of a photo, with the file's caption and date where it has none."""
    own = context.tables.embedded_descriptions([photo.id]).get(photo.id, Description())
    return replace(photo, caption=photo.caption or own.caption, date=photo.date or own.date)


def passage_at(article: StoredArticle, position: float) -> str:
    """The passage beside a photo."""
    place = position * article.body_length
    starts = [start for start, _ in article.spans if start < article.body_length]
    return article.passage(max(0, bisect_left(starts, place) - 1)) if starts else ""


def _first_use(context: SearchContext, image_id: str, period: Period) -> dict[str, Any]:
    """The fields of the earliest article that shows the photo within the period."""
    tables = context.tables
    links, articles = tables.links, tables.articles
    uses = links.of_photos(np.array([tables.photo_row(image_id)]))
    uses = uses[~links.by_card[uses] & period.of_uses(tables, uses)]
    if not len(uses):
        return _NO_ARTICLE
    rows = links.article[uses]
    first = np.lexsort(([articles.ids[row] for row in rows], articles.earliest[rows]))[0]
    [article] = tables.stored_articles([rows[first]])
    heading = {"title": article.title, "date": article.date, "url": article.url}
    passage = passage_at(article, links.position[uses[first]])
    return {"article_id": article.id, **heading, "passage": passage}
