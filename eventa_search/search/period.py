"""Date filters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.dates import DateLike, is_before, iso_date, time_span, utc_offset
from eventa_search.errors import InputError
from eventa_search.index.catalogue.offsets import article_offsets, link_offsets
from eventa_search.index.catalogue.tables import Tables

_LARGEST_OFFSET = 24 * 3600

Offsets = Callable[[Ints], Floats]


@dataclass(frozen=True)
class Period:
    """From `since` to `until` inclusive. With neither, undated items are in it too."""

    since: str | None = None
    until: str | None = None

    @classmethod
    def between(cls, since: DateLike | None, until: DateLike | None) -> "Period":
        first, last = (None if bound is None else iso_date(bound) for bound in (since, until))
        if first and last and is_before(last, first):
            raise InputError(f"since ({since}) is later than until ({until}).")
        return cls(first, last)

    def of_articles(self, tables: Tables) -> Mask:
        columns = tables.articles
        return self._overlaps(
            columns.earliest, columns.latest, lambda rows: article_offsets(tables, rows)
        )

    def of_uses(self, tables: Tables, uses: Ints) -> Mask:
        """Which of these links have their own date in the period."""
        links = tables.links
        return self._overlaps(
            links.earliest[uses], links.latest[uses], lambda some: link_offsets(tables, uses[some])
        )

    def of_links(self, tables: Tables) -> Mask:
        """A card has no date of its own: a photo in articles is in the period if a use of it is."""
        links = tables.links
        allowed = self._overlaps(
            links.earliest, links.latest, lambda some: link_offsets(tables, some)
        )
        if self == Period() or not links.by_card.any():
            return allowed
        uses = ~links.by_card
        shared = links.by_card & np.isin(links.photo, links.photo[uses])
        allowed[shared] = np.isin(links.photo[shared], links.photo[uses & allowed])
        return allowed

    def _overlaps(self, earliest: Floats, latest: Floats, offsets: Offsets) -> Mask:
        allowed = np.ones(len(earliest), dtype=bool)
        if self.since:
            start = time_span(self.since)[0]
            allowed &= _seconds_after(start, self.since, latest, earliest < latest, offsets) >= 0
        if self.until:
            end = time_span(self.until)[1]
            allowed &= _seconds_after(end, self.until, earliest, earliest < latest, offsets) <= 0
        return allowed


def _seconds_after(edge: float, bound: str, times: Floats, bare: Mask, offsets: Offsets) -> Floats:
    """How long after an edge of the bound each time is, on the clock that `is_before` uses."""
    after = times - edge
    if "T" in bound:
        return after - bare * utc_offset(bound)
    near = np.flatnonzero(~bare & (np.abs(after) < _LARGEST_OFFSET))
    after[near] += offsets(near)
    return after
