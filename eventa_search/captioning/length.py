"""A caption's length, met with whole sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

from eventa_search.text.ngrams import count_words

STYLE_WORDS = {"cutline": 45, "alt": 20}
STYLE_SENTENCES = {"cutline": 2, "alt": 1}

# Whole sentences seldom add up to the limit exactly, so the aim is a little under it.
_AIM = 0.97
# Wider than CIDEr-D's own 6 words in 105, because references vary in length.
_DEVIATION = 0.08


@dataclass(frozen=True)
class Length:
    """A limit in words. A story `fills` it, where a cutline only stays within it."""

    most: int
    fills: bool = True

    def miss(self, words: int) -> float:
        """The Gaussian penalty for this many words, as a negative logarithm."""
        return ((words / self.most - _AIM) / _DEVIATION) ** 2 / 2 if self.fills else 0.0


def sentences_that_fit(sentences: Sequence[str], words: int, style: str) -> int:
    """How many of the first sentences to keep. The very first is kept however long it is."""
    total = 0
    for number, sentence in enumerate(sentences[: STYLE_SENTENCES.get(style)]):
        total += count_words(sentence)
        if number and total > words:
            return number
    return len(sentences[: STYLE_SENTENCES.get(style)])
