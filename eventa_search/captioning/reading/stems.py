"""Words cut short, so that "runner" and "runners", or "erupts" and "eruption", count as one."""

from eventa_search.text.entities import MONTHS, WEEKDAYS
from eventa_search.text.ngrams import FUNCTION_WORDS, lower_tokens

_LETTERS = 5
# Any two items of the news may share these.
_EMPTY = FUNCTION_WORDS.union(
    map(str.lower, MONTHS + WEEKDAYS),
    "two three first new people year years week day time image shows".split(),
)


def stems(text: str) -> frozenset[str]:
    words = (word for word in lower_tokens(text) if word not in _EMPTY and len(word) > 1)
    return frozenset(word.removesuffix("s")[:_LETTERS] for word in words)
