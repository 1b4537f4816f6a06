"""Conditions on dates. A time keeps its offset, so these do not go through a column of labels."""

from collections.abc import Callable

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask, mask_of
from eventa_search.dates import iso_date, time_span, utc_offset
from eventa_search.index.catalogue.offsets import article_offsets, link_offsets
from eventa_search.index.catalogue.tables import Tables
from eventa_search.search.filters.columns import Column
from eventa_search.search.filters.conditions import Condition

_LARGEST_OFFSET = 24 * 3600


class Dates:
    """Each item's first and last instant, which are NaN if it is undated."""

    def __init__(self, earliest: Floats, latest: Floats, offsets: Callable[[Ints], Floats]) -> None:
        self._earliest, self._latest, self._offsets = earliest, latest, offsets

    @classmethod
    def of_articles(cls, tables: Tables) -> "Dates":
        columns = tables.articles
        return cls(columns.earliest, columns.latest, lambda rows: article_offsets(tables, rows))

    @classmethod
    def of_links(cls, tables: Tables) -> "Dates":
        links = tables.links
        return cls(links.earliest, links.latest, lambda some: link_offsets(tables, some))

    def meeting(self, operator: str, bound: str) -> Mask:
        """A date that overlaps the bound counts as equal to it."""
        if not bound:
            return np.isnan(self._earliest) ^ (operator == "!=")
        if operator in ("=", "!="):
            return (self.meeting(">=", bound) & self.meeting("<=", bound)) ^ (operator == "!=")
        start, end = time_span(bound := iso_date(bound))
        if operator in (">=", "<"):
            after = self._seconds_after(start, bound, self._latest)
            return after >= 0 if operator == ">=" else after < 0
        after = self._seconds_after(end, bound, self._earliest)
        return after <= 0 if operator == "<=" else after > 0

    def years(self) -> Column:
        """Each item's year, on its own clock."""
        known, times = ~np.isnan(self._earliest), np.nan_to_num(self._earliest)
        before, after = (_year(times + shift) for shift in (-_LARGEST_OFFSET, _LARGEST_OFFSET))
        near = np.flatnonzero(known & (before != after) & (self._earliest == self._latest))
        times[near] += self._offsets(near)
        return Column.of_numbers(_year(times), known)

    def _seconds_after(self, edge: float, bound: str, times: Floats) -> Floats:
        """How long after an edge of the bound each time is, on the clock that `is_before` uses."""
        after, bare = times - edge, self._earliest < self._latest
        if "T" in bound:
            return after - bare * utc_offset(bound)
        near = np.flatnonzero(~bare & (np.abs(after) < _LARGEST_OFFSET))
        after[near] += self._offsets(near)
        return after


def last_used(tables: Tables, condition: Condition) -> Mask:
    """For each photo row. One that never ran was last used before any date."""
    links, dates, bound = tables.links, Dates.of_articles(tables), condition.value

    def in_any(articles: Mask) -> Mask:
        shown = links.photo[articles[links.article] & ~links.by_card]
        return mask_of(shown, len(tables.usable_photos))

    def meeting(operator: str) -> Mask:
        if operator in ("=", "!="):
            is_equal = meeting(">=") & meeting("<=") if bound else ~in_any(dates.meeting("!=", ""))
            return is_equal ^ (operator == "!=")
        met = dates.meeting(operator, bound)
        return in_any(met) if operator in (">", ">=") else ~in_any(~met)

    return meeting(condition.operator)


def years_last_used(tables: Tables) -> Column:
    """For each photo row."""
    links, years = tables.links, Dates.of_articles(tables).years().taken_by(tables.links.article)
    latest = np.full(len(tables.usable_photos), -1)
    np.maximum.at(latest, links.photo[years.owners], years.codes)
    return Column(years.values, np.flatnonzero(latest >= 0), latest[latest >= 0], len(latest))


def _year(times: Floats) -> Ints:
    return np.floor(times).astype("datetime64[s]").astype("datetime64[Y]").astype(np.int64) + 1970
