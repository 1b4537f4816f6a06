"""From a captioner's text to a caption: checked against the source, and cut to length."""

from dataclasses import dataclass, replace

from eventa_search.captioning.caption import Sentence
from eventa_search.captioning.extractive.captioner import ExtractiveCaptioner
from eventa_search.captioning.grounding import Grounds
from eventa_search.captioning.language import LANGUAGES
from eventa_search.captioning.length import sentences_that_fit
from eventa_search.captioning.normalising import Normaliser
from eventa_search.captioning.protocol import Captioner, CaptionRequest
from eventa_search.errors import ModelError
from eventa_search.models.plugins import guarded
from eventa_search.recipes.caption import CaptionSettings
from eventa_search.text.cleaning import one_line
from eventa_search.text.ngrams import count_words


@dataclass(frozen=True)
class EditedCaption:
    sentences: tuple[Sentence, ...]
    warnings: tuple[str, ...] = ()


def write_caption(
    captioner: Captioner,
    request: CaptionRequest,
    grounds: Grounds,
    settings: CaptionSettings,
    normaliser: Normaliser | None = None,
) -> EditedCaption:
    """Whoever the captioner is, a caption from an unverified source begins by saying so."""
    drop = settings.unsupported == "drop"
    if request.evidence.verified:
        return _checked(captioner, request, grounds, drop, normaliser)
    notice = one_line(settings.unverified_notice or LANGUAGES[request.evidence.language].unverified)
    shorter = replace(request, words=max(1, request.words - count_words(notice)))
    edited = _checked(captioner, shorter, grounds, drop, normaliser)
    return replace(edited, sentences=(Sentence(notice), *edited.sentences))


def _checked(
    captioner: Captioner,
    request: CaptionRequest,
    grounds: Grounds,
    drop: bool,
    normaliser: Normaliser | None,
) -> EditedCaption:
    split = LANGUAGES[request.evidence.language].split
    sentences = [grounds.sentence(text) for text in split(_text(captioner, request))]
    dropped = [sentence for sentence in sentences if drop and sentence.unsupported]
    kept = [sentence for sentence in sentences if sentence not in dropped]
    warnings = [f"Dropped a sentence: {_lack(sentence)}" for sentence in dropped]
    if not sentences:
        warnings.append("The archive has no words for this photo.")
    elif not kept:
        bare = replace(request, evidence=replace(request.evidence, description=None))
        kept = [*map(grounds.sentence, split(ExtractiveCaptioner().caption(bare)))]
        warnings.append("No sentence was left, so the extractive captioner wrote this caption.")
    texts = [sentence.text for sentence in kept]
    if normaliser and texts and request.style == "story":
        kept = [
            *map(grounds.sentence, normaliser.normalised(texts, request.evidence, request.words))
        ]
    else:
        kept = kept[: sentences_that_fit(texts, request.words, request.style)]
    warnings += [
        f"Check sentence {number}: {_lack(sentence)}"
        for number, sentence in enumerate(kept, 1 if request.evidence.verified else 2)
        if sentence.unsupported
    ]
    return EditedCaption(tuple(kept), tuple(warnings))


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


def _lack(sentence: Sentence) -> str:
    return f"the source does not have {', '.join(f'“{text}”' for text in sentence.unsupported)}."
