"""Turn "on Tuesday" and "last year" into dates, since a caption is read long after its story."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from eventa_search.captioning.extractive.statements import PAST_VERB
from eventa_search.text.entities import MONTHS, WEEKDAYS

_MONTH = "|".join(MONTHS)
_TIME_OF_DAY = "morning|afternoon|evening|night|lunchtime"
_RELATIVE = re.compile(
    rf"\b(?P<on>[Oo]n )?(?:(?P<which>[Ll]ast |[Nn]ext |[Tt]his (?:past |coming )?)?"
    rf"(?P<weekday>{'|'.join(WEEKDAYS)})|(?P<near>[Yy]esterday|[Tt]oday|[Tt]omorrow))"
    rf"(?: (?P<time>{_TIME_OF_DAY}))?(?P<owns>['’]s)?(?![\w-])"
    r"|\b(?P<night>[Tt]onight|[Ll]ast night|[Tt]his (?:morning|afternoon|evening))"
    r"(?P<night_owns>['’]s)?(?![\w-])"
    r"|\b(?P<step>[Ll]ast|[Tt]his|[Nn]ext) (?P<unit>year|month|weekend|week)"
    r"(?P<unit_owns>['’]s)?(?![\w-])"
)
_DAY_OF_MONTH = re.compile(
    rf"\b[Oo]n (?:(?:{'|'.join(WEEKDAYS)}),? )?(?:(?P<month>{_MONTH}) (?P<day>\d\d?)"
    rf"|(?P<day_first>\d\d?) (?P<month_last>{_MONTH}))\b(?![-–]| (?:and|to) \d)"
)
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_ANOTHER_YEAR = re.compile(r"\b(?:last|this|next) year\b|\byears? (?:ago|earlier)\b", re.IGNORECASE)
_QUOTATION = re.compile(r'"[^"]*"|“[^”]*”|‘[^’]*’')
# "Black Friday", "every Sunday" and "his last year" are not counted from the day of writing.
_FIXED_BEFORE = re.compile(
    r"\b(?:Ash|Black|Bloody|Cyber|Easter|Good|Holy|Maundy|Palm|Remembrance|Sheffield|Shrove|Super"
    r"|[Aa]n?|[Tt]he|[Ee]very|[Ee]ach|any|one|[Hh]is|[Hh]er|[Ii]ts|[Tt]heir"
    r"|the following|previous|first|second|third|final|same|ago|\w+['’]s) $"
)
_FIXED_AFTER = re.compile(rf",? (?:\d\d? )?(?:{_MONTH})\b| [A-Z]| (?:school|league|roast|of)\b")
_TAKES_A_DATE = re.compile(
    r"\b(?:since|by|until|till|from|for|of|before|after|through|throughout|to|between|into|than"
    r"|during|over|with|is|was) $",
    re.IGNORECASE,
)
_FUTURE = re.compile(
    r"\b(?:will|won['’]t|ahead of|until|plans? to"
    r"|(?:is|are) (?:due|set|expected|scheduled|slated|planned|forecast|going|to))"
    r"(?: (?:be|have) \w+| to be \w+)?\b"
)
# "Would not say on Monday" looks back, and "would open on Monday" ahead.
_MODAL = re.compile(r"\b(?:would|could|may|might)(?: not)?(?: (?:be|have) \w+)?\b")
# What someone said may be of any time.
_REPORTED = re.compile(r"\bsaid(?: \S+){4,} $")
_MAY_LOOK_AHEAD = re.compile(r"\b(?:to (?!the\b|an?\b)[a-z]+|for|before|due|scheduled|planned)\b")
_MOST_DAYS_BACK = {"past": 5, "mixed": 1, "present": 0, "doubtful": -1}
_STEPS = {"last": -1, "this": 0, "next": 1}
_NEAR = {"yesterday": -1, "last night": -1, "tomorrow": 1}
# A day with no year is taken for this year's only so near to the story.
_NEAR_DAYS = 31
_REACH = 6


def with_absolute_dates(sentence: str, today: str | None, *, is_past: bool = False) -> str:
    """`today` is when it was written, in ISO 8601. Words that leave the day in doubt are dropped.

    With `is_past`, the present tense tells of the past, as in a photo's caption.
    """
    day = date.fromisoformat(today) if today and len(today) == len("2000-01-01") else None
    if day and not date.min.year < day.year < date.max.year:
        day = None
    text = _with_year(sentence, day) if day else sentence
    for found in reversed(list(_outside_quotations(_RELATIVE, text))):
        before, after = text[: found.start()], text[found.end() :]
        if not _is_fixed(found, before, after, is_past):
            tense = _tense(before, after, is_past)
            text = _reworded(found, before, after, _when(found, day, tense) if day else None)
    return text


def spoken_date(iso: str) -> str:
    """As exact as the date is: "1968", "May 1968" or "May 4, 1968"."""
    year, month, day = iso[:4], iso[5:7], iso[8:10]
    words = (month and MONTHS[int(month) - 1], day and f"{int(day)},", year)
    return " ".join(filter(None, words))


def days_in(text: str) -> frozenset[str]:
    """The whole dates that it has, in the form that `spoken_date` gives."""
    return frozenset(re.findall(rf"(?:{_MONTH}) \d\d?, \d{{4}}", text))


def has_year(text: str) -> bool:
    return bool(_YEAR.search(text))


def _outside_quotations(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    return pattern.finditer(_QUOTATION.sub(lambda quoted: "\0" * len(quoted[0]), text))


def _with_year(sentence: str, today: date) -> str:
    found = next(_outside_quotations(_DAY_OF_MONTH, sentence), None)
    if found is None or has_year(sentence) or _ANOTHER_YEAR.search(sentence):
        return sentence
    month = MONTHS.index(found["month"] or found["month_last"]) + 1
    try:
        day = date(today.year, month, int(found["day"] or found["day_first"]))
    except ValueError:
        return sentence
    before, after = sentence[: found.start()], sentence[found.end() :]
    # A past tense before a day still to come tells of another year, as on an anniversary.
    is_ahead = _tense(before, after, is_past=False) == "future"
    if abs((day - today).days) > _NEAR_DAYS or (day > today and not is_ahead):
        return sentence
    if found["day_first"]:
        return f"{before}{found[0]} {day.year}{after}"
    return f"{before}{found[0]}, {day.year}{_comma(after)}{after}"


def _is_fixed(found: re.Match[str], before: str, after: str, is_past: bool) -> bool:
    if found["weekday"] and re.match(rf"In {_YEAR.pattern}", before):
        return True
    owns = found["owns"] or found["night_owns"] or found["unit_owns"]
    if found["on"]:
        return before.endswith("Mail ") or bool(re.match(rf",? (?:\d\d? )?(?:{_MONTH})\b", after))
    is_today = (found["near"] or "").lower() == "today"
    if is_today and (owns or not (is_past or _is_by_an_event(before, after))):
        return True
    is_title = found["near"] and found[0][0].isupper() and before
    is_name = not owns and found["weekday"] and _FIXED_AFTER.match(after)
    return bool(is_title or is_name or _FIXED_BEFORE.search(before) or after.startswith(" of "))


def _is_by_an_event(before: str, after: str) -> bool:
    """With no past or future verb close by, "today" is as often "nowadays"."""
    close = " ".join([*before.split()[-_REACH:], *after.split()[:1]])
    return bool(PAST_VERB.search(close) or _FUTURE.search(close))


def _tense(before: str, after: str, is_past: bool) -> str:
    """Of the verb nearest before the words, or else after them.

    It is past, future, present, mixed where a past verb may look ahead, or doubtful.
    """
    if before.lower().endswith("since "):
        return "past"
    if before.endswith((" to ", " through ")):
        return "doubtful"
    futures = [(found.end(), "future") for found in _FUTURE.finditer(before)]
    futures += [(found.end(), "doubtful") for found in _MODAL.finditer(before)]
    pasts = [(found.end() - 0.5, "past") for found in PAST_VERB.finditer(before)]
    if futures or pasts:
        end, tense = max([*futures, *pasts])
        looks_ahead = _MAY_LOOK_AHEAD.search(before, int(end)) or _REPORTED.search(
            before, max(0, int(end) - len("said"))
        )
        return "mixed" if tense == "past" and looks_ahead else tense
    if is_past:
        return "mixed" if _MAY_LOOK_AHEAD.search(before) else "past"
    future, past = _FUTURE.search(after), PAST_VERB.search(after)
    if len(before.split()) > 3 and " have " not in after[:9] and " has " not in after[:9]:
        past = past if past and past.start() < 3 else None
    if future and not (past and past.start() < future.start()):
        return "future"
    return "past" if past else "present"


def _when(found: re.Match[str], today: date, tense: str) -> str | None:
    """A day, a month or a year in ISO 8601, or None if it is in doubt."""
    if found["unit"]:
        return _period(found["unit"], _STEPS[found["step"].lower()], today)
    if near := (found["near"] or found["night"] or "").lower():
        return str(today + timedelta(_NEAR.get(near, 0)))
    back = (today.weekday() - WEEKDAYS.index(found["weekday"])) % 7
    which = (found["which"] or "").lower().strip()
    # Six days away may be one day the other way in the writer's time zone, so it is never used.
    if which == "next":
        offset = None
    elif which in ("last", "this past"):
        offset = -back if 2 < back < 6 else None
    elif tense == "future" or which == "this coming":
        offset = None if back == 1 else -back % 7
    else:
        offset = -back if back <= _MOST_DAYS_BACK[tense] else None
    return None if offset is None else str(today + timedelta(offset))


def _period(unit: str, step: int, today: date) -> str | None:
    if unit == "year":
        return f"{today.year + step:04}"
    if unit == "month":
        year, month = divmod(12 * today.year + today.month - 1 + step, 12)
        return f"{year:04}-{month + 1:02}"
    # Writers differ over where a week begins, so it must lie well within a month.
    reach = (timedelta(7 * step + days) for days in (-6, 6))
    first, last = (str(today + days)[:7] for days in reach)
    return first if first == last else None


def _reworded(found: re.Match[str], before: str, after: str, when: str | None) -> str:
    is_day = when is not None and len(when) > len("2000-01")
    spoken = spoken_date(when) if when else ""
    if is_day and found["time"]:
        spoken = f"the {found['time']} of {spoken}"
    is_noun = bool(
        re.search(rf"\b(?:{_MONTH})(?: \d\d?)? $", before)
        or (not found["on"] and (_TAKES_A_DATE.search(before) or _is_subject(before, after)))
    )
    if found["owns"] or found["night_owns"] or found["unit_owns"]:
        words = f"{found['on'] or ''}the {spoken_date(when) if when else ''}".rstrip()
    elif when and is_noun and not (found["unit"] or "").startswith("week"):
        words = spoken + (_comma(after) if is_day else "")
        before = re.sub(rf"((?:{_MONTH}) \d\d?) $", r"\1, ", before)
    elif when and not is_noun:
        words = f"on {spoken}{_comma(after)}" if is_day else f"in {spoken}"
    elif is_noun or re.match(r" (?:and|or|to|through) (?:on )?[A-Z]\w+day", after):
        # "Closed until Tuesday" would say something else without its day.
        return before + found[0] + after
    else:
        return _without(before, after)
    return before + (words if before else words[0].upper() + words[1:]) + after


def _is_subject(before: str, after: str) -> bool:
    opens_a_clause = not before or before.endswith(", ")
    return opens_a_clause and bool(
        re.match(r" (?:is|was|will|has|marks?|marked|saw|sees)\b", after)
    )


def _without(before: str, after: str) -> str:
    before = re.sub(r"\b(?:[Ee]arl(?:y|ier)|[Ll]ater?|[Jj]ust|[Oo]nly) $", "", before)
    if not before:
        rest = after.lstrip(", ")
        return rest[:1].upper() + rest[1:]
    return before.rstrip(", " if after[:1] in ",." else " ") + after


def _comma(after: str) -> str:
    """Wire style sets a year off on both sides."""
    return "," if re.match(r" \w", after) else ""
