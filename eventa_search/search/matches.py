"""The last step of a search: from what a pipeline matched to the hits that a caller sees.

The pipelines rank cards as they do articles. Here a match on a card becomes a hit on its photo.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from eventa_search.arrays import Ints, Mask
from eventa_search.hits import ArticleHit, PhotoHit, Signal, Use
from eventa_search.index.catalogue.records import GivenDetails, StoredArticle, StoredPhoto, is_card
from eventa_search.index.catalogue.sizes import photo_sizes
from eventa_search.index.catalogue.tables import Tables
from eventa_search.search.context import SearchContext
from eventa_search.text.rights import restrictions_in, rights_in
from eventa_search.values import Description

Words = Sequence[tuple[str, ...]]


@dataclass(frozen=True)
class Match:
    """An article or a card, its row and, in a search for photos, one of its photos."""

    row: int
    article: StoredArticle
    passage: str
    score: float
    signals: Mapping[str, Signal]
    photo: StoredPhoto | None = None
    duplicates: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return (self.photo or self.article).id


class Appearance(NamedTuple):
    """A photo, and the article and passage that it is shown with, if it has any."""

    photo: StoredPhoto
    article: StoredArticle | None = None
    passage: str = ""


def article_matches(
    tables: Tables, rows: Sequence[int], *, signals: Mapping[str, Signal] | None = None
) -> list[Match]:
    """Unscored, each with its opening."""
    pairs = zip(rows, tables.stored_articles(rows), strict=True)
    return [Match(row, article, _beside(article, 0), 0.0, signals or {}) for row, article in pairs]


def photo_matches(
    tables: Tables, links: Sequence[int], *, signals: Mapping[str, Signal] | None = None
) -> list[Match]:
    """Unscored, each with the passage beside the photo."""
    rows, places = tables.links.article[links].tolist(), tables.links.position[links]
    photos = tables.stored_photos(tables.links.photo[links])
    return [
        Match(row, article, _beside(article, place), 0.0, signals or {}, photo)
        for row, article, place, photo in zip(
            rows, tables.stored_articles(rows), places, photos, strict=True
        )
    ]


def article_hits(tables: Tables, matches: Sequence[Match], words: Words = ()) -> list[ArticleHit]:
    outlines = tables.given_outlines(match.row for match in matches)
    return [
        ArticleHit(
            **_heading(match.article),
            score=match.score,
            passage=match.passage,
            signals=match.signals,
            metadata=GivenDetails.from_json(outline).metadata,
            words=held,
        )
        for match, outline, held in zip(
            matches, outlines, words or [()] * len(matches), strict=True
        )
    ]


def photo_hits(
    context: SearchContext, allowed: Mask, matches: Sequence[Match], words: Words = ()
) -> list[PhotoHit]:
    shown = [
        first_appearance(context.tables, match.photo, allowed)
        if is_card(match.article.id)
        else Appearance(match.photo, match.article, match.passage)
        for match in matches
        if match.photo
    ]
    described = photo_fields(context, shown)
    return [
        PhotoHit(
            **fields,
            score=match.score,
            signals=match.signals,
            words=held,
            duplicates=match.duplicates,
        )
        for match, fields, held in zip(matches, described, words or [()] * len(shown), strict=True)
    ]


def photo_fields(context: SearchContext, shown: Sequence[Appearance]) -> list[dict[str, Any]]:
    """For each, the fields of a `PhotoHit` that do not depend on the query."""
    tables = context.tables
    rows = np.array([tables.photo_row(each.photo.id) for each in shown], np.int64)
    users = [tables.links.article[_uses(tables, row)].tolist() for row in rows.tolist()]
    headings = tables.headings({row for rows in users for row in rows})
    given = {heading["article_id"]: details for heading, details in headings.values()}
    embedded = tables.embedded_descriptions(each.photo.id for each in shown)

    def fields(each: Appearance, used_in: list[int], size: list[int]) -> dict[str, Any]:
        photo, article, passage = each
        details = given[article.id] if article else GivenDetails({}, {})
        said = details.description(photo.id).over(embedded[photo.id])
        uses = tuple(_use(*headings[row], photo.id, embedded[photo.id]) for row in used_in)
        sources = [embedded[photo.id].metadata, photo.description.metadata]
        for _, theirs in map(headings.__getitem__, used_in):
            sources += [theirs.metadata, theirs.description(photo.id).metadata]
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
            "width": size[0] or None,
            "height": size[1] or None,
            "uses": uses,
            "restrictions": tuple(dict.fromkeys(t for s in sources for t in restrictions_in(s))),
        }

    return list(map(fields, shown, users, photo_sizes(tables, rows, context.photo_root).tolist()))


def first_appearance(tables: Tables, photo: StoredPhoto, allowed: Mask | None = None) -> Appearance:
    """The earliest allowed article that shows the photo."""
    uses = _uses(tables, tables.photo_row(photo.id) or 0)
    uses = uses if allowed is None else uses[allowed[uses]]
    if not len(uses):
        return Appearance(photo)
    return appearance_at(
        tables, photo, tables.links.article[uses[0]], tables.links.position[uses[0]]
    )


def appearance_at(tables: Tables, photo: StoredPhoto, row: int, position: float) -> Appearance:
    """The photo in the article of this row, with the passage beside it."""
    [article] = tables.stored_articles([row])
    return Appearance(photo, article, _beside(article, position))


def earliest_first(tables: Tables, photos: Ints) -> Ints:
    """The photos' links, by the dates of their articles. Undated ones and cards come last."""
    links, articles = tables.links.of_photos(photos), tables.articles
    if len(links) < 2:
        return links
    rows = tables.links.article[links]
    return links[np.lexsort(([articles.ids[row] for row in rows], articles.earliest[rows]))]


def _uses(tables: Tables, photo: int) -> Ints:
    links = earliest_first(tables, np.array([photo]))
    return links[~tables.links.by_card[links]]


def _use(heading: dict[str, Any], details: GivenDetails, photo_id: str, file: Description) -> Use:
    said = details.description(photo_id).over(file)
    rights = rights_in(details.metadata) | rights_in(said.metadata)
    return Use(**heading, caption=said.caption, credit=said.credit, rights=rights)


def _beside(article: StoredArticle, position: float) -> str:
    starts = [start for start, _ in article.spans if start < article.body_length]
    place = max(0, bisect_left(starts, position * article.body_length) - 1)
    return article.passage(place) if starts else ""


def _heading(article: StoredArticle | None) -> dict[str, Any]:
    if article is None:
        return {"article_id": None, "title": "", "date": None, "url": None}
    return {
        "article_id": article.id,
        "title": article.title,
        "date": article.date,
        "url": article.url,
    }
