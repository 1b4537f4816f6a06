"""Where in its article a photo belongs: by its caption, its place on the page and what it shows."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.captioning.extractive.retelling import retold
from eventa_search.captioning.extractive.statements import Kind
from eventa_search.captioning.extractive.story import Story
from eventa_search.captioning.reading.items import Item
from eventa_search.captioning.reading.stems import stems
from eventa_search.captioning.seeing.sight import Sight
from eventa_search.text.ngrams import count_words
from eventa_search.text.passages import passage_spans
from eventa_search.text.sentences import sentence_spans, split_sentences

_PASSAGE_WORDS = 60
# A clip model reads about this many words at once, and each reading costs the same.
_WINDOW_WORDS, _MOST_READINGS, _MOST_GALLERY_READINGS = 50, 24, 8
# The weights, beside 1 for a standard deviation of the clip model's cosines.
_BY_CAPTION, _BY_POSITION, _POSITION_SPREAD = 4.0, 1.5, 0.2
# In words. Nine news reports in ten are shorter than a long article.
_SHORTEST, _LONG_ARTICLE, _SECTION_WORDS = 8, 1500, 160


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


def section_around(text: str, passages: Sequence[str]) -> str | None:
    """The paragraphs from the photo's passage on, in an article too long for its lead to serve."""
    start = text.find(passages[-1]) if passages else -1
    if count_words(text) < _LONG_ARTICLE or count_words(text[: max(start, 0)]) < _SECTION_WORDS:
        return None
    first, end = text.rfind("\n", 0, start) + 1, start + len(passages[-1])
    for paragraph in re.compile(r"$", re.MULTILINE).finditer(text, end):
        end = paragraph.end()
        if count_words(text[first:end]) >= _SECTION_WORDS:
            break
    return text[first:end]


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
    return is_told and not is_greeting and len(item.text.split()) >= _SHORTEST


def _seen_passage(text: str, gallery: Sequence[str], clues: Clues) -> list[str]:
    story = Story(text)
    spans = _windows(text, story)
    slides = [first for caption in gallery if retold(first := split_sentences(caption)[0])]
    if clues.sight and len(slides) > _MOST_GALLERY_READINGS:
        order = np.argsort(-_likeness(slides, clues.sight.subjects), kind="stable")
        slides = [slides[number] for number in order[:_MOST_GALLERY_READINGS]]
    texts = [text[start:end] for start, end in spans] + slides
    places = np.array([*spans, *[(np.nan, np.nan)] * len(slides)]) / max(len(text), 1)
    return [texts[int(_fits(texts, places, clues, story).argmax())]] if texts else []


def _windows(text: str, story: Story) -> list[tuple[int, int]]:
    """Runs of the reporter's own sentences. A caption of the page stands alone."""
    windows: list[tuple[int, int]] = []
    is_open = False
    for (start, end), kind in zip(sentence_spans(text), story.kinds, strict=True):
        is_caption = kind in (Kind.PHOTO_CAPTION, Kind.UNSURE) and bool(retold(text[start:end]))
        is_prose = kind in (Kind.STATEMENT, Kind.UNSURE) and not is_caption
        if is_prose and is_open and count_words(text[windows[-1][0] : end]) <= _WINDOW_WORDS:
            windows[-1] = (windows[-1][0], end)
        elif is_caption or (is_prose and count_words(text[start:end]) >= _SHORTEST):
            windows.append((start, end))
        else:
            is_prose = False
        is_open = is_prose
    return windows


def _fits(texts: Sequence[str], spans: Floats, clues: Clues, story: Story) -> Floats:
    """`spans` holds where each text starts and ends, from 0 to 1, or NaN."""
    likeness = _likeness(texts, clues.caption)
    # One word in common may be chance, so it takes two rare ones to earn the whole weight.
    scores = _BY_CAPTION * likeness / max(likeness.max(), 2 * math.log(1 + len(texts)))
    if clues.position is not None:
        gaps = np.maximum(spans[:, 0] - clues.position, clues.position - spans[:, 1]).clip(0)
        scores += _BY_POSITION * np.nan_to_num(np.exp(-gaps / _POSITION_SPREAD), nan=0.5)
    if clues.sight is None:
        return scores
    hints = _likeness(texts, clues.sight.subjects)
    promise = np.nan_to_num(1 - spans[:, 0], nan=1) / 10 + scores + hints / (hints.max() or 1)
    read = np.argsort(-promise, kind="stable")[:_MOST_READINGS]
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
