"""The fields that a filter or a facet can name, as columns over articles and over photos' uses."""

from functools import cached_property
from pathlib import Path

import numpy as np

from eventa_search.arrays import Ints, Mask
from eventa_search.errors import InputError
from eventa_search.index.catalogue.sizes import photo_sizes
from eventa_search.index.catalogue.tables import Tables
from eventa_search.search.filters.columns import Column, Values
from eventa_search.search.filters.scanning import ORDINAL_BITS, RESTRICTIONS, Scan
from eventa_search.text.folding import field_key

DATE, LAST_USED = "date", "lastused"
_ARTICLES_OWN = ("article_id", "title", "url")
_PHOTOS_OWN = ("image_id", "folder", "width", "height", "orientation", "uses", "restricted")
# They are known even to an archive that has none, so that one filter suits every archive.
_DESCRIBING = ("caption", "credit", "creator", "keywords", "copyright", "licensor")
_TERMS = ("usage_terms", "instructions", RESTRICTIONS)
_SIZES = "widths and heights"


class Fields:
    """One generation's. A column is made when it is first asked for, and kept."""

    def __init__(self, tables: Tables, photo_root: Path | None) -> None:
        self._tables, self._photo_root = tables, photo_root
        self._of_articles: dict[str, Column | None] = {}
        self._of_links: dict[str, Column] = {}

    def of_articles(self, name: str) -> Column | None:
        """None if only photos have the field."""
        key = field_key(name)
        if key not in self._of_articles:
            scan = None if _is_among(key, _PHOTOS_OWN) else self._scan(name)
            if scan and (key in scan.articles.names or _is_among(key, _ARTICLES_OWN)):
                self._of_articles[key] = scan.column(scan.articles, len(self._tables.articles.ids))
            else:
                self._of_articles[key] = None
        return self._of_articles[key]

    def of_links(self, name: str) -> Column:
        """The value that the article gives the photo, or else its file's, or else the article's."""
        key = field_key(name)
        if key not in self._of_links:
            worked_out = self._worked_out(key)
            self._of_links[key] = (
                worked_out.taken_by(self._tables.links.photo) if worked_out else self._read(name)
            )
        return self._of_links[key]

    def names(self, scanning: str = "credit") -> dict[str, str]:
        """Every field's key and name. Any scan finds them all, so one that is there is used."""
        scans = (field for field, scan in [*self._tables.scans.items()] if isinstance(scan, Scan))
        scan = Scan.of(self._tables, next(scans, scanning))
        scan.kept_rights(self._tables)
        own = (DATE, "last_used", *_ARTICLES_OWN, *_PHOTOS_OWN, *_DESCRIBING, *_TERMS)
        with scan.lock:
            found = scan.photos.names | scan.uses.names | scan.articles.names
        return dict(sorted((found | {field_key(each): each for each in own}).items()))

    @cached_property
    def use_counts(self) -> Ints:
        """For each photo row, how many articles show it."""
        links = self._tables.links
        return np.bincount(links.photo[~links.by_card], minlength=len(self._tables.usable_photos))

    @cached_property
    def shown_links(self) -> Mask:
        """Uses in articles, and the cards of photos that have no use."""
        links = self._tables.links
        return ~links.by_card | (self.use_counts[links.photo] == 0)

    def _scan(self, name: str) -> Scan:
        if (key := field_key(name)) not in (names := self.names(key)):
            listed = ", ".join([*names.values()][:200])
            raise InputError(f"there is no field {name!r:.60}. The fields are: {listed}.")
        return Scan.of(self._tables, key)

    def _read(self, name: str) -> Column:
        scan, links, key = self._scan(name), self._tables.links, field_key(name)
        articles, photos = len(self._tables.articles.ids), len(self._tables.usable_photos)
        of_article = scan.column(scan.articles, articles).taken_by(links.article)
        of_file = scan.column(scan.photos, photos).taken_by(links.photo)
        if _is_among(key, _ARTICLES_OWN):
            return of_article
        if _is_among(key, _PHOTOS_OWN):
            return of_file
        uses, codes = scan.pairs(scan.uses, articles << ORDINAL_BITS)
        shown = np.append((links.article << ORDINAL_BITS) + links.ordinal, -1)
        places = np.searchsorted(shown[:-1], uses)
        is_live = shown[places] == uses
        of_use = Column(scan.values, places[is_live], codes[is_live], len(links.photo))
        kept = scan.kept_rights(self._tables).taken_by(links.photo)
        if key == RESTRICTIONS:
            return of_use.joined(kept).joined(of_file).joined(of_article)
        return of_use.over(kept).over(of_file).over(of_article)

    def _worked_out(self, key: str) -> Column | None:
        """A column over photo rows, for a field that nobody wrote down."""
        every = np.ones(len(self._tables.usable_photos), bool)
        if key == "uses":
            return Column.of_numbers(self.use_counts, every)
        if key == "restricted":
            codes = np.zeros(len(every), np.int64)
            codes[self._tables.links.photo[self.of_links(RESTRICTIONS).owners]] = 1
            return Column(Values(["no", "yes"]), np.flatnonzero(every), codes, len(every))
        if key not in ("width", "height", "orientation"):
            return None
        width, height = self._sizes().T
        if key != "orientation":
            return Column.of_numbers(width if key == "width" else height, width > 0)
        shapes, known = Values(["portrait", "square", "landscape"]), np.flatnonzero(width)
        return Column(shapes, known, 1 + np.sign(width - height)[known], len(every))

    def _sizes(self) -> Ints:
        tables, count = self._tables, len(self._tables.usable_photos)
        sizes: Ints = tables.scans.get(_SIZES, np.empty((0, 2), np.int64))
        if len(sizes) < count:
            new = photo_sizes(tables, np.arange(len(sizes), count), self._photo_root)
            sizes = tables.scans[_SIZES] = np.vstack([sizes, new])
        return sizes[:count]


def _is_among(key: str, names: tuple[str, ...]) -> bool:
    return key in map(field_key, names)
