"""From a captioner's text to a caption: checked against the source, and brought to its length."""

from dataclasses import dataclass, replace

from eventa_search.captioning import wire
from eventa_search.captioning.caption import Sentence
from eventa_search.captioning.evidence import Evidence
from eventa_search.captioning.extractive.captioner import ExtractiveCaptioner, continued
from eventa_search.captioning.extractive.dating import with_absolute_dates
from eventa_search.captioning.frames import is_file_photo
from eventa_search.captioning.grounding import Grounds
from eventa_search.captioning.language import LANGUAGES
from eventa_search.captioning.length import sentences_that_fit
from eventa_search.captioning.meaning import MeaningCheck
from eventa_search.captioning.normalising import Normaliser
from eventa_search.captioning.protocol import Captioner, CaptionRequest
from eventa_search.errors import ModelError, ModelLoadError
from eventa_search.models.plugins import guarded
from eventa_search.recipes.caption import CaptionSettings
from eventa_search.text.cleaning import one_line
from eventa_search.text.ngrams import count_words

# A story of this share of its length is not worth filling.
_FULL = 0.93


@dataclass(frozen=True)
class EditedCaption:
    sentences: tuple[Sentence, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Editor:
    """With `fills`, a story that stops short goes on with the article's own sentences."""

    settings: CaptionSettings
    normaliser: Normaliser | None = None
    meaning: MeaningCheck | None = None
    fills: bool = False

    def edit(
        self, captioner: Captioner, request: CaptionRequest, grounds: Grounds
    ) -> EditedCaption:
        """Whoever the captioner is, a caption from an unverified source begins by saying so."""
        evidence, is_cutline = request.evidence, request.style == "cutline"
        notice = self._notice(request)
        credit = wire.credit_note("", evidence) if is_cutline else ""
        words = max(1, request.words - count_words(f"{notice} {credit}"))
        kept, warnings = self._checked(captioner, replace(request, words=words), grounds)
        if is_cutline:
            kept = _in_wire_style(kept, evidence, grounds, words)
        sentences = [Sentence(notice, added=True), *kept] if notice else kept
        warnings += [
            f"Check sentence {number}: {_fault(sentence)}"
            for number, sentence in enumerate(sentences, 1)
            if sentence.unsupported
        ]
        return EditedCaption(tuple(sentences), tuple(warnings))

    def _notice(self, request: CaptionRequest) -> str:
        """Alt text that only says what is visible needs no source."""
        evidence = request.evidence
        is_seen = request.style == "alt" and evidence.description and evidence.article_id is None
        if evidence.verified or is_seen:
            return ""
        return one_line(self.settings.unverified_notice or LANGUAGES[evidence.language].unverified)

    def _checked(
        self, captioner: Captioner, request: CaptionRequest, grounds: Grounds
    ) -> tuple[list[Sentence], list[str]]:
        evidence, is_extractive = request.evidence, isinstance(captioner, ExtractiveCaptioner)
        split = LANGUAGES[evidence.language].split
        texts = split(_text(captioner, request))
        if request.style == "cutline" and evidence.language == "english":
            # What the extractive captioner has left cannot be resolved, nor can an old photo's day.
            today = None if is_extractive or is_file_photo(evidence) else evidence.date
            texts = [with_absolute_dates(text, today) for text in texts]
        warnings = []
        try:
            kept, dropped = self._grounded(texts, request, grounds, by_meaning=not is_extractive)
        except ModelLoadError as error:
            warnings.append(f"Only names, numbers and dates were checked, and not meaning: {error}")
            kept, dropped = self._grounded(texts, request, grounds, by_meaning=False)
        warnings += [f"Dropped a sentence: {_fault(sentence)}" for sentence in dropped]
        if not texts and evidence.verified:
            warnings.append("The archive has no words for this photo.")
        elif request.style == "alt" and is_extractive and _is_blind(evidence):
            warnings.append("Nothing is known of what this photo shows, so this is poor alt text.")
        if texts and not kept:
            bare = replace(request, evidence=replace(evidence, description=None))
            kept = _added(split(ExtractiveCaptioner().caption(bare)), grounds)
            warnings.append("No sentence was left, so the extractive captioner wrote this caption.")
        return self._at_length(kept, request, grounds), warnings

    def _grounded(
        self, texts: list[str], request: CaptionRequest, grounds: Grounds, *, by_meaning: bool
    ) -> tuple[list[Sentence], list[Sentence]]:
        """Those kept and those dropped. What lies beyond the length is not worth a model's time."""
        kept: list[Sentence] = []
        dropped: list[Sentence] = []
        for text in texts:
            sentence, so_far = grounds.sentence(text), [*(s.text for s in kept), text]
            fits = sentences_that_fit(so_far, request.words, request.style) == len(so_far)
            if self.meaning and by_meaning and (fits or self.normaliser):
                sentence = grounds.by_meaning(sentence, self.meaning)
            is_dropped = sentence.unsupported and self.settings.unsupported == "drop"
            (dropped if is_dropped else kept).append(sentence)
        return kept, dropped

    def _at_length(
        self, kept: list[Sentence], request: CaptionRequest, grounds: Grounds
    ) -> list[Sentence]:
        evidence, words = request.evidence, request.words
        texts, own = [s.text for s in kept], {s.text: s for s in kept}
        if self.normaliser and texts and request.style == "story":
            texts = self.normaliser.normalised(texts, evidence, words)
            return [own.get(text) or _added([text], grounds)[0] for text in texts]
        count = sentences_that_fit(texts, words, request.style)
        language = LANGUAGES[evidence.language]
        said = language.join(texts[:count])
        is_short = 0 < count_words(said) < _FULL * words and request.style == "story"
        if not (self.fills and is_short and evidence.story):
            return kept[:count]
        more = language.split(continued(texts[:count], evidence, words).removeprefix(said))
        return [*kept[:count], *_added(more, grounds)]


def _is_blind(evidence: Evidence) -> bool:
    return not (evidence.alt_text or evidence.description or evidence.photo_caption)


def _added(texts: list[str], grounds: Grounds) -> list[Sentence]:
    return [replace(grounds.sentence(text), added=True) for text in texts]


def _in_wire_style(
    sentences: list[Sentence], evidence: Evidence, grounds: Grounds, words: int
) -> list[Sentence]:
    """The note of the date takes the second sentence's place, if there is no room for both."""
    text = " ".join(sentence.text for sentence in sentences)
    note = wire.date_note(text, evidence) if text else ""
    if len(sentences) > 1 and count_words(f"{text} {note}") > words:
        return _in_wire_style(sentences[:-1], evidence, grounds, words)
    dated = [replace(s, unsupported=()) for s in _added([note] if note else [], grounds)]
    credit = wire.credit_note(text, evidence)
    return [*sentences, *dated, *([Sentence(credit, added=True)] if credit else [])]


def _text(captioner: Captioner, request: CaptionRequest) -> str:
    name = type(captioner).__name__
    with guarded(f"captioner {name}"):
        text = captioner.caption(request)
    may_be_empty = isinstance(captioner, ExtractiveCaptioner)
    if not isinstance(text, str) or not (one_line(text) or may_be_empty):
        raise ModelError(
            f"captioner {name} returned {text!r:.40}. It must return a caption's text."
        )
    return one_line(text)


def _fault(sentence: Sentence) -> str:
    quoted = ", ".join(f"“{text}”" for text in sentence.unsupported)
    if sentence.distorted:
        return f"the source does not seem to say this of {quoted}."
    return f"the source does not have {quoted}."
