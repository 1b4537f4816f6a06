"""A photo keeps the credit and the terms of use that an article gave it, after it has left."""

import re
from collections.abc import Iterable

from eventa_search.index.catalogue.records import (
    GivenDetails,
    StoredPhoto,
    description_from_json,
    description_to_json,
)
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.draft import Draft
from eventa_search.values import Article, Description, photos_of

_ABOUT_RIGHTS = re.compile(
    r"right|licen[cs]|usage|restrict|terms|embargo|instruction|permission|credit|photographer",
    re.IGNORECASE,
)


def keep_rights(draft: Draft, before: Tables, articles: Iterable[Article]) -> None:
    """`articles` are those of `before` which may have lost a photo in the draft."""
    now, rights = draft.snapshot().tables, draft.photo_rights.entries()
    for article in articles:
        successor = now.given_article(article.id)
        named = photos_of(successor) if successor else []
        staying = {photo.id for photo in named if now.photo_row(photo.id) is not None}
        rows = (before.photo_row(p.id) for p in photos_of(article) if p.id not in staying)
        photos = [p for p in before.stored_photos(r for r in rows if r is not None) if p.digest]
        details = before.given_details([article.id]) if photos else {}
        for photo in photos:
            # Terms may stand under any name, but a deleted story's other columns must be erased.
            is_whole = successor is not None and not draft.articles_showing(photo.id)
            kept = _rights(details[article.id], photo.id, is_whole=is_whole)
            _note(rights, photo, kept.over(description_from_json(rights.get(photo.digest or b""))))
    for photo in draft.new_photos() if rights else ():
        # Its file may have been edited or moved since.
        if photo.digest and (known := rights.get(photo.digest) or rights.get(photo.place)):
            _note(rights, photo, description_from_json(known))
    draft.photo_rights.put(rights)


def _rights(article: GivenDetails, photo_id: str, *, is_whole: bool) -> Description:
    given = article.description(photo_id)
    columns = {**article.metadata, **given.metadata}.items()
    kept = {name: value for name, value in columns if is_whole or _ABOUT_RIGHTS.search(name)}
    return Description(credit=given.credit, metadata=kept)


def _note(rights: dict[bytes, str], photo: StoredPhoto, kept: Description) -> None:
    if photo.digest and (text := description_to_json(kept)):
        rights[photo.digest] = rights[photo.place] = text
