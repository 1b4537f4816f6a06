"""Find a cleaned sentence in the text as it was given."""

import re
import unicodedata
from functools import cached_property

from eventa_search.captioning.caption import Span

_CLOSING = re.compile(r"""[\u0300-\u036f]*[.!?。！？]?["”’')]?""")


class Original:
    """One field of an article or photo, before cleaning."""

    def __init__(self, field: str, text: str) -> None:
        self.field, self._text = field, text

    def span(self, sentence: str) -> Span | None:
        start = self._text.find(sentence)
        return self._between(start, start + len(sentence)) if start >= 0 else self._like(sentence)

    def whole(self) -> Span:
        return self._between(0, len(self._text))

    def _like(self, sentence: str) -> Span | None:
        """Cleaning changes spaces, invisible marks and the spelling of accents, but no letter."""
        wanted = "".join(map(_letters, sentence))
        letters, places = self._skeleton
        start = letters.find(wanted)
        if not wanted or start < 0:
            return None
        end = places[start + len(wanted) - 1] + 1
        closing = _CLOSING.match(self._text, end)
        return self._between(places[start], closing.end() if closing else end)

    @cached_property
    def _skeleton(self) -> tuple[str, list[int]]:
        pieces = list(map(_letters, self._text))
        return "".join(pieces), [place for place, piece in enumerate(pieces) for _ in piece]

    def _between(self, start: int, end: int) -> Span:
        return Span(self.field, start, end, self._text[start:end])


def _letters(character: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", character)))
