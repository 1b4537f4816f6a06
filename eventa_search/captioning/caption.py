"""A finished caption, and where each of its sentences comes from."""

from dataclasses import dataclass

from eventa_search.captioning.evidence import Evidence
from eventa_search.hits import SourceHit


@dataclass(frozen=True)
class Span:
    """Words of the source: `text` is characters `start` to `end` of `field`, as it was given.

    `field` is the article's `content`, `title` or `date`, or else the photo's `photo_caption`,
    `photo_date`, `photo_place` or `alt_text`.
    """

    field: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Sentence:
    """`unsupported` holds the sentence's names, numbers and dates that the source lacks.

    If it is `distorted`, they are names that the source has, but does not say this of. One that was
    `added` is not the captioner's: it is a notice, a date, a credit, or fills out a short story.
    """

    text: str
    spans: tuple[Span, ...] = ()
    unsupported: tuple[str, ...] = ()
    distorted: bool = False
    added: bool = False


@dataclass(frozen=True)
class Caption:
    """`source` is the hit that the photo was traced to, if it was traced."""

    text: str
    source: SourceHit | None
    evidence: Evidence
    sentences: tuple[Sentence, ...] = ()
    warnings: tuple[str, ...] = ()
