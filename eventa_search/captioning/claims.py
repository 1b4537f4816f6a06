"""The names, numbers and dates that a sentence states, in a form that can be compared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from eventa_search.text.entities import MONTHS, WEEKDAYS, NameFinder
from eventa_search.text.folding import folded
from eventa_search.text.ngrams import FUNCTION_WORDS

_UNITS = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth"
# "One", "first" and "second" are more often not numbers.
_VALUES = {
    **{word: value for value, word in enumerate(_UNITS.split(), 2)},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 3)},
}
_SCALES = "(?:hundred|thousand|million|billion|trillion)"
_NUMBER = re.compile(
    rf"(?P<digits>\d+(?:,\d{{3}})*(?:\.\d+)?)(?: (?P<scale>{_SCALES})\b)?"
    rf"|\b(?P<word>{'|'.join(_VALUES)})\b(?: (?P<word_scale>{_SCALES})\b)?"
    rf"|\b(?:dozen|{_SCALES})s\b",
    re.IGNORECASE,
)
_MONTH = "|".join(rf"{month}|{month[:3]}t?\." for month in MONTHS)
_DAY = r"[0-3]?\d(?=(?:st|nd|rd|th)?\b)"
_DATE = re.compile(
    rf"\b(?:(?P<before>{_DAY})\w* (?:of )?)?(?P<month>{_MONTH})(?!\w)"
    rf"(?: (?P<after>{_DAY})\w*)?(?:,? (?P<year>\d{{4}})\b)?|\b(?P<weekday>{'|'.join(WEEKDAYS)})"
)
_DIGITS = re.compile(r"\d+(?:[.,]\d{3}(?!\d))*")
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b")


@dataclass(frozen=True)
class Claim:
    """`text` is as written. A source supports it if the source has all its `keys`."""

    text: str
    keys: frozenset[str]


def claims(sentence: str, finder: NameFinder) -> list[Claim]:
    names = [Claim(name.text, name_keys(name.text)) for name in finder.names(sentence)]
    return list(dict.fromkeys([*names, *_dates_and_numbers(sentence)]))


def figures(sentence: str) -> list[Claim]:
    """Runs of digits, which mean the same however a language punctuates numbers and dates."""
    runs = dict.fromkeys(_DIGITS.findall(sentence))
    return [Claim(run, frozenset(["=" + re.sub(r"^0+|\D", "", run)])) for run in runs]


def keys(sentence: str) -> frozenset[str]:
    """All that a sentence of the source can vouch for."""
    stated = (claim.keys for claim in _dates_and_numbers(sentence))
    return words(sentence).union(*stated, _name_pairs(sentence))


def words(text: str) -> frozenset[str]:
    return frozenset(_folded_words(text)) - FUNCTION_WORDS


def name_keys(name: str) -> frozenset[str]:
    """A name of two words must be found as a pair: "Lewis Vettel" is not supported by halves."""
    return words(name) | (_name_pairs(name) if len(name.split()) == 2 else frozenset())


def _name_pairs(text: str) -> frozenset[str]:
    found = _folded_words(text)
    return frozenset(f"{a} {b}" for gap in (1, 2) for a, b in zip(found, found[gap:], strict=False))


def _folded_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=\b\w)\.", "", folded(text)))


def _dates_and_numbers(sentence: str) -> Iterator[Claim]:
    spelled = _ISO_DATE.sub(lambda iso: f"{MONTHS[int(iso[2]) - 1]} {iso[3]}, {iso[1]}", sentence)
    for date in _DATE.finditer(spelled):
        yield Claim(date[0], _date_keys(date))
    for number in _NUMBER.finditer(_DATE.sub(" ", spelled)):
        yield Claim(number[0], frozenset([_number_key(number)]))


def _date_keys(date: re.Match[str]) -> frozenset[str]:
    """A day counts only with its month. The year may be known from elsewhere in the source."""
    if date["weekday"]:
        return frozenset([date["weekday"].lower()])
    month, day = date["month"][:3], date["before"] or date["after"]
    year = date["year"] and f"#{date['year']}"
    return frozenset(filter(None, [f"#{month}", day and f"#{month} {int(day)}", year]))


def _number_key(number: re.Match[str]) -> str:
    value = _VALUES.get((number["word"] or "").lower()) or (number["digits"] or "").replace(",", "")
    scale = number["scale"] or number["word_scale"] or ""
    return f"#{value}{scale}".lower() if value else number[0].lower()
