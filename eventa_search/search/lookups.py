"""What is read by id, and not searched for: an article, a photo, and the index's counts."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eventa_search.errors import NotIndexedError
from eventa_search.hits import PhotoHit
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.search.context import SearchContext
from eventa_search.search.matches import Appearance, first_appearance, photo_fields
from eventa_search.text.cleaning import clean_article
from eventa_search.values import photos_of


@dataclass(frozen=True)
class Holdings:
    """`dated` says whether any article or photo has a date."""

    articles: int
    photos: int
    dated: bool
    generation: int


@dataclass(frozen=True)
class FullArticle:
    """A hit's passage is part of `text`, which is cleaned. A caption's spans are in `content`."""

    article_id: str
    title: str
    date: str | None
    url: str | None
    text: str
    content: str
    photos: tuple[PhotoHit, ...]
    metadata: Mapping[str, Any]


def holdings(context: SearchContext) -> Holdings:
    articles = context.tables.articles
    return Holdings(
        articles=int(articles.searchable.sum()),
        photos=int(context.tables.usable_photos.sum()),
        dated=bool(
            np.isfinite(articles.earliest[articles.live]).any()
            or np.isfinite(context.tables.links.earliest).any()
        ),
        generation=context.snapshot.generation,
    )


def full_article(context: SearchContext, article_id: str) -> FullArticle:
    tables, row = context.tables, context.article_row(article_id)
    [clean], [given] = tables.stored_articles([row]), tables.given_articles([row])
    heading = (clean.title, clean.date, clean.url)
    photos = (_usable_photo(context, photo.id) for photo in photos_of(given))
    described = _unscored(context, [Appearance(photo, clean) for photo in photos if photo])
    metadata = tables.given_details([article_id])[article_id].metadata
    # The stored text ends with the photos' captions and credits, which are no part of the story.
    story = clean_article(given.title, given.content).text
    return FullArticle(clean.id, *heading, story, given.content, described, metadata)


def described_photo(context: SearchContext, image_id: str) -> PhotoHit:
    photo = _usable_photo(context, image_id)
    if photo is None:
        raise NotIndexedError(f"the index has no photo with the id {image_id!r}.")
    return _unscored(context, [first_appearance(context.tables, photo)])[0]


def photo_file(context: SearchContext, image_id: str) -> tuple[Path, bytes]:
    photo = _usable_photo(context, image_id)
    path = context.photo_path(photo) if photo else None
    if photo is None or path is None or photo.digest is None:
        raise NotIndexedError(f"the index has no photo file with the id {image_id!r}.")
    return Path(path), photo.digest


def _unscored(context: SearchContext, shown: list[Appearance]) -> tuple[PhotoHit, ...]:
    return tuple(PhotoHit(**each, score=0.0, signals={}) for each in photo_fields(context, shown))


def _usable_photo(context: SearchContext, image_id: str) -> StoredPhoto | None:
    row = context.tables.photo_row(image_id)
    if row is None or not context.tables.usable_photos[row]:
        return None
    return next(context.tables.stored_photos([row]))
