"""What the archive says of one picture: the dates, captions and stories of its uses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from eventa_search.captioning.spans import Original
from eventa_search.hits import PhotoHit
from eventa_search.search.checking.verdicts import Aspect, Finding, Verdict
from eventa_search.text.cleaning import clean_article
from eventa_search.text.entities import NameFinder
from eventa_search.text.folding import folded
from eventa_search.text.ngrams import FUNCTION_WORDS, word_set
from eventa_search.text.sentences import split_sentences

# An article this short is about its photo, where a longer one is about much else.
_MOST_WORDS_OF_A_DESCRIPTION = 80
_LONGEST_STATEMENT = 1500
_FRAMING = word_set("image photo photograph picture shows showing shown depicts captures taken")
_STEM = 5
_NEGATION = re.compile(r"(?:\b(?:not(?! only| just| far)|never|nor)|n['’]t)(?: \w+){,4} $", re.I)


@dataclass(frozen=True)
class Use:
    """A verified photo, and its article's `content` as it was given."""

    hit: PhotoHit
    content: str = ""


@dataclass(frozen=True, eq=False)
class Statement:
    """A sentence or a field, cleaned. One that `describes` the photo speaks for it."""

    text: str
    field: str
    use: Use
    describes: bool = False

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_of(self.text))

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems_of(self.text)

    def finding(self, aspect: Aspect, verdict: Verdict, claim: str, reason: str) -> Finding:
        hit = self.use.hit
        given = {"content": self.use.content, "title": hit.title}.get(self.field, self.text)
        span = Original(self.field, given).span(self.text)
        quote, start, end = (span.text, span.start, span.end) if span else (self.text, None, None)
        return Finding(
            aspect, verdict, claim, reason, quote, hit.article_id, self.field, start, end
        )


class Testimony:
    """`uses` has the earliest first."""

    def __init__(self, uses: Sequence[Use]) -> None:
        self.uses = uses
        self.statements = [statement for use in uses for statement in _statements(use)]
        self.descriptions = [statement for statement in self.statements if statement.describes]
        self.names = NameFinder(s.text for s in self.statements if s.field != "title")

    def closest(self, text: str) -> list[Statement]:
        """All, by how many of the text's words they hold. A description wins a tie."""
        stems = stems_of(text)
        return sorted(self.statements, key=lambda s: (-len(s.stems & stems), not s.describes))


def words_of(text: str) -> list[str]:
    """Folded, and with "U.S." as one word."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=\b\w)\.", "", folded(text)))


def stems_of(text: str) -> frozenset[str]:
    kept = (word for word in words_of(text) if word not in FUNCTION_WORDS and word not in _FRAMING)
    return frozenset(word.removesuffix("s")[:_STEM] for word in kept if len(word) > 1)


def is_negated(text: str, start: int) -> bool:
    """As the place is in "not taken in Paris", but not in "not in Lyon but in Paris"."""
    found = _NEGATION.search(text, max(0, start - 60), start)
    return found is not None and " but " not in found[0]


def _statements(use: Use) -> Iterator[Statement]:
    hit = use.hit
    if hit.caption:
        yield Statement(hit.caption[:_LONGEST_STATEMENT], "photo_caption", use, describes=True)
    # The article's other captions are left out, since they are of other photos.
    body = clean_article(hit.title, use.content).body
    is_brief = not hit.caption and len(body.split()) <= _MOST_WORDS_OF_A_DESCRIPTION
    if hit.title:
        yield Statement(hit.title[:_LONGEST_STATEMENT], "title", use, is_brief)
    for text in body.splitlines() if is_brief else split_sentences(body):
        yield Statement(text[:_LONGEST_STATEMENT], "content", use, is_brief)
