"""Tie each sentence of a caption to the source's words, and find what the source lacks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from eventa_search.captioning.caption import Sentence, Span
from eventa_search.captioning.claims import claims, figures, keys, words
from eventa_search.captioning.evidence import Evidence
from eventa_search.captioning.extractive.dating import spoken_date, with_absolute_dates
from eventa_search.captioning.extractive.photo_words import caption_day
from eventa_search.captioning.extractive.statements import as_sentence
from eventa_search.captioning.language import LANGUAGES
from eventa_search.captioning.meaning import MeaningCheck
from eventa_search.captioning.spans import Original
from eventa_search.text.entities import NameFinder
from eventa_search.values import Article, Photo

# With no name or number in common, a source sentence must hold this share of the words.
_LEAST_SHARED = 0.5
_MOST_SPANS = 4
_DATE_LABELS = {"date": "This story was published in", "photo_date": "The photo was taken in"}
_RELATIVE_WORDS = ("day", "night", "week", "month", "year")


@dataclass(frozen=True)
class _Line:
    text: str
    original: Original
    is_whole_field: bool = False
    # The day that its "yesterday" counts from.
    today: str | None = None

    @cached_property
    def dated(self) -> str:
        is_caption = self.original.field == "photo_caption"
        text = self.text
        return with_absolute_dates(text, self.today, is_past=is_caption) if self.today else text

    @cached_property
    def keys(self) -> frozenset[str]:
        # A caption of the page may be retold in the past tense, which settles its day.
        retold = with_absolute_dates(self.text, self.today, is_past=True) if self.today else ""
        wordings = (keys(text) for text in {self.dated, retold} - {self.text, ""})
        return keys(self.text).union(*wordings, *(claim.keys for claim in figures(self.text)))

    def as_premise(self, as_written: bool) -> str:
        if self.original.field in _DATE_LABELS:
            return f"{_DATE_LABELS[self.original.field]} {self.text.partition(', ')[2]}."
        return as_sentence(self.text if as_written else self.dated)

    def span(self) -> Span | None:
        return self.original.whole() if self.is_whole_field else self.original.span(self.text)


class Grounds:
    """Only what the publisher wrote is a ground. A model's summary or description is not."""

    def __init__(self, evidence: Evidence, article: Article | None, photo: Photo | None) -> None:
        self._lines = list(_lines(evidence, article, photo))
        self._keys = frozenset[str]().union(*(line.keys for line in self._lines))
        is_english = evidence.language == "english"
        # Elsewhere a capital need not mark a name, so only figures are checked.
        self._finder = NameFinder(line.text for line in self._lines) if is_english else None

    def sentence(self, text: str) -> Sentence:
        stated = claims(text, self._finder) if self._finder else figures(text)
        unsupported = tuple(claim.text for claim in stated if not claim.keys <= self._keys)
        wanted = frozenset[str]().union(*(claim.keys for claim in stated))
        spans = (line.span() for line in self._support(text, wanted & self._keys))
        return Sentence(text, tuple(filter(None, spans)), unsupported)

    def by_meaning(self, sentence: Sentence, check: MeaningCheck) -> Sentence:
        """Flag a sentence whose names and numbers are all the source's, if it misuses them."""
        text, finder = sentence.text, self._finder
        names = tuple(name.text for name in finder.names(text)) if finder else ()
        # Words that stand in the source as they are need no model.
        is_copied = any(text.rstrip(".") in (s.text.rstrip("."), s.dated[:-1]) for s in self._lines)
        if sentence.unsupported or is_copied or not (finder and names):
            return sentence
        if not check.is_distorted(text, self._premises(text), finder):
            return sentence
        return replace(sentence, unsupported=names, distorted=True)

    def _premises(self, text: str) -> list[str]:
        """The source's words that a sentence could rest on, the briefest first."""
        wanted = set(keys(text))
        numbers: list[int] = []
        for _ in range(_MOST_SPANS):
            number = max(range(len(self._lines)), key=lambda n: len(self._lines[n].keys & wanted))
            if numbers and not self._lines[number].keys & wanted:
                break
            numbers.append(number)
            wanted -= self._lines[number].keys
        # The sentence before says who "she" is.
        widest = {*numbers, max(numbers[0] - 1, 0)}
        groups = ([numbers[0]], sorted(widest))
        as_written = any(word in text for word in _RELATIVE_WORDS)
        return list(
            dict.fromkeys(
                " ".join(self._lines[n].as_premise(as_written) for n in group) for group in groups
            )
        )

    def _support(self, text: str, wanted: frozenset[str]) -> Iterator[_Line]:
        """The line most like the sentence, then those that hold its other names and numbers."""
        own, own_words = keys(text), words(text)
        lines = sorted(self._lines, key=lambda line: (line.text != text, -len(line.keys & own)))
        for line in lines[:1]:
            is_close = len(line.keys & own_words) >= max(1, _LEAST_SHARED * len(own_words))
            if is_close or line.keys & wanted or line.text == text:
                wanted -= line.keys
                yield line
        for _ in range(_MOST_SPANS - 1):
            if wanted:
                line = max(self._lines, key=lambda line: len(line.keys & wanted))
                wanted -= line.keys
                yield line


def _date_line(iso: str, original: Original) -> _Line:
    """In words too, since in running text 2021-03 would be two numbers, and no month."""
    return _Line(f"{iso}, {spoken_date(iso)}", original, is_whole_field=True)


def _lines(evidence: Evidence, article: Article | None, photo: Photo | None) -> Iterator[_Line]:
    split = LANGUAGES[evidence.language].split
    today = evidence.date if evidence.language == "english" else None
    if photo and evidence.photo_caption:
        caption = Original("photo_caption", photo.caption or "")
        taken = caption_day(evidence) if evidence.language == "english" else None
        yield from (_Line(text, caption, today=taken) for text in split(evidence.photo_caption))
    if evidence.photo_place:
        yield _Line(evidence.photo_place, Original("photo_place", evidence.photo_place))
    if evidence.alt_text:
        yield _Line(evidence.alt_text, Original("alt_text", evidence.alt_text))
    if article and evidence.date:
        yield _date_line(evidence.date, Original("date", str(article.date)))
    if photo and evidence.photo_date:
        yield _date_line(evidence.photo_date, Original("photo_date", str(photo.date)))
    if article:
        yield _Line(evidence.title, Original("title", article.title))
        content = Original("content", article.content)
        text = "\n".join([evidence.text, evidence.place or "", *evidence.gallery])
        yield from (_Line(sentence, content, today=today) for sentence in split(text))
