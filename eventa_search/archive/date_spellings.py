"""Dates as exports spell them. One that could mean two days is refused, never guessed."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time

from eventa_search.dates import iso_date
from eventa_search.errors import InputError

DATE_ORDERS = ("dmy", "mdy")

_NO_DATE = re.compile(r"0000-00-00.*|null|none|#?n/?a|na[nt]|\\n|unknown|undated|[-–—]|", re.I)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.:年] ?(\d\d?)[-/.:月] ?(\d\d?)(?!\d)[.日]?(.*)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?![\d:])(.*)")
_CLOCK = r"\d\d?(?::\d\d|(?:\.\d\d)? ?[ap]\.?m\b)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>[a-z]{3,9})"
_YEAR = r"(?P<year>\d{4}|\d\d)(?![\d:])(?P<rest>.*)"
_WITH_MONTH_NAME = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"{_DAY}(?: of)?[-/., ]*{_MONTH}[-/., ]*{_YEAR}",
        rf"{_MONTH}[-/., ]*{_DAY}[-/., ]+{_YEAR}",
        rf"(?P<year>\d{{4}})[-/. ]{_MONTH}[-/. ]{_DAY}(?P<rest>.*)",
        rf"{_MONTH} {_DAY} (?P<rest>{_CLOCK}.*) (?P<year>\d{{4}})",
    )
]
# Databases write a zero for the part that is not known.
_YEAR_OR_MONTH = [
    re.compile(pattern, re.I)
    for pattern in (
        r"(?P<year>\d{4})(?P<month>)(?:年|\.0|[-/.:]00[-/.:]00(?: 00:00:00)?)?",
        r"(?P<year>\d{4})[-/:年, ] ?(?P<month>\d\d?|[a-z]{3,9})(?:月|[-/.:]00(?: 00:00:00)?)?",
        r"(?P<month>\d\d?|[a-z]{3,9})(?: of)?[-/., ]+(?P<year>\d{4})",
    )
]
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.I)
_UNIX_TIME = re.compile(r"([1-9]\d{8,9})(\d{3})?")
_DAY_NUMBER = re.compile(r"\d{4,5}([.,]\d+)?")
_ZONE_HOURS = {
    **{"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2},
    **{"EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5},
    **{"MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_LONGEST_SPELLING = 100
_FIX = "Write it like 2024-03-31 or 2024-03-31T18:30:00Z"


def checked_date_order(order: str | None) -> str | None:
    if order is not None and order not in DATE_ORDERS:
        raise InputError(f"the date order must be dmy or mdy, not {order!r}.")
    return order


def is_no_date(text: str) -> bool:
    """Whether the text is what a database or a person writes where there is no date."""
    return bool(_NO_DATE.fullmatch(text.strip()))


def as_iso(text: str, order: str | None = None, *, has_order_option: bool = False) -> str:
    """`2018/3/4`, `March 2018` and the like in ISO 8601. `order` says how to read 03/04/2018."""
    spelled = " ".join(text.split())
    try:
        iso = _iso(spelled, order) if len(spelled) <= _LONGEST_SPELLING else None
    except _AmbiguousError as error:
        option = " Add --date-order dmy (day first) or mdy (month first)." * has_order_option
        fix = f"{option} Or write" if option else " Write"
        raise InputError(f"date {text!r} is ambiguous: {error}.{fix} it like 2024-03-31.") from None
    except (ValueError, OverflowError):
        iso = None
    if iso is None:
        raise InputError(f"date {text!r:.60} {_why_unread(spelled, order)}. {_FIX}.")
    # Spreadsheets and data frames add a midnight to a bare date.
    return re.sub(r"[T ]00:00(:00(\.0+)?)?$", "", iso)


class _AmbiguousError(Exception):
    pass


def _iso(text: str, order: str | None) -> str | None:
    if match := _UNIX_TIME.fullmatch(text):
        moment = datetime.fromtimestamp(int(match[1]), UTC)
        # 2021030418 has as many digits, and as a Unix time it would lie years ahead.
        return moment.isoformat() if moment.year <= date.today().year + 1 else None
    for pattern in _YEAR_OR_MONTH:
        if match := pattern.fullmatch(text):
            return _year_or_month(match["year"], match["month"])
    with suppress(InputError):
        # Python takes any character for the T, so it would misread 20210304183000.
        if len(text) <= 10 or not text[:9].isdigit():
            iso_date(text)
            return text
    text = _WEEKDAY.sub("", text)
    if match := _YEAR_FIRST.fullmatch(text):
        return _at(date(int(match[1]), int(match[2]), int(match[3])), match[4])
    if match := _YEAR_LAST.fullmatch(text):
        return _at(_numeric_day(int(match[1]), int(match[2]), match[3], order), match[4])
    for pattern in _WITH_MONTH_NAME:
        if (match := pattern.fullmatch(text)) and (month := _month(match["month"])):
            return _at(date(_year(match["year"]), month, int(match["day"])), match["rest"])
    return None


def _year_or_month(year: str, month: str) -> str | None:
    if not 1000 <= int(year) <= date.today().year + 1:
        return None
    if not month:
        return year
    number = int(month) if month.isdigit() else _month(month)
    return date(int(year), number, 1).isoformat()[:7] if number else None


def _numeric_day(first: int, second: int, year: str, order: str | None) -> date:
    if order is None:
        if first != second and max(first, second) <= 12:
            raise _AmbiguousError("the day and the month could be either way round")
        if len(year) == 2:
            raise _AmbiguousError("the year could be first or last")
        order = "dmy" if first > 12 else "mdy"
    day, month = (first, second) if order == "dmy" else (second, first)
    return date(_year(year), month, day)


def _year(digits: str) -> int:
    """An archive holds the past, so two digits are the latest year up to next that ends so."""
    latest = date.today().year + 1
    return int(digits) if len(digits) == 4 else latest - (latest - int(digits)) % 100


def _month(name: str) -> int | None:
    from dateutil.parser import parserinfo

    return parserinfo().month(name)


def _at(day: date, rest: str) -> str | None:
    """The day at the time, if any, that the rest of the text gives."""
    from dateutil.parser import parse

    clock = re.sub(r"^[-,T_ ]*(at )?| \([\w ]+\)$", "", rest)
    if not clock:
        return day.isoformat()
    if not re.match(_CLOCK, clock, re.I):
        return None
    # dateutil reads GMT+1 as POSIX does, an hour behind, which no export means.
    clock = re.sub(r"(?:GMT|UTC) ?(?=[-+]\d)", "", clock)
    clock = re.sub(r"^(\d\d?)\.", r"\1:", clock)
    moment = parse(clock, default=datetime.combine(day, time()), tzinfos=_zone)
    return moment.isoformat() if moment.date() == day else None


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * 3600


def _why_unread(text: str, order: str | None) -> str:
    if _DAY_NUMBER.fullmatch(text):
        return "looks like a spreadsheet's count of days, from a column not formatted as dates"
    if order and _YEAR_LAST.fullmatch(text):
        return f"is not a day in the order {order}"
    return "is not a date in a known spelling"
