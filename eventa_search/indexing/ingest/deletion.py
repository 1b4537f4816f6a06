"""Deleting articles and photos, so that no later add or scan brings them back."""

import logging
from collections.abc import Collection, Sequence

from eventa_search.errors import InputError
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.draft import Draft
from eventa_search.indexing.ingest.takedowns import Takedowns

logger = logging.getLogger(__name__)

_IDS_IN_A_MESSAGE = 10


def delete_items(
    draft: Draft, takedowns: Takedowns, ids: Sequence[str], *, only_photos: bool
) -> None:
    """Each id names an article or, failing that, a photo. Otherwise nothing is deleted.

    An article whose photo is deleted stays as it was given, so restoring the photo puts it back.
    """
    tables = draft.snapshot().tables
    named = {id: _photo(tables, id) for id in ids if only_photos or tables.article_row(id) is None}
    if unknown := [repr(id) for id, photo in named.items() if photo is None]:
        listed = ", ".join(unknown[:_IDS_IN_A_MESSAGE])
        kind, also = ("photo", "") if only_photos else ("article", ", and no such photo")
        raise InputError(f"the index has no {kind} with the id {listed}{also}.")
    articles, photos = {id for id in ids if id not in named}, [*filter(None, named.values())]
    # One file may be in several articles, under an id in each.
    photos += _at_the_same_places(draft, photos)
    draft.delete(articles)
    draft.delete_photos(photo.id for photo in photos)
    orphans = draft.unused_photos()
    draft.delete_photos(orphans)
    takedowns.take_down(articles, photos, orphans.values())
    _name_copies(draft, photos)


def _photo(tables: Tables, id: str) -> StoredPhoto | None:
    row = tables.photo_row(id)
    return None if row is None else next(tables.stored_photos([row]))


def _at_the_same_places(draft: Draft, photos: Collection[StoredPhoto]) -> list[StoredPhoto]:
    files, ids = {photo.file() for photo in photos}, {photo.id for photo in photos}
    return [p for p in draft.copies_of(photos) if p.file() in files and p.id not in ids]


def _name_copies(draft: Draft, photos: Collection[StoredPhoto]) -> None:
    if copies := [photo.id for photo in draft.copies_of(photos)]:
        logger.warning(
            "Other files with the same content stay in the index until they too are deleted: %s",
            ", ".join(copies[:_IDS_IN_A_MESSAGE]),
        )
