"""How much each word and phrase of an article is worth to a caption.

Worth is the n-gram's expected share of CIDEr-D against a caption that we cannot see. A log-linear
model predicts it from how the article uses the n-gram; `tools/fit_salience.py` fits the weights.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from eventa_search.captioning.extractive.statements import Kind
from eventa_search.captioning.extractive.story import Fact, Story
from eventa_search.text.ngrams import (
    FUNCTION_WORDS,
    LONGEST_GRAM,
    Gram,
    lower_tokens,
    ngrams,
    word_set,
)

Floats = NDArray[np.float64]

# Each feature's weight for a single word, and for a phrase.
WEIGHTS = {
    "constant": (-2.27, -3.43),
    "words": (-2.27, -0.32),
    "log count": (-0.31, 0.57),
    "log first sentence": (-0.64, -0.83),
    "in the first sentence": (-0.47, -0.50),
    "in the title": (0.09, 0.23),
    "in a photo caption": (0.27, 0.88),
    "function word at an end": (-0.12, 0.33),
    "in a gallery": (-0.09, 0.22),
    "share of function words": (-0.12, -1.29),
    "share of names": (0.55, 0.39),
    "share of title words": (0.40, 0.09),
    "share of numbers": (0.69, 0.45),
    "share of -ed and -ly words": (-0.41, -1.71),
    "mean log word length": (0.48, 0.26),
    "mean log word count": (0.44, -0.58),
    "mean log count after 'the'": (-0.05, 0.51),
    "mean log share of the story": (0.56, 0.82),
    "share of -ing words": (-0.24, -0.91),
}
# A second, third and fourth mention are worth this share of the first, times a power of the count.
REPEATS = ((0.062, 1.02), (0.011, 1.43), (0.003, 1.53))
# The squared CIDEr-D weight of a word, a pair and a longer phrase, by `rarity_class`.
RARITY = ((0.0, 0.17, 0.99), (0.28, 0.73, 0.96), (0.62, 0.92, 0.99), (0.57, 0.87, 0.98))
MOST_MENTIONS = 1 + len(REPEATS)
_WORD_FEATURES = 10
_IN_EVERY_CAPTION = word_set("'s a and as for image in is of on the this to with")


class Salience:
    def __init__(self, story: Story, title: str, gallery: Sequence[str] = ()) -> None:
        self._gallery = _count(gallery)
        self._counts = _count(story.sentences)
        self._title = _count([title])
        self._captions = _count(story.of_kind(Kind.PHOTO_CAPTION, Kind.UNSURE))
        names = [name.text for sentence in story.sentences for name in story.finder.names(sentence)]
        self._sentence_count = len(story.sentences)
        self._in_names = Counter(word for name in names for word in lower_tokens(name))

    def worth(self, first_sentences: Mapping[Gram, int]) -> Floats:
        """For each n-gram, given the sentence it first appears in: the worth of 0 to 4 mentions."""
        features = self.features(first_sentences)
        both = features @ np.array(list(WEIGHTS.values()))
        once = np.exp(np.where(features[:, 1] == 1, both[:, 0], both[:, 1]))
        shares, powers = np.array([(1, 0), *REPEATS]).T
        mentions = once[:, None] * np.minimum(shares * np.exp(features[:, 2:3] * powers), 1)
        return np.pad(mentions.cumsum(axis=1), ((0, 0), (1, 0)))

    def rarity(self, grams: Iterable[Gram]) -> Floats:
        """What one mention adds to the squared length of a caption's tf-idf vector."""
        return np.array([RARITY[self.rarity_class(gram)][min(len(gram), 3) - 1] for gram in grams])

    def rarity_class(self, gram: Gram) -> int:
        """From 0 to 3: only the commonest words, only function words, other words, a name."""
        if FUNCTION_WORDS.issuperset(gram) or _IN_EVERY_CAPTION.issuperset(gram):
            return 0 if _IN_EVERY_CAPTION.issuperset(gram) else 1
        return 2 if self._in_names.keys().isdisjoint(gram) else 3

    def features(self, first_sentences: Mapping[Gram, int]) -> Floats:
        """One row an n-gram, in the order of `WEIGHTS`."""
        words = {word: self._of_word(word) for gram in first_sentences for word in gram}
        places = {word: place for place, word in enumerate(words)}
        table = np.array([*words.values(), (0,) * _WORD_FEATURES])
        members = [
            [places[word] for word in gram] + [-1] * (LONGEST_GRAM - len(gram))
            for gram in first_sentences
        ]
        own = np.array([self._of_gram(gram, first) for gram, first in first_sentences.items()])
        own[:, 2:4] = np.log1p(own[:, 2:4])
        return np.hstack([own, table[np.array(members)].sum(axis=1) / own[:, 1:2]])

    def _of_gram(self, gram: Gram, first: int) -> tuple[float, ...]:
        return (
            1.0,
            len(gram),
            self._counts.get(gram, 1) - 1,
            first,
            first == 0,
            gram in self._title,
            gram in self._captions,
            gram[0] in FUNCTION_WORDS or gram[-1] in FUNCTION_WORDS,
            gram in self._gallery,
        )

    def _of_word(self, word: str) -> tuple[float, ...]:
        if word in FUNCTION_WORDS:
            return (1, *[0] * (_WORD_FEATURES - 1))
        count = self._counts.get((word,), 1)
        return (
            0,
            2 * self._in_names[word] > count,
            (word,) in self._title,
            word[0].isdigit(),
            word.endswith(("ed", "ly")),
            math.log(len(word)),
            math.log(count),
            math.log1p(self._counts["the", word]),
            math.log(count * 30 / (self._sentence_count + 10)),
            word.endswith("ing"),
        )


def first_sentences(facts: Sequence[Fact]) -> dict[Gram, int]:
    """Each n-gram of the facts, with how many of their sentences come before its first use."""
    ranks = {number: rank for rank, number in enumerate(sorted({fact.number for fact in facts}))}
    found: dict[Gram, int] = {}
    for fact in facts:
        for gram in ngrams(lower_tokens(fact.text)):
            found.setdefault(gram, ranks[fact.number])
    return found


def _count(sentences: Iterable[str]) -> Counter[Gram]:
    return Counter(gram for sentence in sentences for gram in ngrams(lower_tokens(sentence)))
