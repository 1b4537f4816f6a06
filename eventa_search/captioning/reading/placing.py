"""Where in its article a photo belongs: by its caption, its place on the page and what it shows."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.captioning.extractive.statements import Kind
from eventa_search.captioning.extractive.story import Story
from eventa_search.captioning.reading.items import Item
from eventa_search.captioning.reading.stems import stems
from eventa_search.captioning.seeing.sight import Sight
from eventa_search.text.passages import passage_spans
from eventa_search.text.sentences import sentence_spans, split_sentences

_PASSAGE_WORDS = 60
# A clip model reads about this many words at once, and each reading costs the same.
WINDOW_WORDS, MOST_READINGS, _MOST_GALLERY_READINGS = 40, 24, 8
# The weights, beside 1 for a standard deviation of the clip model's cosines.
BY_CAPTION, BY_POSITION, POSITION_SPREAD = 4.0, 2.0, 0.2
_SHORTEST_ITEM = 8


@dataclass(frozen=True)
class Clues:
    """What is known of one photo. `position` is from 0, the article's top, to 1."""

    caption: str = ""
    position: float | None = None
    sight: Sight | None = None


def fitting_passages(text: str, gallery: Sequence[str], clues: Clues) -> tuple[str, ...]:
    """The passage that fits what is seen, or the photo's place, and that nearest its caption."""
    spans = passage_spans(text, _PASSAGE_WORDS)
    passages = [text[start:end] for start, end in spans]
    found = []
    if clues.sight:
        found += _seen_passage(text, gallery, clues)
    elif passages and clues.position is not None:
        found += [next(text[a:b] for a, b in spans if b >= clues.position * spans[-1][1])]
    likeness = _likeness(passages, clues.caption)
    if likeness.any():
        found += [passages[int(likeness.argmax())]]
    return tuple(dict.fromkeys(found))


def fitting_item(items: Sequence[Item], length: int, clues: Clues) -> str:
    """The first item if nothing is known of the photo, and none if what is known fits none."""
    stories = [item for item in items if _tells_something(item)]
    texts = [f"{item.heading} {item.text}".strip() for item in stories]
    has_clue = clues.sight or clues.position is not None or _likeness(texts, clues.caption).any()
    if not stories or (clues.caption and not has_clue):
        return ""
    spans = np.array([(item.start, item.start + len(item.text)) for item in stories]) / length
    return stories[int(_fits(texts, spans, clues, Story("\n".join(texts))).argmax())].text


def _tells_something(item: Item) -> bool:
    """A greeting or a list of what is to come does not."""
    kinds = Story(item.text, lenient=True).kinds
    is_told = Kind.STATEMENT in kinds or Kind.PHOTO_CAPTION in kinds
    is_greeting = re.match(r"(?:Here(?:['’]s| is| are)|Welcome|Today is|Hello)\b", item.text)
    return is_told and not is_greeting and len(item.text.split()) >= _SHORTEST_ITEM


def _seen_passage(text: str, gallery: Sequence[str], clues: Clues) -> list[str]:
    story = Story(text)
    spans = _windows(text, story)
    slides = [split_sentences(caption)[0] for caption in gallery]
    if clues.sight and len(slides) > _MOST_GALLERY_READINGS:
        order = np.argsort(-_likeness(slides, clues.sight.subjects), kind="stable")
        slides = [slides[number] for number in order[:_MOST_GALLERY_READINGS]]
    texts = [text[start:end] for start, end in spans] + slides
    places = np.array([*spans, *[(np.nan, np.nan)] * len(slides)]) / max(len(text), 1)
    return [texts[int(_fits(texts, places, clues, story).argmax())]] if texts else []


def _windows(text: str, story: Story) -> list[tuple[int, int]]:
    """Runs of statements. What may be a photo's caption stands alone."""
    windows: list[tuple[int, int]] = []
    is_open = False
    for (start, end), kind in zip(sentence_spans(text), story.kinds, strict=True):
        is_statement = kind is Kind.STATEMENT
        if is_statement and is_open and len(text[windows[-1][0] : end].split()) <= WINDOW_WORDS:
            windows[-1] = (windows[-1][0], end)
        elif is_statement or (kind in (Kind.PHOTO_CAPTION, Kind.UNSURE) and end - start > 40):
            windows.append((start, end))
        is_open = is_statement
    return windows


def _fits(texts: Sequence[str], spans: Floats, clues: Clues, story: Story) -> Floats:
    """`spans` holds where each text starts and ends, from 0 to 1, or NaN."""
    likeness = _likeness(texts, clues.caption)
    # One word in common may be chance, so it takes two rare ones to earn the whole weight.
    scores = BY_CAPTION * likeness / max(likeness.max(), 2 * math.log(1 + len(texts)))
    if clues.position is not None:
        gaps = np.maximum(spans[:, 0] - clues.position, clues.position - spans[:, 1]).clip(0)
        scores += BY_POSITION * np.nan_to_num(np.exp(-gaps / POSITION_SPREAD), nan=0.5)
    if clues.sight is None:
        return scores
    hints = _likeness(texts, clues.sight.subjects)
    promise = np.nan_to_num(1 - spans[:, 0], nan=1) / 10 + scores + hints / (hints.max() or 1)
    read = np.argsort(-promise, kind="stable")[:MOST_READINGS]
    cosines = clues.sight.cosines([story.people.unnamed(texts[number]) for number in read])
    seen = np.full(len(texts), -np.inf)
    seen[read] = (cosines - cosines.mean()) / (cosines.std() or 1)
    return scores + seen


def _likeness(texts: Sequence[str], about: str) -> Floats:
    """For each text, the words that it shares with `about`, of which rare ones count for more."""
    wanted = stems(about)
    shared = [wanted & stems(text) if wanted else wanted for text in texts]
    spread = Counter(word for words in shared for word in words)
    weights = {word: math.log(1 + len(texts) / count) for word, count in spread.items()}
    return np.array([math.fsum(weights[word] for word in words) for words in shared])
