"""The extractive caption for any language: the publisher's own sentences, with no word added."""

import re

from eventa_search.captioning.evidence import Evidence
from eventa_search.captioning.length import sentences_that_fit
from eventa_search.captioning.protocol import CaptionRequest
from eventa_search.text.neutral_sentences import (
    as_sentence,
    is_finished,
    join_sentences,
    split_sentences,
)

_ADDRESS = re.compile(r"https?:|www\.|©")


def verbatim_caption(request: CaptionRequest) -> str:
    """What is said of the photo, then the article from its start. Empty if there is neither.

    With no rules for what a sentence points back to, none is skipped to reach a shorter one.
    """
    evidence = request.evidence
    seen = [
        sentence
        for text in (evidence.photo_caption, evidence.description)
        for sentence in split_sentences(as_sentence(text or ""))
    ]
    headline = [as_sentence(evidence.title)] if evidence.title else []
    story = whole_sentences(evidence.text) or headline or split_sentences(evidence.text)
    told = (headline or story) if request.style == "alt" else story
    sentences = list(dict.fromkeys([*seen, *told]))
    return join_sentences(sentences[: sentences_that_fit(sentences, request.words, request.style)])


def verbatim_story(said: list[str], evidence: Evidence, words: int) -> str:
    sentences = list(dict.fromkeys([*said, *whole_sentences(evidence.text)]))
    return join_sentences(sentences[: sentences_that_fit(sentences, words, "story")])


def whole_sentences(text: str) -> list[str]:
    """Headings and bylines have no full stop, and credits and links are no part of the story."""
    return [s for s in split_sentences(text) if is_finished(s) and not _ADDRESS.search(s)]
