"""A claim's dates, against the day that the photo was first used and the dates given for it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from eventa_search.archive.date_spellings import as_iso
from eventa_search.dates import is_before, time_span
from eventa_search.errors import InputError
from eventa_search.search.checking.testimony import Statement, Testimony, is_negated, stems_of
from eventa_search.search.checking.verdicts import Finding
from eventa_search.text.entities import MONTHS

_MONTH = "(?:" + "|".join(rf"{month}|{month[:3]}t?\b\.?" for month in MONTHS) + ")"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:1[89]|20)\d\d"
_DATE = re.compile(
    rf"(?<![\w$£€.,/-])(?:{_YEAR}-\d\d-\d\d|\d\d?[./]\d\d?[./]{_YEAR}"
    rf"|(?:{_DAY} (?:of )?{_MONTH}|{_MONTH}(?: {_DAY}| of)?),? {_YEAR}|{_YEAR})(?![\w%]|[-–/.,]\d)",
    re.IGNORECASE,
)
# As in "ahead of the 2024 election", which dates something other than the photo.
_ELSEWHEN = re.compile(
    r"\b(?:since|until|till|by|before|after|for|ahead of|between|and|to|than|due|born|founded|"
    r"built|died|circa|around|about)\b(?: (?:in|on|the|an?|his|her|their|its|early|late))* $",
    re.IGNORECASE,
)
# A bare number is a year only after such a word. Otherwise it may be a count, or a label, as in
# "a 2025 Ford" and "winner of the 2019 cup".
_BEFORE_A_YEAR = re.compile(
    r"(?:\b(?:in|of|from|during|(?:at|from|during) the|early|late|spring|summer|autumn|fall"
    r"|winter) |[,.] |\(|^)$",
    re.IGNORECASE,
)
_COUNTED = re.compile(r" (?:people|dead|missing|homeless|[a-z]{2,}men|[a-z]{3,}(?:s|ed))\b")
_SPAN_OF_TIME = re.compile(r" (?:years|months|weeks|days|hours)\b", re.IGNORECASE)
# "The evacuation of 2000" and "the disaster of 1957" do not say when the photo was taken.
_OF_SOMETHING = re.compile(
    r"(?<!spring)(?<!summer)(?<!autumn)(?<!fall)(?<!winter)(?<!end)(?<!start) of $", re.IGNORECASE
)
_COMPARED = re.compile(r"\b(?:than|recall\w*|echo\w*|reminiscent|compared)\b(?! \d)[^,.;:]{,25}$")
# Two places' calendars differ by up to a day, and a story follows its event by a few.
_ZONES, _NEWS_DAYS = timedelta(days=1), timedelta(days=3)
_LEAST_SHARED = 0.5


@dataclass(frozen=True)
class _Date:
    text: str
    iso: str
    dates_the_photo: bool

    def meets(self, other: str) -> bool:
        return not (is_before(self.iso, other) or is_before(other, self.iso))

    def is_apart_from(self, other: str) -> bool:
        return _is_well_before(self.iso, other) or _is_well_before(other, self.iso)


def when_findings(claim: str, testimony: Testimony) -> Iterator[Finding]:
    """Of several dates, any may be the photo's, so they are contradicted only together."""
    readings: dict[str, dict[str, Finding]] = {}
    for each in _dates_in(claim):
        if each.dates_the_photo:
            finding = _judged(each, stems_of(claim) - stems_of(each.text), testimony)
            readings.setdefault(each.text, {})[finding.verdict] = finding
    doubt = "The answer depends on whether the day or the month comes first."
    found = [
        next(iter(verdicts.values()))
        if len(verdicts) == 1
        else Finding("when", "unknown", text, doubt)
        for text, verdicts in readings.items()
    ]
    if any(finding.verdict != "contradicted" for finding in found):
        found = [finding for finding in found if finding.verdict != "contradicted"]
    yield from found


