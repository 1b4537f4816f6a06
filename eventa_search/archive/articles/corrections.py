"""A record that corrects an indexed article: what it lacks stays, and an empty value clears."""

import posixpath
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from eventa_search.archive.articles import cells
from eventa_search.archive.articles.article_photos import listed_photos
from eventa_search.archive.articles.fields import PHOTO_DETAILS, Numbered, SortedColumns
from eventa_search.archive.formats.column_names import match_key
from eventa_search.archive.formats.record import is_blank
from eventa_search.archive.photos.folder import PHOTO_SUFFIXES
from eventa_search.values import Article, Photo, photos_of

_MARKUP = re.compile(r"<(p|div|br|img|figure)\b|<!-- wp:", re.IGNORECASE)


@dataclass(frozen=True)
class Earlier:
    """What an index knows: its article of an id, and the columns of fields and of statuses."""

    article: Callable[[str], Article | None] = lambda _: None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    statuses: Collection[str] = ()


def corrected(
    before: Article, found: SortedColumns, read: Callable[[SortedColumns], Article]
) -> Article:
    """`read` makes the article that a record would be by itself."""
    if "images" not in found.had:
        found = found._replace(values={**found.values, "images": _staying(before, found)})
    article = read(found)
    lacking = {"title", "content", "date", "url"} - found.had
    old_photos = {photo.id: photo for photo in photos_of(before)}
    columns = {name.removeprefix("image_") for name in found.had.intersection(PHOTO_DETAILS)}
    emptied = _empty_photo_keys(found.values.get("images", []))

    def photo(image: str | Photo) -> str | Photo:
        new = Photo(image) if isinstance(image, str) else image
        merged = _photo(old_photos.get(new.id, new), new, columns | emptied.get(new.id, set()))
        return image if merged == new else merged

    return replace(
        article,
        **{name: getattr(before, name) for name in lacking},
        images=[*map(photo, article.images)],
        metadata=_metadata(before.metadata, article.metadata, found.blank),
    )


def _staying(before: Article, found: SortedColumns) -> list[Any]:
    """The photos' names, less those that came from a body which the record replaces."""
    has_page = bool(_MARKUP.search(str(found.values.get("content", ""))))
    return [
        {"id": photo.id, "path": photo.path} if photo.path else photo.id
        for photo in photos_of(before)
        if not (has_page and _is_from_a_page(photo))
    ]


def _is_from_a_page(photo: Photo) -> bool:
    is_file_name = posixpath.splitext(photo.id)[1].lower() in PHOTO_SUFFIXES
    return is_file_name and photo.position is not None and photo.path is None


def _empty_photo_keys(images: Any) -> dict[str, set[str]]:
    """For each photo that is given as an object, its keys that have no value."""
    emptied = {}
    if isinstance(images, Numbered):
        images = list(images.values())
    for entry in cells.photos_in(images):
        if isinstance(entry, dict):
            [photo] = listed_photos({"images": [{**entry, "date": None}]}, None)
            keys = {
                match_key(key) for key, value in entry.items() if is_blank(value) or value == []
            }
            emptied[photo if isinstance(photo, str) else photo.id] = keys
    return emptied


def _photo(old: Photo, new: Photo, given: Collection[str]) -> Photo:
    names = (name for name in ("path", "caption", "position", "date") if name not in given)
    kept = {name: getattr(old, name) for name in names if getattr(new, name) is None}
    return replace(new, **kept, metadata=_metadata(old.metadata, new.metadata, given))


def _metadata(
    old: Mapping[str, Any], new: Mapping[str, Any], given: Collection[str]
) -> dict[str, Any]:
    replaced = set(map(match_key, [*new, *given]))
    return {**{k: v for k, v in old.items() if k in new or match_key(k) not in replaced}, **new}
