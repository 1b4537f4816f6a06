"""The next generation while it is being written. No reader sees it until `publish`."""

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eventa_search.index.catalogue.connection import Catalogue
from eventa_search.index.catalogue.ledger import Ledger
from eventa_search.index.catalogue.packing import pack
from eventa_search.index.catalogue.records import (
    CARD_MARK,
    PHOTO_COLUMNS,
    StoredArticle,
    StoredPhoto,
    article_summary,
    card_id,
    digest,
    link_rows,
    text_checksum,
)
from eventa_search.index.folder import remove, sync
from eventa_search.index.manifest import FileRecord, Manifest
from eventa_search.index.workbench import Workbench
from eventa_search.values import Article

_VERSIONED = ("articles", "photos", "withdrawn", "withdrawn_articles", "photo_rights")
_IS_ARTICLE = f"unicode(articles.id) != {ord(CARD_MARK)}"
_PHOTOS_OF = "SELECT photo_id FROM links WHERE article IN (SELECT row FROM articles WHERE {})"
_IS_SHOWN = (
    "EXISTS (SELECT 1 FROM links JOIN articles ON articles.row = article "
    f"WHERE photo_id = photos.id AND articles.removed IS NULL AND {_IS_ARTICLE})"
)
# Readers wait for each transaction, so one holds only so many articles.
ARTICLES_A_TRANSACTION = 500


@dataclass(frozen=True)
class NewArticle:
    given: Article
    given_json: str
    stored: StoredArticle