def _judged(claimed: _Date, subject: frozenset[str], testimony: Testimony) -> Finding:
    stated = [(s, each) for s in testimony.statements for each in _dates_in(s.text)]
    naming = [s for s, each in stated if each.iso.startswith(claimed.iso)]
    records = sorted(_records(testimony), key=lambda record: time_span(record.text))
    for record in records:
        # A story may speak of a date that is still to come.
        foresees = record.field == "date" and any(s.use is record.use for s in naming)
        if _is_well_before(record.text, claimed.iso) and not foresees:
            how = "already published" if record.field == "date" else "dated"
            reason = f"The photo was {how} before that."
            return record.finding("when", "contradicted", claimed.text, reason)
    dated = any(r.field == "photo_date" and claimed.meets(r.text) for r in records)
    is_ahead = any(_is_well_before(record.text, claimed.iso) for record in records)
    given = [(s, each) for s, each in stated if s.describes and each.dates_the_photo]
    if (
        given
        and not (naming or dated)
        and all(claimed.is_apart_from(each.iso) for _, each in given)
    ):
        reason = f"The archive dates it to {given[0][1].text}."
        return given[0][0].finding("when", "contradicted", claimed.text, reason)
    # A story names many dates, so one counts only in a sentence that is much like the claim.
    confirming = [
        statement
        for statement, each in stated
        if each.iso.startswith(claimed.iso)
        and (
            len(statement.stems & subject) >= _LEAST_SHARED * len(subject)
            or (statement.describes and each.dates_the_photo and not is_ahead)
        )
    ]
    for statement in sorted(confirming, key=lambda statement: not statement.describes):
        return statement.finding("when", "consistent", claimed.text, "The archive gives that date.")
    for record in records[:1]:
        if _follows_closely(record.text, claimed):
            reason = "The archive's first date for the photo fits."
            return record.finding("when", "consistent", claimed.text, reason)
    return Finding("when", "unknown", claimed.text, "The archive does not say when it was taken.")


def _records(testimony: Testimony) -> Iterator[Statement]:
    for use in testimony.uses:
        for field, value in (("photo_date", use.hit.photo_date), ("date", use.hit.date)):
            if value:
                yield Statement(value, field, use)


def _dates_in(text: str) -> Iterator[_Date]:
    for match in _DATE.finditer(text):
        before = text[max(0, match.start() - 40) : match.start()]
        is_bare = match[0].isdigit()
        is_counted = _SPAN_OF_TIME.match(text, match.end()) or (
            _COUNTED.match(text, match.end()) and not before.lower().endswith(("in ", "the "))
        )
        if is_bare and is_counted:
            continue
        is_a_year = _BEFORE_A_YEAR.search(before) and not _OF_SOMETHING.search(before)
        is_elsewhen = _ELSEWHEN.search(before) or _COMPARED.search(before)
        is_dating = not (is_elsewhen or is_negated(text, match.start())) and (
            is_a_year or not is_bare
        )
        for iso in [match[0]] if is_bare else _readings(match[0]):
            yield _Date(match[0], iso, bool(is_dating))


def _readings(text: str) -> set[str]:
    """03/04/2024 has two, and 31 February none."""
    found = set()
    for order in ("dmy", "mdy"):
        with suppress(InputError):
            found.add(as_iso(text, order))
    return found


def _is_well_before(one: str, other: str) -> bool:
    """A day may be the next or the last in another zone, even across the end of a month."""
    slack = _ZONES.total_seconds() * (max(len(one), len(other)) >= len("2024-03-31"))
    return time_span(one[:10])[1] + slack < time_span(other[:10])[0]


def _follows_closely(record: str, claimed: _Date) -> bool:
    if len(record) < len(claimed.iso):
        return False
    if len(claimed.iso) < len("2024-03-31"):
        return claimed.meets(record)
    return -_ZONES <= _day(record) - _day(claimed.iso) <= _NEWS_DAYS


def _day(iso: str) -> date:
    return date.fromisoformat(iso[:10])
