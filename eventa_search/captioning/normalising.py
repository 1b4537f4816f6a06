"""Gaussian length normalisation: trim a caption, or enrich it from its article, to a length.

CIDEr-D multiplies a caption's score by a Gaussian in its distance from the reference's length.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eventa_search.captioning.evidence import Evidence
from eventa_search.captioning.extractive.story import Story
from eventa_search.captioning.extractive.verbatim import whole_sentences
from eventa_search.captioning.reading.windows import Embed, about_the_photo
from eventa_search.text.ngrams import count_words

_STATEMENTS_READ = 25
# An article's sentence with this cosine to one of the caption's only says it again.
_REPEAT = 0.8


@dataclass(frozen=True)
class Normaliser:
    """`deviation` is the Gaussian's, in words."""

    embed: Embed
    deviation: float

    def normalised(self, own: Sequence[str], evidence: Evidence, words: int) -> list[str]:
        """The caption's first sentence, some of its `own` others, and some of the article's.

        A sentence's worth is its cosine to the gist of the photo and its story, and 1 more if it is
        the caption's own, so that the article's sentences only fill what room those leave.
        """
        spare = _free_standing(evidence)
        gist = " ".join(filter(None, [about_the_photo(evidence), evidence.title, evidence.summary]))
        sentences = [*own, *spare]
        vectors = self.embed([*sentences, gist or own[0]])
        cosines = vectors @ vectors.T
        usable = list(range(len(own)))
        for number in range(len(own), len(sentences)):
            is_said = any(sentences[number] in sentence for sentence in own)
            if not is_said and cosines[number, usable].max() < _REPEAT:
                usable.append(number)
        worths = [max(float(cosines[number, -1]), 0) + (number < len(own)) for number in usable]
        lengths = [count_words(sentences[number]) for number in usable]
        chosen = best_selection(lengths, worths, words, self.deviation)
        return [sentences[usable[place]] for place in chosen]


def best_selection(
    lengths: Sequence[int], worths: Sequence[float], target: int, deviation: float
) -> tuple[int, ...]:
    """The sentences, the first always among them, with the highest score. It is exact.

    The score is the mean worth of their words, times exp(-(words - target)² / (2 · deviation²)).
    """
    best: dict[int, tuple[float, tuple[int, ...]]] = {lengths[0]: (lengths[0] * worths[0], (0,))}
    for number in range(1, len(lengths)):
        for words, (worth, chosen) in list(best.items()):
            longer, richer = words + lengths[number], worth + lengths[number] * worths[number]
            if longer not in best or richer > best[longer][0]:
                best[longer] = (richer, (*chosen, number))

    def log_score(words: int) -> float:
        return float(np.log(best[words][0] / words)) - ((words - target) / deviation) ** 2 / 2

    return best[max(best, key=log_score)][1]


def _free_standing(evidence: Evidence) -> list[str]:
    """The article's sentences that can be read with nothing before them."""
    if evidence.language != "english":
        return whole_sentences(evidence.text)[:_STATEMENTS_READ]
    facts = Story(evidence.story).facts(_STATEMENTS_READ)
    wordings = {
        fact.number: fact.text
        for fact in facts
        if fact.is_whole
        and not fact.is_retold
        and not (fact.leans_on_previous or fact.assumed_nouns or fact.bare)
    }
    return list(wordings.values())