class Draft(Workbench):
    """Whoever holds the folder's lock may make one. It first discards a dead writer's rows."""

    def __init__(self, catalogue: Catalogue, published: int, manifest: Manifest) -> None:
        super().__init__(catalogue, published + 1, manifest, f"{published + 1:06d}")
        self._published = manifest
        self.withdrawn_photos = Ledger[bytes](catalogue, self.generation, "withdrawn")
        self.withdrawn_articles = Ledger[bytes](catalogue, self.generation, "withdrawn_articles")
        self.photo_rights = Ledger[str](catalogue, self.generation, "photo_rights")
        self._discard_unpublished()

    @property
    def is_empty(self) -> bool:
        """Would publishing it change nothing?"""
        touched = "SELECT 1 FROM {} WHERE :g IN (added, removed) LIMIT 1"
        return self.manifest == self._published and not any(
            self.catalogue.query(touched.format(table), {"g": self.generation})
            for table in _VERSIONED
        )

    def holds(self, article_id: str, given_json: str) -> bool:
        """Is this very article already the newest under its id?"""
        return self.digest_of(article_id) == digest(given_json.encode())

    def digest_of(self, article_id: str) -> bytes | None:
        newest = self.catalogue.query(
            "SELECT digest FROM articles WHERE id = ? AND removed IS NULL ORDER BY row DESC",
            [article_id],
        )
        return newest[0][0] if newest else None

    def articles_losing_photos(self) -> list[int]:
        """The rows of published articles that this generation removes, or removes a photo of."""
        sql = (
            f"SELECT row FROM articles WHERE added < :g AND {_IS_ARTICLE} AND (removed = :g OR "
            "removed IS NULL AND row IN (SELECT article FROM links WHERE photo_id IN ("
            "SELECT id FROM photos WHERE removed = :g "
            "EXCEPT SELECT id FROM photos WHERE added = :g)))"
        )
        return [row for (row,) in self.catalogue.query(sql, {"g": self.generation})]

    @contextmanager
    def adding(self) -> Iterator[None]:
        """Make a run of `insert` calls replace older articles, or on an error, never have been."""
        first = self._next_row("articles")
        try:
            yield
        except Exception:
            self._drop_articles(first)
            raise
        with self.catalogue.transaction() as sql:
            sql.execute(
                "UPDATE articles SET removed = ? WHERE removed IS NULL AND row IN ("
                "SELECT old.row FROM articles new JOIN articles old ON old.id = new.id "
                "WHERE new.row >= ? AND old.row < new.row)",
                [self.generation, first],
            )

    def insert(self, articles: Iterable[NewArticle]) -> None:
        with self.catalogue.transaction() as sql:
            for row, article in enumerate(articles, self._next_row("articles")):
                self._insert(sql, row, article)

    def delete(self, article_ids: Iterable[str]) -> None:
        self._remove("articles", article_ids)

    def delete_cards(self, photo_ids: Iterable[str]) -> None:
        self._remove("articles", map(card_id, photo_ids))

    def delete_photos(self, photo_ids: Iterable[str]) -> None:
        self._remove("photos", photo_ids)

    def photos(self) -> dict[str, StoredPhoto]:
        return self._photos("1")

    def unused_photos(self) -> dict[str, StoredPhoto]:
        """Those that have lost their last article in this generation."""
        released = _PHOTOS_OF.format("removed = :g")
        return self._photos(f"id IN ({released}) AND NOT loose AND NOT {_IS_SHOWN}")

    def photos_to_describe(self) -> dict[str, StoredPhoto | None]:
        """Those that have a card or may need one, if this generation changes them or their uses.

        A photo that is removed is None.
        """
        is_changed = ":g IN (added, removed)"
        changed = f"SELECT id FROM photos WHERE {is_changed} UNION {_PHOTOS_OF.format(is_changed)}"
        # Removed rows count too, since their cards must go. The + makes SQLite test `id` last.
        wanted = (
            f"SELECT id FROM photos WHERE (loose OR embedded IS NOT NULL) AND +id IN ({changed})"
        )
        ids = self.catalogue.query(f"{wanted} ORDER BY id", {"g": self.generation})
        live = self._photos(f"id IN ({wanted})") if ids else {}
        return {id: live.get(id) for (id,) in ids}

    def cards_of_photos_read_anew(self) -> dict[str, int]:
        """The card's row, or -1, of each unchanged photo that format 1's reader had described."""
        rows = self.catalogue.query(
            "SELECT new.id, coalesce(card.row, -1) "
            "FROM photos new JOIN photos old USING (id, digest) "
            "LEFT JOIN articles card ON card.id = :mark || new.id AND card.removed IS NULL "
            "WHERE new.added = :g AND old.removed = :g AND old.stamp NOT LIKE '% %'",
            {"g": self.generation, "mark": CARD_MARK},
        )
        return dict(rows)

    def new_photos(self) -> list[StoredPhoto]:
        return list(self._photos("added = :g").values())

    def copies_of(self, photos: Iterable[StoredPhoto]) -> list[StoredPhoto]:
        """The live photos whose files have the content of any of these."""
        digests = [photo.digest.hex().upper() for photo in photos if photo.digest]
        alike = "hex(digest) IN (SELECT value FROM json_each(:digests))"
        return list(self._photos(alike, digests=json.dumps(digests)).values()) if digests else []

    def withheld_photos(self) -> dict[str, int]:
        """The deleted photos that articles still name, each with the row of one such article."""
        sql = (
            "SELECT photo_id, article FROM links JOIN articles ON row = article "
            f"WHERE removed IS NULL AND {_IS_ARTICLE} AND NOT EXISTS "
            "(SELECT 1 FROM photos WHERE photos.id = photo_id AND photos.removed IS NULL)"
        )
        return dict(self.catalogue.query(sql)) if self.withdrawn_photos.entries() else {}

    def articles_showing(self, photo_id: str) -> set[str]:
        rows = self.catalogue.query(
            "SELECT id FROM links JOIN articles ON row = article "
            f"WHERE photo_id = ? AND removed IS NULL AND {_IS_ARTICLE}",
            [photo_id],
        )
        return {id for (id,) in rows}

    def put_photos(self, photos: Iterable[StoredPhoto]) -> None:
        with self.catalogue.transaction() as sql:
            for row, photo in enumerate(photos, self._next_row("photos")):
                sql.execute(
                    "UPDATE photos SET removed = ? WHERE id = ? AND removed IS NULL",
                    [self.generation, photo.id],
                )
                _insert_row(sql, "photos", row, *photo.to_row(), self.generation, None)

    def drop_unused_photos(self) -> None:
        self.delete_photos(self.unused_photos())

    def publish(self) -> None:
        """Put every new file on the disk, and then list them all in one transaction."""
        self.update(files=dict(self._listed_files()), stamp=uuid.uuid4().hex)
        for folder in (self.folder, self.folder.parent, self.store):
            if folder.exists():
                sync(folder)
        # Unlike pydantic's own encoder, this one keeps a folder name that is not UTF-8.
        manifest = json.dumps(self.manifest.model_dump())
        with self.catalogue.transaction() as sql:
            _insert_row(sql, "generations", self.generation, manifest)
            sql.execute(f"PRAGMA user_version = {self.manifest.format}")

    def _remove(self, table: str, ids: Iterable[str]) -> None:
        with self.catalogue.transaction() as sql:
            sql.executemany(
                f"UPDATE {table} SET removed = ? WHERE id = ? AND removed IS NULL",
                [(self.generation, id) for id in ids],
            )

    def _photos(self, condition: str, **parameters: str) -> dict[str, StoredPhoto]:
        rows = self.catalogue.query(
            f"SELECT {PHOTO_COLUMNS} FROM photos WHERE removed IS NULL AND {condition}",
            {"g": self.generation, **parameters},
        )
        return {row[0]: StoredPhoto.from_row(row) for row in rows}

    def _discard_unpublished(self) -> None:
        """Vectors are kept: finding them again is how work resumes."""
        # Files go first, since on a full disk the catalogue needs their room for its journal.
        remove(self.folder)
        [(first,)] = self.catalogue.query(
            "SELECT min(row) FROM articles WHERE added >= ?", [self.generation]
        )
        if first is not None:
            self._drop_articles(first)
        with self.catalogue.transaction() as sql:
            for table in _VERSIONED:
                sql.execute(f"DELETE FROM {table} WHERE added >= ?", [self.generation])
                undo = f"UPDATE {table} SET removed = NULL WHERE removed >= ?"
                sql.execute(undo, [self.generation])

    def _drop_articles(self, first: int) -> None:
        for start in reversed(range(first, self._next_row("articles"), ARTICLES_A_TRANSACTION)):
            with self.catalogue.transaction() as sql:
                sql.execute("DELETE FROM articles WHERE row >= ?", [start])

    def _listed_files(self) -> Iterator[tuple[str, FileRecord]]:
        for entry in self.manifest.derived() + self.manifest.fitted():
            path = self.store / entry
            if not path.is_relative_to(self.folder):
                yield from self.manifest.files_under(entry).items()
                continue
            for item in [*sorted(path.rglob("*")), path]:
                sync(item)
                if item.is_file():
                    yield item.relative_to(self.store).as_posix(), describe_file(item)

    def _next_row(self, table: str) -> int:
        return int(self.catalogue.query(f"SELECT coalesce(max(row) + 1, 0) FROM {table}")[0][0])

    def _insert(self, sql: sqlite3.Connection, row: int, article: NewArticle) -> None:
        given, stored = article.given, article.stored
        summary = article_summary(given, article.given_json, len(stored.spans))
        _insert_row(sql, "articles", row, stored.id, *summary, self.generation, None)
        heading = (stored.title, stored.date, stored.url)
        texts = pack(stored.text, article.given_json, given.content)
        values = (row, *heading, stored.body_length, json.dumps(stored.spans), *texts)
        _insert_row(sql, "texts", *values, text_checksum(values))
        for link in link_rows(given):
            _insert_row(sql, "links", row, *link)


def describe_file(path: Path) -> FileRecord:
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return FileRecord(size=path.stat().st_size, sha256=sha256)


def _insert_row(sql: sqlite3.Connection, table: str, *values: Any) -> None:
    sql.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)
