"""How well an article's date fits the dates that a query names."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.text.query_cues import NamedDate

_DAY = 86400
# Reports follow an event for weeks. A time zone can put one on the day before it.
_FADING_DAYS, _EARLY_DAYS = 45, 1


def date_fit(published: Floats, dates: Sequence[NamedDate]) -> Floats:
    """For each local time, in seconds: a sum of three terms, or NaN if it is undated.

    +1 in a named year; -1 before the last named year; and up to +2 soon after a named day.
    """
    years = [date.year for date in dates]
    in_a_year = np.any([(published >= _start(y)) & (published < _start(y + 1)) for y in years], 0)
    too_early = published < _start(max(years))
    soon_after = np.max([_soon_after(published, date) for date in dates], axis=0)
    return np.where(np.isnan(published), np.nan, 2 * soon_after + in_a_year - too_early)


def _soon_after(published: Floats, date: NamedDate) -> Floats:
    try:
        days = (published - _start(date.year, date.month or 0, date.day or 0)) / _DAY
    except ValueError:
        return np.zeros(len(published))
    return np.where(days >= -_EARLY_DAYS, np.exp(-np.abs(days) / _FADING_DAYS), 0)


def _start(year: int, month: int = 1, day: int = 1) -> float:
    return datetime(year, month, day, tzinfo=UTC).timestamp()
