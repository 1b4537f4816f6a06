"""An article's photos: those it lists, the columns about them, and the pictures in its HTML."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from eventa_search.archive.articles import cells
from eventa_search.archive.articles.fields import PHOTO_DETAILS, Numbered, with_nested
from eventa_search.archive.articles.html_text import Page
from eventa_search.archive.formats.column_names import match_key
from eventa_search.archive.formats.record import is_blank
from eventa_search.archive.photos.folder import PHOTO_SUFFIXES, WEB_SIZE
from eventa_search.errors import InputError
from eventa_search.values import Photo

_KEYS = ("id", "path", "caption", "position", "date", "credit", "keywords")
_ADDRESS = re.compile(r"(https?:)?//", re.IGNORECASE)
_SITE = re.compile(r"^(?:(?:https?:)?//[^/]*)?/", re.IGNORECASE)
_MOST_FOLDERS = 20


def listed_photos(values: Mapping[str, Any], date_order: str | None) -> list[str | Photo]:
    """The photos of the `images` field, each with its share of the other photo fields."""
    photos: list[str | Photo] = []
    for entry, details in _entries(values):
        if isinstance(entry, dict):
            photos.append(_photo({**details, **_own_keys(entry)}, date_order))
        elif not is_blank(entry):
            photos.append(_photo({**details, "id": entry}, date_order) if details else _id(entry))
    return photos


def with_pictures(listed: list[str | Photo], page: Page) -> tuple[list[str | Photo], list[str]]:
    """The photos, joined by the page's pictures, and the captions that no photo took."""
    photos, spare = list(listed), []
    places = {
        name: place
        for is_unsized in (True, False)
        for place, photo in reversed(list(enumerate(photos)))
        for reference in ([photo] if isinstance(photo, str) else [photo.id, photo.path])
        if reference
        for name in _tails(str(reference), is_unsized)[:1]
    }
    for picture in page.pictures:
        reference = _from_address(picture.source)
        names, unsized = _tails(reference, False), _tails(reference, True)
        place = next((places[name] for name in names + unsized if name in places), None)
        if place is None and posixpath.splitext(reference)[1].lower() in PHOTO_SUFFIXES:
            place = places[unsized[0]] = len(photos)
            photos.append(reference)
        if place is None:
            spare += [picture.caption, picture.credit]
            continue
        known = photos[place]
        photo = Photo(known) if isinstance(known, str) else known
        position = round(min(picture.offset / max(len(page.text), 1), 1), 3)
        photos[place] = photo = replace(
            photo,
            caption=photo.caption or picture.caption or picture.alt or None,
            position=position if photo.position is None else photo.position,
            metadata={"credit": picture.credit, **photo.metadata}
            if picture.credit
            else photo.metadata,
        )
        if picture.caption != photo.caption:
            spare.append(picture.caption)
    return photos, list(filter(None, spare))


def _entries(values: Mapping[str, Any]) -> list[tuple[Any, dict[str, Any]]]:
    images = values.get("images", [])
    numbers = sorted(images) if isinstance(images, Numbered) else None
    entries = cells.photos_in(images) if numbers is None else [images[n] for n in numbers]
    details: list[dict[str, Any]] = [{} for _ in entries]
    for field in PHOTO_DETAILS:
        if entries and field in values:
            shares = _shares(field, values[field], images, numbers or range(1, len(entries) + 1))
            for detail, share in zip(details, shares, strict=True):
                if not is_blank(share):
                    detail[field.removeprefix("image_")] = share
    return list(zip(entries, details, strict=True))


def _shares(field: str, cell: Any, images: Any, numbers: Any) -> list[Any]:
    if isinstance(cell, Numbered):
        # An unnumbered column beside numbered ones stands for the first.
        return [cell.get(n, cell.get(1 - n) if n < 2 else None) for n in numbers]
    if field == "image_keywords":
        is_one_list = isinstance(cell, list) and not any(isinstance(item, list) for item in cell)
        if is_one_list or len(numbers) == 1:
            words = cell[0] if isinstance(cell, list) and not is_one_list else cell
            return [words] * len(numbers)
    # A semicolon may be part of a caption, and it is the usual mark between keywords.
    lists_with_semicolons = isinstance(images, str) and ";" in images
    splits_there = field == "image_date" or (lists_with_semicolons and field != "image_keywords")
    return cells.one_for_each(cell, len(numbers), field, may_split_at="|\n" + ";" * splits_there)


def _own_keys(entry: dict[str, Any]) -> dict[str, Any]:
    given = {
        match_key(key) if match_key(key) in _KEYS else key: value
        for key, value in entry.items()
        if not is_blank(value)
    }
    names = (given.get(key) for key in ("id", "path", "file", "filename", "src", "url"))
    if (name := next((name for name in names if name is not None), None)) is None:
        raise InputError(f"photo {entry!r:.60} has neither an `id` nor a `path`. Give it one.")
    return {**given, "id": name}


def _photo(given: dict[str, Any], date_order: str | None) -> Photo:
    metadata = with_nested({key: value for key, value in given.items() if key not in _KEYS})
    if "credit" in given:
        metadata["credit"] = cells.line_from(given["credit"])
    if keywords := cells.keywords_from(given.get("keywords", [])):
        metadata["keywords"] = keywords
    return Photo(
        _id(given["id"]),
        given.get("path"),
        cells.line_from(given.get("caption")),
        cells.number_from(given.get("position")),
        cells.date_from(given.get("date"), date_order),
        metadata,
    )


def _id(value: Any) -> Any:
    is_address = isinstance(value, str) and _ADDRESS.match(value)
    return _from_address(value) if is_address else cells.id_from(value, "photo id")


def _from_address(address: str) -> str:
    return " ".join(unquote(re.split("[?#]", address)[0]).split()).removeprefix("./")


def _tails(reference: str, is_unsized: bool) -> list[str]:
    """`a/b/c`, `b/c` and `c` for `a/b/c.jpg`, or with `is_unsized`, for `a/b/c-800x600.jpg`."""
    stem, suffix = posixpath.splitext(_SITE.sub("", reference.replace("\\", "/")))
    whole = stem if suffix.lower() in PHOTO_SUFFIXES else stem + suffix
    name = WEB_SIZE.sub("", whole) if is_unsized else whole
    return [name.split("/", cut)[-1] for cut in range(min(whole.count("/"), _MOST_FOLDERS) + 1)]
