"""Reading one field out of every row of the catalogue.

Rows never change, so a scan is handed on to later generations, which read only their new rows.
"""

import json
import threading
from array import array
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from eventa_search.archive.labels import labels_of
from eventa_search.arrays import Ints
from eventa_search.index.catalogue.records import GivenDetails, description_from_json
from eventa_search.index.catalogue.tables import Tables
from eventa_search.search.filters.columns import Column, Values, flattened
from eventa_search.text.folding import field_key
from eventa_search.text.rights import restrictions_in
from eventa_search.values import Description

RESTRICTIONS = "restrictions"
# A use is known by its article's row, shifted by this many bits, plus its place on the page.
ORDINAL_BITS = 24

Cells = Iterable[tuple[str, Any]]


class _Entries:
    """One source's rows, rising, each with a value's code. `names` are all its fields."""

    def __init__(self) -> None:
        self.rows, self.codes = array("q"), array("q")
        self.names: dict[str, str] = {}


class Scan:
    """The field's value in each article, in each use of a photo, and in each photo's file."""

    def __init__(self, field: str) -> None:
        self._field, self.values = field, Values()
        self.articles, self.uses, self.photos = _Entries(), _Entries(), _Entries()
        self._articles_read = self._photos_read = 0
        self.lock = threading.RLock()

    @classmethod
    def of(cls, tables: Tables, field: str) -> "Scan":
        scan: Scan = tables.scans.setdefault(field, cls(field))
        with scan.lock:
            scan._read_on(tables)
        return scan

    def pairs(self, entries: _Entries, below: int) -> tuple[Ints, Ints]:
        """A later generation may have added rows."""
        with self.lock:
            rows, codes = np.array(entries.rows, np.int64), np.array(entries.codes, np.int64)
        return rows[rows < below], codes[rows < below]

    def column(self, entries: _Entries, rows: int) -> Column:
        return Column(self.values, *self.pairs(entries, rows), rows)

    def kept_rights(self, tables: Tables) -> Column:
        """What photos keep from the articles that they have left, which a write can change."""
        kept = _Entries()
        with self.lock:
            for row, description in sorted(tables.kept_rights().items()):
                self._note(kept, row, self._of_photo(description))
            self.photos.names = kept.names | self.photos.names
        return self.column(kept, len(tables.usable_photos))

    def _read_on(self, tables: Tables) -> None:
        columns = tables.articles
        rows = self._articles_read + np.flatnonzero(~columns.cards[self._articles_read :])
        for row, outline in zip(rows.tolist(), tables.given_outlines(rows), strict=True):
            self._read_article(row, json.loads(outline))
            self._articles_read = row + 1
        first, end = self._photos_read, len(tables.usable_photos)
        for row, id, path, embedded in tables.photo_outlines(first, end):
            cells: list[tuple[str, Any]] = [("image_id", id)]
            if path and self._field == "folder":
                cells.append(("folder", [*map(str, PurePosixPath(path).parents)][:-1]))
            cells += self._of_photo(description_from_json(embedded)) if embedded else ()
            self._note(self.photos, row, cells)
            self._photos_read = row + 1

    def _read_article(self, row: int, given: dict[str, Any]) -> None:
        own = [("article_id", given["id"]), ("title", given["title"]), ("url", given["url"])]
        self._note(self.articles, row, [*own, *self._of_metadata(given["metadata"])])
        if all(isinstance(image, str) for image in given["images"]):
            return
        details = GivenDetails.of(given)
        ids = dict.fromkeys(i if isinstance(i, str) else i["id"] for i in given["images"])
        for ordinal, id in enumerate(ids):
            use = (row << ORDINAL_BITS) + ordinal
            self._note(self.uses, use, self._of_photo(details.description(id)))

    def _of_photo(self, said: Description) -> Iterator[tuple[str, Any]]:
        yield from (("caption", said.caption), ("keywords", said.keywords), ("credit", said.credit))
        for name, cell in self._of_metadata(said.metadata):
            yield name, cell
            if field_key(name) == "photographer":
                yield "creator", cell

    def _of_metadata(self, metadata: Mapping[str, Any]) -> Cells:
        terms = [(RESTRICTIONS, restrictions_in(metadata))] if self._field == RESTRICTIONS else []
        return [*flattened(metadata), *terms]

    def _note(self, entries: _Entries, row: int, cells: Cells) -> None:
        for name, cell in cells:
            entries.names.setdefault(key := field_key(name), name)
            for label in labels_of(cell, key) if key == self._field else ():
                entries.rows.append(row)
                entries.codes.append(self.values.code(label))
