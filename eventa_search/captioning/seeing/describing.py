"""Whether a caption needs to be told what is visible, and in what words."""

from eventa_search.captioning.evidence import Evidence
from eventa_search.captioning.frames import seen_sentence
from eventa_search.captioning.seeing.sight import Sight
from eventa_search.text.sentences import split_sentences


def description(sight: Sight, evidence: Evidence, style: str) -> str | None:
    """The publisher's caption is better than a guess, unless it would be poor alt text."""
    if evidence.photo_caption and style != "alt":
        return None
    phrase = sight.description(f"{evidence.title} {evidence.story}" if evidence.verified else "")
    if phrase and evidence.photo_caption:
        seen, said = sight.cosines([phrase, split_sentences(evidence.photo_caption)[0]])
        if said >= seen:
            return None
    return seen_sentence(phrase) if phrase else None
