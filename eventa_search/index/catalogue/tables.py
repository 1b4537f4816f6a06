"""One generation's articles, photos and links, as rows and arrays."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask, ranges
from eventa_search.index.catalogue.connection import Catalogue
from eventa_search.index.catalogue.packing import given_outline, unpacked_given, unpacked_text
from eventa_search.index.catalogue.records import (
    PHOTO_COLUMNS,
    GivenDetails,
    StoredArticle,
    StoredPhoto,
    article_from_json,
    card_id,
    description_from_json,
    given_date,
    is_card,
)
from eventa_search.values import Article, Description

_ROWS_A_READ = 500
_AMONG = "IN (SELECT value FROM json_each(:rows))"
# The schema has an index on this very expression, which is all that follows a path's last slash.
_FILE_NAME = "substr(path || '', length(rtrim(path, replace(path, '/', ''))) + 1)"


def _live(table: str) -> str:
    return f"({table}.added <= :g AND ({table}.removed IS NULL OR {table}.removed > :g))"


@dataclass(frozen=True)
class ArticleColumns:
    """One entry for each article row, removed ones included. An undated row has NaN times.

    Some rows are cards, which hold a photo's own words. They are indexed as articles are.
    """

    ids: list[str]
    live: Mask
    cards: Mask
    earliest: Floats
    latest: Floats
    # Article r has the passage rows from passage_bounds[r] up to passage_bounds[r + 1].
    passage_bounds: Ints
    passage_article: Ints

    @cached_property
    def searchable(self) -> Mask:
        """The rows that a caller knows as articles."""
        return self.live & ~self.cards

    @cached_property
    def known_offsets(self) -> Floats:
        """NaN until `article_offsets` has read it."""
        return np.full(len(self.ids), np.nan)

    def passage_rows(self, articles: Ints) -> Ints:
        return ranges(self.passage_bounds, articles)

    def updated(self, added: "ArticleColumns", removed: Ints) -> "ArticleColumns":
        """With the rows that come after these, and with some rows no longer live."""
        columns = {
            "ids": self.ids + added.ids,
            "passage_bounds": np.append(
                self.passage_bounds, self.passage_bounds[-1] + added.passage_bounds[1:]
            ),
            "passage_article": np.append(
                self.passage_article, len(self.ids) + added.passage_article
            ),
        }
        for name in {field.name for field in fields(self)} - columns.keys():
            columns[name] = np.append(getattr(self, name), getattr(added, name))
        joined = ArticleColumns(**columns)  # type: ignore[arg-type]
        joined.live[removed] = False
        return joined


@dataclass(frozen=True)
class Links:
    """Which live article shows which usable photo, ordered by article and then by page order.

    `position` runs from 0 to 1. Where it is not `stated`, photo j of n is put at (j + ½) / n,
    give or take a `spread` of ½ / n.
    The times are those of the archive's date for the photo, or else its file's, or else the
    article's. A link `by_card` joins a photo to its card, and to no article.
    """

    article: Ints
    photo: Ints
    ordinal: Ints
    by_card: Mask
    position: Floats
    stated: Mask
    spread: Floats
    earliest: Floats
    latest: Floats
    article_bounds: Ints

    @cached_property
    def known_offsets(self) -> Floats:
        """NaN until `link_offsets` has read it."""
        return np.full(len(self.article), np.nan)

    def of_articles(self, articles: Ints) -> Ints:
        return ranges(self.article_bounds, articles)

    def of_photos(self, photos: Ints) -> Ints:
        order, bounds = self._by_photo
        return np.sort(order[ranges(bounds, np.unique(photos[photos < len(bounds) - 1]))])

    def updated(self, articles: Ints, theirs: "Links") -> "Links":
        """With `theirs` in place of all that these articles had."""
        kept = ~np.isin(self.article, articles)
        places = np.searchsorted(self.article[kept], theirs.article)
        columns = {
            name: np.insert(getattr(self, name)[kept], places, getattr(theirs, name))
            for name in {field.name for field in fields(self)} - {"article_bounds"}
        }
        bounds = _bounds(columns["article"], len(theirs.article_bounds) - 1)
        return Links(**columns, article_bounds=bounds)

    @cached_property
    def _by_photo(self) -> tuple[Ints, Ints]:
        # Photos are nearly in order already, which only the stable sort makes use of.
        return np.argsort(self.photo, kind="stable"), _bounds(self.photo)


class Tables:
    def __init__(self, catalogue: Catalogue, generation: int) -> None:
        self._catalogue = catalogue
        self._generation = generation
        # What others have read from rows, which never change. Later generations take it over.
        self.scans: dict[str, Any] = {}

    @cached_property
    def articles(self) -> ArticleColumns:
        return self._articles_from(0)

    @cached_property
    def usable_photos(self) -> Mask:
        """For each photo row: is it live, and not skipped?"""
        return self._usable_photos_from(0)

    @cached_property
    def links(self) -> Links:
        return self._links_of(None)

    def carry_over(self, earlier: "Tables") -> None:
        """Take what an earlier generation has loaded, and read only the rows that differ."""
        self.scans = earlier.scans
        loaded, since = set(vars(earlier)), earlier._generation
        if loaded & {"usable_photos", "links"}:
            usable = earlier.usable_photos
            self.usable_photos = np.append(usable, self._usable_photos_from(len(usable)))
            self.usable_photos[self._removed("photos", since)] = False
        if "articles" in loaded:
            added = self._articles_from(len(earlier.articles.ids))
            self.articles = earlier.articles.updated(added, self._removed("articles", since))
        if "links" in loaded:
            changed = self._relinked(earlier)
            self.links = earlier.links.updated(changed, self._links_of(changed))

    def _removed(self, table: str, since: int) -> Ints:
        sql = f"SELECT row FROM {table} WHERE removed > :since AND removed <= :g"
        return _column(self.query(sql, since=since), 0).astype(np.int64)

    def _relinked(self, earlier: "Tables") -> Ints:
        """The articles that have come or gone since, or that name a photo that has."""
        since = earlier._generation
        added = np.arange(len(earlier.usable_photos), len(self.usable_photos))
        showing = self.query(
            "SELECT article FROM links "
            f"WHERE photo_id IN (SELECT id FROM photos WHERE row {_AMONG})",
            rows=json.dumps([*added.tolist(), *self._removed("photos", since).tolist()]),
        )
        added = np.arange(len(earlier.articles.ids), len(self.articles.ids))
        rows = [added, self._removed("articles", since), _column(showing, 0)]
        return np.concatenate(rows).astype(np.int64)

    def _articles_from(self, first: int) -> ArticleColumns:
        rows = self.query(
            f"SELECT id, {_live('articles')}, earliest, latest, passage_count FROM articles "
            "WHERE row >= :first AND added <= :g ORDER BY row",
            first=first,
        )
        ids: list[str] = [row[0] for row in rows]
        live, earliest, latest, counts = (_column(rows, number) for number in range(1, 5))
        return ArticleColumns(
            ids=ids,
            live=live.astype(bool),
            cards=np.fromiter(map(is_card, ids), bool, len(ids)),
            earliest=earliest,
            latest=latest,
            passage_bounds=np.concatenate([[0], np.cumsum(counts)]).astype(np.int64),
            passage_article=np.repeat(np.arange(len(rows)), counts.astype(np.int64)),
        )

    def _usable_photos_from(self, first: int) -> Mask:
        rows = self.query(
            f"SELECT {_live('photos')} AND problem IS NULL FROM photos "
            "WHERE row >= :first AND added <= :g ORDER BY row",
            first=first,
        )
        return _column(rows, 0).astype(bool)

    def _links_of(self, chosen: Ints | None) -> Links:
        """The links of some articles, or of all."""
        among = "" if chosen is None else f"AND article {_AMONG}"
        times = (f"coalesce(links.{t}, photos.{t}, articles.{t})" for t in ("earliest", "latest"))
        rows = self.query(
            f"SELECT article, photos.row, ordinal, position, {', '.join(times)}, "
            "photos.row IS NOT NULL AND problem IS NULL "
            "FROM links JOIN articles ON articles.row = article "
            f"LEFT JOIN photos ON photos.id = photo_id AND {_live('photos')} "
            f"WHERE {_live('articles')} {among} ORDER BY article, ordinal",
            rows=None if chosen is None else json.dumps(chosen.tolist()),
        )
        article, photo, ordinal, position, earliest, latest, usable = (
            _column(rows, number) for number in range(7)
        )
        articles, keep = article.astype(np.int64), usable.astype(bool)
        counts = np.bincount(articles)[articles]
        guessed = (ordinal + 0.5) / counts
        return Links(
            article=articles[keep],
            photo=photo[keep].astype(np.int64),
            ordinal=ordinal[keep].astype(np.int32),
            by_card=self.articles.cards[articles[keep]],
            position=np.where(np.isnan(position), guessed, position)[keep],
            stated=~np.isnan(position[keep]),
            spread=np.where(np.isnan(position), 0.5 / counts, 0)[keep],
            earliest=earliest[keep],
            latest=latest[keep],
            article_bounds=_bounds(articles[keep], len(self.articles.ids)),
        )

    def article_row(self, article_id: str) -> int | None:
        return None if is_card(str(article_id)) else self._row("articles", article_id)

    def photo_row(self, photo_id: str) -> int | None:
        return self._row("photos", photo_id)

    def card_row(self, photo_id: str) -> int | None:
        return self._row("articles", card_id(photo_id))

    def articles_called(self, name: str) -> list[int]:
        """The live rows with this id, in any case."""
        sql = f"SELECT row FROM articles WHERE id = :name COLLATE NOCASE AND {_live('articles')}"
        return [row for (row,) in self.query(sql, name=name)]

    def photos_called(self, name: str) -> list[int]:
        """The live rows whose file has this name or path, in any case, less any extension."""
        file = name.rpartition("/")[2]
        rows = self.query(
            f"SELECT row, root, path FROM photos WHERE {_FILE_NAME} >= :file COLLATE NOCASE "
            f"AND {_FILE_NAME} < :file || '/' COLLATE NOCASE AND {_live('photos')} ORDER BY row",
            file=file,
        )
        wanted = re.compile(rf"(^|/){re.escape(name.lstrip('/'))}(\.\w+)?$", re.IGNORECASE)
        return [row for row, *parts in rows if wanted.search(os.fsdecode(b"/".join(parts)))]

    def stored_articles(self, rows: Iterable[int]) -> Iterator[StoredArticle]:
        """Read articles as cleaned, in the order asked for."""
        # In an unpacked row of format 1, only the article as given has the time's offset.
        in_utc = "CASE WHEN date LIKE '%Z' AND typeof(given) = 'text' THEN given END"
        columns = f"id, title, date, url, text, body_length, passages, {in_utc}"
        sql = f"SELECT row, {columns} FROM articles JOIN texts ON article = row WHERE row {_AMONG}"
        for id, title, date, url, text, body_length, passages, given in self._in_order(sql, rows):
            spans = tuple(map(tuple, json.loads(passages)))
            local = given_date(given_outline(given)) if given else date
            yield StoredArticle(id, title, local, url, unpacked_text(text), body_length, spans)

    def given_articles(self, rows: Iterable[int]) -> Iterator[Article]:
        sql = f"SELECT article, given, text FROM texts WHERE article {_AMONG}"
        return (article_from_json(unpacked_given(*both)) for both in self._in_order(sql, rows))

    def given_outlines(self, rows: Iterable[int]) -> Iterator[str]:
        """Articles as given, in JSON, but perhaps without their content."""
        sql = f"SELECT article, given FROM texts WHERE article {_AMONG}"
        return (given_outline(given) for (given,) in self._in_order(sql, rows))

    def headings(self, rows: Collection[int]) -> dict[int, tuple[dict[str, Any], GivenDetails]]:
        """Each article's id, title, date and address, and its other details."""
        sql = (
            "SELECT row, id, title, date, url, given FROM articles JOIN texts ON article = row "
            f"WHERE row {_AMONG}"
        )
        found = {}
        for row, (id, title, date, url, given) in zip(rows, self._in_order(sql, rows), strict=True):
            outline = given_outline(given)
            heading = {
                "article_id": id,
                "title": title,
                "date": date and given_date(outline),
                "url": url,
            }
            found[row] = heading, GivenDetails.from_json(outline)
        return found

    def given_article(self, article_id: str) -> Article | None:
        row = self.article_row(article_id)
        return None if row is None else next(self.given_articles([row]))

    def given_details(self, article_ids: Iterable[str]) -> dict[str, GivenDetails]:
        rows = self.query(
            "SELECT id, given FROM articles JOIN texts ON article = row "
            f"WHERE id {_AMONG} AND {_live('articles')}",
            rows=json.dumps(list(article_ids), ensure_ascii=False),
        )
        return {id: GivenDetails.from_json(given_outline(given)) for id, given in rows}

    def given_descriptions(self, photo_ids: Iterable[str]) -> Iterator[tuple[str, Description]]:
        """What each article says of each of these photos that it shows."""
        uses = self.query(
            "SELECT row, id, photo_id FROM links JOIN articles ON row = article "
            f"WHERE photo_id {_AMONG} AND {_live('articles')}",
            rows=json.dumps(list(photo_ids), ensure_ascii=False),
        )
        shown: dict[int, list[str]] = {}
        for row, article_id, photo_id in uses:
            if not is_card(article_id):
                shown.setdefault(row, []).append(photo_id)
        for ids, outline in zip(shown.values(), self.given_outlines(shown), strict=True):
            article = GivenDetails.from_json(outline)
            yield from ((id, article.description(id)) for id in ids)

    def embedded_descriptions(self, photo_ids: Iterable[str]) -> dict[str, Description]:
        """What each file says, under the credit and terms from articles that it has left."""
        rights = (
            f"SELECT description FROM photo_rights WHERE mark = digest AND {_live('photo_rights')}"
        )
        rows = self.query(
            f"SELECT id, embedded, ({rights if self.has('photo_rights') else 'NULL'}) "
            f"FROM photos WHERE id {_AMONG} AND {_live('photos')}",
            rows=json.dumps(list(photo_ids), ensure_ascii=False),
        )
        return {
            id: description_from_json(kept).over(description_from_json(embedded))
            for id, embedded, kept in rows
        }

    def kept_rights(self) -> dict[int, Description]:
        """For each live photo row that has any, the credit and terms from articles that it left."""
        sql = (
            "SELECT row, description FROM photos JOIN photo_rights ON mark = digest "
            f"WHERE {_live('photos')} AND {_live('photo_rights')}"
        )
        any_kept = self.has("photo_rights") and self.query("SELECT 1 FROM photo_rights LIMIT 1")
        return {
            row: description_from_json(text) for row, text in (self.query(sql) if any_kept else ())
        }

    def photo_outlines(self, first: int, end: int) -> Iterator[tuple[int, str, str, str | None]]:
        """The row, id, path and own description of each photo row in a range."""
        sql = f"SELECT row, row, id, path, embedded FROM photos WHERE row {_AMONG}"
        for row, id, path, embedded in self._in_order(sql, range(first, end)):
            yield row, id, os.fsdecode(path or b""), embedded

    def loose_photo_count(self) -> int:
        sql = f"SELECT count(*) FROM photos WHERE {_live('photos')} AND loose AND problem IS NULL"
        return int(self.query(sql)[0][0])

    def withdrawn_count(self) -> int:
        sql = f"SELECT count(DISTINCT digest) FROM withdrawn WHERE {_live('withdrawn')}"
        return int(self.query(sql)[0][0])

    def withdrawn_article_count(self) -> int:
        sql = f"SELECT count(*) FROM withdrawn_articles WHERE {_live('withdrawn_articles')}"
        return int(self.query(sql)[0][0]) if self.has("withdrawn_articles") else 0

    def stored_photos(self, rows: Iterable[int]) -> Iterator[StoredPhoto]:
        sql = f"SELECT row, {PHOTO_COLUMNS} FROM photos WHERE row {_AMONG}"
        return map(StoredPhoto.from_row, self._in_order(sql, rows))

    def photo_digests(self, first: int) -> dict[int, bytes]:
        """The hash of each live photo's file, from this row on."""
        sql = f"SELECT row, digest FROM photos WHERE row >= :first AND {_live('photos')}"
        return dict(self.query(f"{sql} AND digest IS NOT NULL", first=first))

    def skipped_photos(self) -> list[StoredPhoto]:
        sql = f"SELECT {PHOTO_COLUMNS} FROM photos WHERE {_live('photos')} AND problem IS NOT NULL"
        return [StoredPhoto.from_row(row) for row in self.query(f"{sql} ORDER BY id")]

    def has(self, table: str) -> bool:
        """Format 1 lacks some tables."""
        return bool(self.query("SELECT 1 FROM sqlite_master WHERE name = :name", name=table))

    def _row(self, table: str, item_id: str) -> int | None:
        # No stored id holds half an emoji, and SQLite refuses to be asked for one.
        wanted = str(item_id).encode(errors="replace").decode()
        rows = self.query(f"SELECT row FROM {table} WHERE id = :id AND {_live(table)}", id=wanted)
        return rows[0][0] if rows and wanted == item_id else None

    def _in_order(self, sql: str, rows: Iterable[int]) -> Iterator[tuple[Any, ...]]:
        wanted = [int(row) for row in rows]
        for start in range(0, len(wanted), _ROWS_A_READ):
            batch = wanted[start : start + _ROWS_A_READ]
            found = {values[0]: values[1:] for values in self.query(sql, rows=json.dumps(batch))}
            yield from (found[row] for row in batch)

    def query(self, sql: str, **parameters: Any) -> list[Any]:
        return self._catalogue.query(sql, {"g": self._generation, **parameters})


def _column(rows: list[Any], number: int) -> Floats:
    """NULL becomes NaN."""
    return np.fromiter(map(itemgetter(number), rows), np.float64, len(rows))


def _bounds(rows: Ints, count: int = 0) -> Ints:
    """Where each row's entries would start, and the last one's end, if they were sorted."""
    return np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=count))])
