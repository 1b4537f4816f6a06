"""The runs of an article's sentences that are closest in meaning to what is known of its photo."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from eventa_search.arrays import Floats
from eventa_search.captioning.evidence import Evidence
from eventa_search.captioning.language import LANGUAGES

# Gives each text a unit vector.
Embed = Callable[[Sequence[str]], Floats]


def with_best_windows(evidence: Evidence, embed: Embed, *, count: int, size: int) -> Evidence:
    """Replace `passages` by the best `count` windows of `size` sentences, in the article's order.

    A window starts at every sentence, and one that overlaps a better one is passed over.
    """
    language = LANGUAGES[evidence.language]
    sentences = language.split(evidence.story)
    about = about_the_photo(evidence) or evidence.title
    if not sentences or not about:
        return evidence
    starts = range(max(1, len(sentences) - size + 1))
    windows = [language.join(sentences[start : start + size]) for start in starts]
    vectors = embed([about, *windows])
    cosines = vectors[1:] @ vectors[0]
    chosen: list[int] = []
    for start in sorted(starts, key=lambda start: -round(float(cosines[start]), 5)):
        if len(chosen) < count and all(abs(start - other) >= size for other in chosen):
            chosen.append(start)
    return replace(evidence, passages=tuple(windows[start] for start in sorted(chosen)))


def about_the_photo(evidence: Evidence) -> str:
    return " ".join(filter(None, [evidence.description, evidence.photo_caption]))
