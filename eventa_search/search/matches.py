"""The last step of a search: from what a pipeline matched to the hits that a caller sees.

The pipelines rank cards as they do articles. Here a match on a card becomes a hit on its photo.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from eventa_search.hits import ArticleHit, Hits, PhotoHit, Signal
from eventa_search.index.catalogue.records import GivenDetails, StoredArticle, StoredPhoto, is_card
from eventa_search.index.catalogue.tables import Tables
from eventa_search.search.context import SearchContext
from eventa_search.search.period import Period


@dataclass(frozen=True)
class Match:
    """An article or a card and, in a search for photos, one of its photos."""

    article: StoredArticle
    passage: str
    score: float
    signals: Mapping[str, Signal]
    photo: StoredPhoto | None = None

    @property
    def id(self) -> str:
        return (self.photo or self.article).id


class Appearance(NamedTuple):
    """A photo, and the article and passage that it is shown with, if it has any."""

    photo: StoredPhoto
    article: StoredArticle | None = None
    passage: str = ""


def article_hits(tables: Tables, matches: Hits[Match]) -> Hits[ArticleHit]:
    given = tables.given_details(match.id for match in matches)
    hits = (
        ArticleHit(
            **_heading(match.article),
            score=match.score,
            passage=match.passage,
            signals=match.signals,
            metadata=given[match.id].metadata,
        )
        for match in matches
    )
    return Hits(hits, matches.warnings)


def photo_hits(context: SearchContext, matches: Hits[Match], period: Period) -> Hits[PhotoHit]:
    shown = [
        first_appearance(context.tables, match.photo, period)
        if is_card(match.article.id)
        else Appearance(match.photo, match.article, match.passage)
        for match in matches
        if match.photo
    ]
    hits = (
        PhotoHit(**fields, score=match.score, signals=match.signals)
        for match, fields in zip(matches, photo_fields(context, shown), strict=True)
    )
    return Hits(hits, matches.warnings)


def photo_fields(context: SearchContext, shown: Sequence[Appearance]) -> list[dict[str, Any]]:
    """For each, every field of a `PhotoHit` but its score and signals."""
    given = context.tables.given_details(each.article.id for each in shown if each.article)
    embedded = context.tables.embedded_descriptions(each.photo.id for each in shown)

    def fields(photo: StoredPhoto, article: StoredArticle | None, passage: str) -> dict[str, Any]:
        details = given[article.id] if article else GivenDetails({}, {})
        said = details.description(photo.id).over(embedded[photo.id])
        return _heading(article) | {
            "image_id": photo.id,
            "path": context.photo_path(photo),
            "passage": passage,
            "metadata": details.metadata,
            "caption": said.caption,
            "keywords": said.keywords,
            "credit": said.credit,
            "photo_date": said.date,
            "photo_metadata": said.metadata,
        }

    return [fields(*each) for each in shown]


def first_appearance(tables: Tables, photo: StoredPhoto, period: Period) -> Appearance:
    """The earliest article that shows the photo within the period."""
    links, articles = tables.links, tables.articles
    uses = links.of_photos(np.array([tables.photo_row(photo.id)]))
    uses = uses[~links.by_card[uses] & period.of_uses(tables, uses)]
    if not len(uses):
        return Appearance(photo)
    rows = links.article[uses]
    first = np.lexsort(([articles.ids[row] for row in rows], articles.earliest[rows]))[0]
    return appearance_at(tables, photo, rows[first], links.position[uses[first]])


def appearance_at(tables: Tables, photo: StoredPhoto, row: int, position: float) -> Appearance:
    """The photo in the article of this row, with the passage beside it."""
    [article] = tables.stored_articles([row])
    starts = [start for start, _ in article.spans if start < article.body_length]
    beside = max(0, bisect_left(starts, position * article.body_length) - 1)
    return Appearance(photo, article, article.passage(beside) if starts else "")


def _heading(article: StoredArticle | None) -> dict[str, Any]:
    if article is None:
        return {"article_id": None, "title": "", "date": None, "url": None}
    return {
        "article_id": article.id,
        "title": article.title,
        "date": article.date,
        "url": article.url,
    }
