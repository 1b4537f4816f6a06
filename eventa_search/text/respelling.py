"""One spelling for what people type in several ways: O’Dwyer, U.N., COVID-19 and 10,000.

Stored Lucene files hold these spellings, so a change here needs a migration. All of an archive's
text passes through, so each pattern opens with a character that Python can scan for quickly.
"""

import re
import unicodedata
from functools import lru_cache

from eventa_search.text.folding import folded

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
# Lucene takes a narrow no-break space, which French puts before "?" and "»", for part of a word.
_MARKS = str.maketrans(
    dict.fromkeys("’‘ʼʻ‛´′＇", "'") | dict.fromkeys("‐‑–−", "-") | {"\u202f": " "}
)
_COMBINING = "".join(map(chr, range(0x300, 0x370)))
_LETTER = "[a-zα-ωа-я]"
_STOP_IN_INITIALS = re.compile(
    rf"\.(?:(?<=\b{_LETTER}\.)(?<!\w'.\.)(?={_LETTER}\b)|(?<=\bph\.)(?=d\b)|(?<=\..\.)(?='s\b))"
)
# The second form is India's, as in 1,00,000.
_THOUSANDS_COMMA = re.compile(r",(?<=\d,)(?=\d{3}(?!\d)|(?:\d\d,){1,5}\d{3}(?!\d))")
_THOUSANDS_STOP = re.compile(r"\.(?<=\d\.)(?<!\b0\.)(?=\d{3}(?!\d))")
_HYPHENED_NUMBER = re.compile(rf"-(?<={_LETTER}-)(\d+)\b(?![.,]\d)")
_LAST_WORD = re.compile(rf"\b{_LETTER}+$")
_LONGEST_WORD = 20
# Lucene takes off a possessive, and "we'll" must not become "well".
_INNER_APOSTROPHE = re.compile(r"'(?<=[a-z]')(?=[a-z])(?!(?:s|ll|re|ve|d|m)\b)")


def respelled(text: str, *, english: bool) -> str:
    """Folded, with no stops in initials and nothing between a number's thousands.

    "covid-19" is followed by "covid19". Splitting that instead would let MH370 find MH17.
    """
    if not text.isascii():
        text = _BEYOND_ASCII.sub(lambda run: _plain_run(run[0]), unicodedata.normalize("NFC", text))
    text = _STOP_IN_INITIALS.sub("", text.lower().replace("`", "'"))
    text = _HYPHENED_NUMBER.sub(_also_joined, _THOUSANDS_COMMA.sub("", text))
    return _INNER_APOSTROPHE.sub("", text) if english else _THOUSANDS_STOP.sub("", text)


def _also_joined(number: re.Match[str]) -> str:
    hyphen = number.start()
    word = _LAST_WORD.search(number.string, max(hyphen - _LONGEST_WORD, 0), hyphen)
    return f"{number[0]} {word[0]}{number[1]}" if word else number[0]


@lru_cache(maxsize=4096)
def _plain_run(run: str) -> str:
    # An accent that opens a run sits on an ASCII letter.
    characters = run.lstrip(_COMBINING).translate(_MARKS)
    return folded("".join(map(_ordinary_form, characters)))


def _ordinary_form(character: str) -> str:
    """A ligature's letters, or a wide or subscript digit's. ™ and ½ must not join a word."""
    is_in_a_word = character.isalpha() or character.isdecimal() or "₀" <= character <= "₉"
    return unicodedata.normalize("NFKC", character) if is_in_a_word else character
