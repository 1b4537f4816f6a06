"""What an archive is made of."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from eventa_search.dates import DateLike, iso_date
from eventa_search.errors import InputError

_UNUSABLE_IN_AN_ID = re.compile(r"[\x00-\x1f\ud800-\udfff]")
_BETWEEN_KEYWORDS = re.compile(r"[,;|\n]")
_SEARCHED_METADATA = ("headline", "title", "people", "place", "creator", "photographer")
# Stored vectors are found by the text of the others, so these are for BM25 alone.
_UNENCODED_METADATA = ("event", "location", "organisations", "alt_text", "comment")


@dataclass(frozen=True)
class Photo:
    """A photo of an article.

    `path` is relative to the photo folder; without it, the file is the one named after `id`.
    `position` is where the photo sits in the article's text, from 0 (the top) to 1 (the end).
    In `metadata`, `keywords` and `credit` are searched as the caption is.
    """

    id: str
    path: str | os.PathLike[str] | None = None
    caption: str | None = None
    position: float | None = None
    date: DateLike | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if isinstance(self.path, os.PathLike):
            object.__setattr__(self, "path", os.fspath(self.path))
        _check_fields(self, {"path": str | None, "caption": str | None})
        if self.position is not None and not (
            isinstance(self.position, int | float) and 0 <= self.position <= 1
        ):
            raise InputError(
                f"photo {self.id}: position {self.position!r} is not a number from 0 (the top of "
                "the article) to 1 (its end)."
            )


@dataclass(frozen=True)
class Article:
    """A news article. `images` holds its photos, as ids or `Photo`s, in their order on the page."""

    id: str
    title: str = ""
    content: str = ""
    date: DateLike | None = None
    url: str | None = None
    images: Sequence[str | Photo] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        _check_fields(self, {"title": str, "content": str, "url": str | None})
        if isinstance(self.images, str) or not isinstance(self.images, Sequence):
            raise InputError(f"article {self.id}: images must be a list of ids or Photos.")
        object.__setattr__(self, "images", tuple(self.images))
        for image in self.images:
            if not isinstance(image, Photo):
                _check_id(image, f"article {self.id}: photo")


@dataclass(frozen=True)
class Description:
    """What is said of a photo. `date` is ISO 8601, and may be only a year or a month."""

    caption: str | None = None
    keywords: tuple[str, ...] = ()
    credit: str | None = None
    date: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, photo: Photo) -> "Description":
        rest = dict(photo.metadata)
        spelled = {str(key).strip().lower(): key for key in rest}
        keywords, credit = (
            rest.pop(spelled[name]) if name in spelled else None for name in ("keywords", "credit")
        )
        if isinstance(keywords, str):
            keywords = _BETWEEN_KEYWORDS.split(keywords)
        return cls(
            caption=photo.caption if photo.caption and photo.caption.strip() else None,
            keywords=_texts(keywords),
            credit=", ".join(_texts(credit)) or None,
            date=None if photo.date is None else iso_date(photo.date),
            metadata=rest,
        )

    def over(self, other: "Description") -> "Description":
        """This one, with the other's fields where it has none."""
        return Description(
            self.caption or other.caption,
            self.keywords or other.keywords,
            self.credit or other.credit,
            self.date or other.date,
            {**other.metadata, **self.metadata},
        )

    def without(self, other: "Description") -> "Description":
        """This one, less the fields that the other has."""
        return Description(
            None if other.caption else self.caption,
            () if other.keywords else self.keywords,
            None if other.credit else self.credit,
            None if other.date else self.date,
            {name: value for name, value in self.metadata.items() if name not in other.metadata},
        )

    def lines(self) -> list[str]:
        """The text that is searched."""
        others = (", ".join(_texts(self.metadata.get(name))) for name in _SEARCHED_METADATA)
        lines = [self.caption, ", ".join(self.keywords), *others, self.credit]
        return [*dict.fromkeys(filter(None, lines))]

    def unencoded_lines(self) -> list[str]:
        """What is searched too, of a photo's file."""
        lines = (", ".join(_texts(self.metadata.get(name))) for name in _UNENCODED_METADATA)
        return [*filter(None, lines)]


def photos_of(article: Article) -> list[Photo]:
    """The article's photos in page order, each once."""
    photos: dict[str, Photo] = {}
    for image in article.images:
        photo = image if isinstance(image, Photo) else Photo(image)
        photos.setdefault(photo.id, photo)
    return list(photos.values())


def _texts(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(filter(None, (str(item).strip() for item in items if item is not None)))


def _check_id(value: object, kind: str) -> None:
    if not isinstance(value, str) or not value.strip() or _UNUSABLE_IN_AN_ID.search(value):
        raise InputError(f"{kind} id {value!r} must be a string of printable text.")


def _check_fields(item: Article | Photo, types: Mapping[str, Any]) -> None:
    kind = type(item).__name__.lower()
    _check_id(item.id, kind)
    for name, expected in {**types, "metadata": Mapping}.items():
        value = getattr(item, name)
        if not isinstance(value, expected):
            wanted = "a mapping" if expected is Mapping else "text"
            raise InputError(f"{kind} {item.id}: {name} must be {wanted}, not {value!r:.40}.")
    if item.date is not None:
        try:
            iso_date(item.date)
        except InputError as error:
            raise InputError(f"{kind} {item.id}: {error}") from error
