"""The catalogue's rows as Python values."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import date, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from eventa_search.dates import DateLike, iso_date, time_span
from eventa_search.errors import InputError
from eventa_search.text.sentences import Span
from eventa_search.values import Article, Description, Photo, photos_of

DIGEST_BYTES = 16
CARD_MARK = "\x1f"
# A data frame writes NaN for an empty cell, and JSON that is sent on cannot hold one.
_WITHOUT_NAN = json.JSONDecoder(parse_constant=lambda _: None)


@dataclass(frozen=True)
class StoredArticle:
    """An article as cleaned. `text` is its body and then, from `body_length` on, its captions."""

    id: str
    title: str
    date: str | None
    url: str | None
    text: str
    body_length: int
    spans: tuple[Span, ...]

    def passage(self, number: int) -> str:
        start, end = self.spans[number]
        return self.text[start:end]

    @property
    def encoded_text(self) -> str:
        """A card's text may go on past its passages, with words that only BM25 reads."""
        return self.text[: self.spans[-1][1]] if is_card(self.id) else self.text

    def titled_passages(self) -> list[str]:
        """What is encoded. Vectors are found by this text, so changing it orphans them all."""
        return [f"{self.title}\n{self.text[start:end]}".strip() for start, end in self.spans]


@dataclass(frozen=True)
class StoredPhoto:
    """A photo's file. `stamp` is its size and time of change, which spares hashing it again.

    After a space, `stamp` has the same of its sidecar. Format 1 had no such part.
    `embedded` is the file's own description, as JSON. A `loose` photo is in no article.
    """

    id: str
    reference: str | None = None
    root: str | None = None
    path: str | None = None
    digest: bytes | None = None
    stamp: str | None = None
    problem: str | None = None
    embedded: str | None = None
    loose: bool = False

    @property
    def description(self) -> Description:
        return description_from_json(self.embedded)

    @property
    def file_stamp(self) -> str | None:
        return self.stamp and self.stamp.partition(" ")[0]

    @property
    def place(self) -> bytes:
        """Stands for the file's path, without telling it."""
        return digest(os.fsencode(f"{self.root}/{self.path}"))

    def file(self, moved_to: Path | None = None) -> Path | None:
        """Where the file is. `moved_to` may be its folder's new place, or the parent of that."""
        if self.root is None or self.path is None:
            return None
        recorded = Path(self.root, self.path)
        if moved_to is None or moved_to == Path(self.root):
            return recorded
        # An index may have several photo folders, with different photos of one name.
        places = [moved_to / self.path, moved_to / Path(self.root).name / self.path]
        return next(filter(self._is_in, places), recorded)

    def _is_in(self, file: Path) -> bool:
        stamp = stamp_of(file)
        if stamp is None:
            return False
        is_moved = stamp == self.file_stamp and not stamp_of(f"{self.root}/{self.path}")
        return is_moved or self.digest == _remembered_digest(file, stamp)

    def to_row(self) -> tuple[Any, ...]:
        paths = (path and os.fsencode(path) for path in (self.reference, self.root, self.path))
        when = self.description.date if self.embedded else None
        file = (self.digest, self.stamp, self.problem, self.embedded, self.loose)
        return (self.id, *paths, *file, *_times(when))

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> "StoredPhoto":
        reference, root, path = (path and os.fsdecode(path) for path in row[1:4])
        return cls(row[0], reference, root, path, *row[4:-1], loose=bool(row[-1]))  # type: ignore[misc]


PHOTO_COLUMNS = ", ".join(field.name for field in fields(StoredPhoto))


@dataclass(frozen=True)
class GivenDetails:
    """An article's other columns, and those of its photos that are more than an id."""

    metadata: Mapping[str, Any]
    photos: Mapping[str, dict[str, Any]]

    @classmethod
    def from_json(cls, text: str) -> "GivenDetails":
        return cls.of(_WITHOUT_NAN.decode(text))

    @classmethod
    def of(cls, given: dict[str, Any]) -> "GivenDetails":
        images = reversed(given["images"])
        return cls(given["metadata"], {i["id"]: i for i in images if not isinstance(i, str)})

    def description(self, photo_id: str) -> Description:
        if photo_id not in self.photos:
            return Description()
        return Description.of(Photo(**_from_dict(dict(self.photos[photo_id]))))


def card_id(photo_id: str) -> str:
    return CARD_MARK + photo_id


def is_card(article_id: str) -> bool:
    return article_id.startswith(CARD_MARK)


def description_to_json(description: Description) -> str | None:
    values = {name: value for name, value in vars(description).items() if value}
    return json.dumps(values, separators=(",", ":")) if values else None


def description_from_json(text: str | None) -> Description:
    values = json.loads(text) if text else {}
    return Description(**{**values, "keywords": tuple(values.get("keywords", ()))})


def digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:DIGEST_BYTES]


def text_checksum(values: Iterable[object]) -> int:
    """SQLite's own check sees a broken structure, but not an altered letter."""
    return zlib.crc32(b"\0".join(v if isinstance(v, bytes) else str(v).encode() for v in values))


def stamp_of(file: str | Path) -> str | None:
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return None
    return f"{status.st_size}:{status.st_mtime_ns}"


@lru_cache(maxsize=4096)
def _remembered_digest(file: Path, stamp: str) -> bytes | None:
    """`stamp` is there so that a file which has changed is read again."""
    try:
        return file_digest(file) if file.is_file() else None
    except OSError:
        return None


def file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()[:DIGEST_BYTES]


def article_summary(article: Article, given_json: str, passages: int) -> tuple[Any, ...]:
    """The columns of `articles` from `digest` to `passage_count`."""
    return digest(given_json.encode()), *_times(article.date), passages


def link_rows(article: Article) -> list[tuple[Any, ...]]:
    """The article's rows in `links`, from `ordinal` on."""
    if all(isinstance(image, str) for image in article.images):
        return [(n, id, None, None, None) for n, id in enumerate(dict.fromkeys(article.images))]
    return [
        (ordinal, photo.id, photo.position, *_times(photo.date))
        for ordinal, photo in enumerate(photos_of(article))
    ]


def article_to_json(article: Article) -> str:
    images = [image if isinstance(image, str) else _to_dict(image) for image in article.images]
    try:
        return json.dumps({**_to_dict(article), "images": images}, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"article {article.id}: metadata must hold only JSON values ({error})."
        ) from error


def article_from_json(text: str) -> Article:
    values = _from_dict(json.loads(text))
    images = values.pop("images")
    return Article(
        **values, images=[i if isinstance(i, str) else Photo(**_from_dict(i)) for i in images]
    )


def given_date(article_json: str) -> str:
    return iso_date(_from_dict(json.loads(article_json))["date"])


def _times(when: DateLike | None) -> tuple[float, float] | tuple[None, None]:
    return (None, None) if when is None else time_span(when)


def _to_dict(item: Article | Photo) -> dict[str, Any]:
    values = {**vars(item), "metadata": dict(item.metadata)}
    if isinstance(item.date, date):
        kind = "datetime" if isinstance(item.date, datetime) else "date"
        values["date"] = [kind, item.date.isoformat()]
    return values


def _from_dict(values: dict[str, Any]) -> dict[str, Any]:
    if isinstance(values["date"], list):
        kind, text = values["date"]
        values["date"] = (datetime if kind == "datetime" else date).fromisoformat(text)
    return values
