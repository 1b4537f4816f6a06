"""The one rule for dates. A time keeps its offset, and a bare day, month or year covers all of it.

Two times are compared as instants. A bare date has no zone, so it is compared with the other's
local clock: 2020-12-31T21:30-05:00 is within 2020-12-31, though UTC has reached the next year.
"""

import calendar
import re
from datetime import UTC, date, datetime, time

from eventa_search.errors import InputError

DateLike = date | datetime | str

_YEAR_OR_MONTH = re.compile(r"([0-9]{4})(?:-([0-9]{2}))?")


def iso_date(value: DateLike) -> str:
    """Spell a date as 1968, 2024-03, 2024-03-31 or 2024-03-31T18:30:00-05:00.

    Its first ten characters are the local day. A time with no zone is taken to be in UTC.
    """
    first, last = _bounds(value)
    if isinstance(first, datetime) or first == last:
        return re.sub(r"\+00:00$", "Z", first.isoformat())
    return first.isoformat()[: 7 if first.month == last.month else 4]


def time_span(value: DateLike) -> tuple[float, float]:
    """The first and last instant that a date covers, in seconds since 1970. A bare one's in UTC."""
    first, last = _bounds(value)
    if isinstance(first, datetime):
        return first.timestamp(), first.timestamp()
    start, end = datetime.combine(first, time.min, UTC), datetime.combine(last, time.max, UTC)
    return start.timestamp(), end.timestamp()


def utc_offset(value: DateLike) -> float:
    """The seconds that turn a date's `time_span` into its local clock's."""
    first, _ = _bounds(value)
    offset = first.utcoffset() if isinstance(first, datetime) else None
    return offset.total_seconds() if offset else 0.0


def is_before(one: DateLike, other: DateLike) -> bool:
    """Is `one` over before `other` begins? Of two dates that overlap, neither is the earlier."""
    (start, end), (other_start, other_end) = time_span(one), time_span(other)
    if start == end and other_start == other_end:
        return end < other_start
    return end + utc_offset(one) < other_start + utc_offset(other)


def _bounds(value: DateLike) -> tuple[date, date]:
    """The first and last day of a bare date, or a time twice."""
    try:
        if isinstance(value, str) and (match := _YEAR_OR_MONTH.fullmatch(value.strip())):
            year, first, last = int(match[1]), int(match[2] or 1), int(match[2] or 12)
            return date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1])
        parsed = _from_iso(value.strip()) if isinstance(value, str) else value
        if isinstance(parsed, datetime):
            parsed = parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
            # This overflows for a time that UTC's calendar cannot hold.
            parsed.astimezone(UTC)
        if isinstance(parsed, date):
            return parsed, parsed
    except (ValueError, OverflowError):
        pass
    raise InputError(
        f"date {value!r} is not ISO 8601. Write it like 2024-03-31 or 2024-03-31T18:30:00Z."
    )


def _from_iso(text: str) -> date | datetime:
    return date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
