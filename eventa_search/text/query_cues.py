"""What an English query says beyond its bag of words: names, numbers, quotations and dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from eventa_search.text.entities import MONTHS
from eventa_search.text.sentences import split_sentences

# Words with which a caption speaks of its photo. They are rare in articles, so BM25 overrates them.
FRAMING_WORDS = (
    "image photo photograph picture captures depicts showcases highlights emphasizes underscores "
    "symbolizes suggests conveys reflects illustrates portrays signifies hints reminder testament "
    "background foreground backdrop scene moment visible likely seen poignant"
)

_WORD = re.compile(r"\w(?:[\w’',.]*\w)?")
_MONTH = "|".join(rf"{month}|{month[:3]}t?\b\.?" for month in MONTHS)
_DAY = r"(\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"\b((?:1[89]|20)\d\d)\b"
_DATE = re.compile(
    rf"{_YEAR}-(\d\d)-(\d\d)\b|(?:\b{_DAY} )?\b({_MONTH})(?: {_DAY})?,? {_YEAR}|{_YEAR}"
)
_YEARLESS = re.compile(
    rf"\b{_DAY} ({_MONTH})(?!\w|\.?,? \d{{4}})|\b({_MONTH}) {_DAY}(?!,? \d{{4}})"
)
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_WEEKDAY = re.compile(rf"\b[Oo]n ({'|'.join(_WEEKDAYS)})\b")
_QUOTED = re.compile(r"(?<!\w)[\"“‘']([^\"“”]{3,200}?)[\"”’'](?!\w)")
_MONTH_NUMBERS = {month[:3]: number for number, month in enumerate(MONTHS, 1)}


@dataclass(frozen=True)
class NamedDate:
    year: int
    month: int | None = None
    day: int | None = None


@dataclass(frozen=True)
class NamedTimes:
    """`days` are the month and day of dates with no year. `weekdays` count from Monday's 0."""

    dates: frozenset[NamedDate]
    days: frozenset[tuple[int, int]]
    weekdays: frozenset[int]

    def __bool__(self) -> bool:
        return bool(self.dates or self.days or self.weekdays)


def specific_words(text: str) -> str:
    """Quoted words, and those with a digit or a capital that does not only open a sentence."""
    named = (word for sentence in split_sentences(text) for word in _specific(sentence))
    return " ".join([*named, *_QUOTED.findall(text)])


def named_dates(text: str) -> list[NamedDate]:
    """Years, with the month and day where the text gives them."""
    return [_named_date(*match.groups()) for match in _DATE.finditer(text)]


def named_times(text: str) -> NamedTimes:
    days = (
        (_MONTH_NUMBERS[(month or month_first)[:3]], int(day or day_after))
        for day, month, month_first, day_after in _YEARLESS.findall(text)
    )
    weekdays = map(_WEEKDAYS.index, _WEEKDAY.findall(text))
    return NamedTimes(frozenset(named_dates(text)), frozenset(days), frozenset(weekdays))


def _specific(sentence: str) -> Iterator[str]:
    words = _WORD.findall(sentence)
    if words and words[0].istitle() and not (len(words) > 1 and words[1][0].isupper()):
        del words[0]
    return (word for word in words if word[0].isupper() or word[0].isdigit())


def _named_date(*groups: str) -> NamedDate:
    iso_year, iso_month, iso_day, day_before, month, day_after, year, bare_year = groups
    if iso_year:
        return NamedDate(int(iso_year), int(iso_month), int(iso_day))
    if bare_year:
        return NamedDate(int(bare_year))
    day = day_before or day_after
    return NamedDate(int(year), _MONTH_NUMBERS[month[:3]], int(day) if day else None)
