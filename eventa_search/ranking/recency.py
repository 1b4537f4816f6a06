"""How well an article's date fits the dates that a query names."""

from collections.abc import Set
from datetime import UTC, datetime

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.text.query_cues import NamedDate, NamedTimes

_DAY, _YEAR_DAYS = 86400, 365.2425
# Times count from a Thursday.
_FIRST_WEEKDAY = 3
# Reports follow an event for weeks. A time zone can put one on the day before it.
_FADING_DAYS, _EARLY_DAYS = 45, 1
_YEARLESS_FADING_DAYS, _WEEKDAY_FADING_DAYS = 20, 2


def date_fit(published: Floats, named: NamedTimes) -> Floats:
    """A score for each local time, in seconds, or NaN if it is undated."""
    fit = np.where(np.isnan(published), np.nan, 0)
    if named.dates:
        fit += _in_full(published, named.dates)
    if named.days:
        fit += _yearly(published, named.days)
    if named.weekdays:
        fit += _weekly(published, named.weekdays)
    return fit


def _in_full(published: Floats, dates: Set[NamedDate]) -> Floats:
    """+1 in a named year; -1 before the last named year; and up to +2 soon after a named day."""
    years = [date.year for date in dates]
    in_a_year = np.any([(published >= _start(y)) & (published < _start(y + 1)) for y in years], 0)
    too_early = published < _start(max(years))
    soon_after = np.max([_soon_after(published, date) for date in dates], axis=0)
    return 2 * soon_after + in_a_year - too_early


def _yearly(published: Floats, days: Set[tuple[int, int]]) -> Floats:
    """A writer leaves out the year of a recent day. Leap years shift this by a day at most."""
    offsets = [_start(1970, month) / _DAY + day - 1 - _EARLY_DAYS for month, day in days]
    since = (published[:, None] / _DAY - offsets) % _YEAR_DAYS
    return 2.5 * np.exp(-since.min(axis=1) / _YEARLESS_FADING_DAYS)


def _weekly(published: Floats, days: Set[int]) -> Floats:
    since = (np.floor(published[:, None] / _DAY) + _FIRST_WEEKDAY - [*days]) % 7
    return 1.5 * np.exp(-since.min(axis=1) / _WEEKDAY_FADING_DAYS)


def _soon_after(published: Floats, date: NamedDate) -> Floats:
    try:
        days = (published - _start(date.year, date.month or 0, date.day or 0)) / _DAY
    except ValueError:
        return np.zeros(len(published))
    return np.where(days >= -_EARLY_DAYS, np.exp(-np.abs(days) / _FADING_DAYS), 0)


def _start(year: int, month: int = 1, day: int = 1) -> float:
    return datetime(year, month, day, tzinfo=UTC).timestamp()
