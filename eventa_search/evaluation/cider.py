"""CIDEr-D (Vedantam, Zitnick and Parikh, 2015), as pycocoevalcap computes it."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from eventa_search.evaluation.treebank import tokenise

_ORDERS = (1, 2, 3, 4)
_LENGTH_SIGMA = 6.0
_SCALE = 10.0

_Gram = tuple[str, ...]


class _Weighted(NamedTuple):
    """A caption's tf-idf vector and its norm for each order of n-gram."""

    vectors: list[dict[_Gram, float]]
    norms: list[float]
    length: int


class CiderD:
    """Scores captions against one reference each. The references together set the n-gram weights.

    With a single reference every weight is 0, and so is every score.
    """

    def __init__(self, references: Sequence[str]) -> None:
        tokens = [tokenise(reference) for reference in references]
        self._log_count = math.log(max(len(tokens), 1))
        self._frequency = Counter(
            gram for words in tokens for order in _ORDERS for gram in _grams(words, order)
        )
        self._references = [self._weighted(words) for words in tokens]

    def score(self, caption: str, reference: int) -> float:
        """The caption's score, from 0 to 10, against the reference at that position."""
        ours, theirs = self._weighted(tokenise(caption)), self._references[reference]
        penalty = math.exp(-((ours.length - theirs.length) ** 2) / (2 * _LENGTH_SIGMA**2))
        return penalty * _likeness(ours, theirs)

    def likeness(self, caption: str, reference: int) -> float:
        """The score with no penalty for a difference in length."""
        return _likeness(self._weighted(tokenise(caption)), self._references[reference])

    def _weighted(self, words: list[str]) -> _Weighted:
        vectors = [
            {gram: count * self._rarity(gram) for gram, count in _grams(words, order).items()}
            for order in _ORDERS
        ]
        norms = [math.hypot(*vector.values()) for vector in vectors]
        # pycocoevalcap measures length in bigrams.
        return _Weighted(vectors, norms, max(len(words) - 1, 0))

    def _rarity(self, gram: _Gram) -> float:
        return self._log_count - math.log(self._frequency.get(gram, 1))


def cider_scores(captions: Sequence[str], references: Sequence[str]) -> list[float]:
    """Each caption's score against the reference at its position. CIDEr-D is their mean."""
    scorer = CiderD(references)
    positions = range(len(references))
    return [scorer.score(*pair) for pair in zip(captions, positions, strict=True)]


def _grams(words: list[str], order: int) -> Counter[_Gram]:
    return Counter(zip(*(words[start:] for start in range(order)), strict=False))


def _likeness(ours: _Weighted, theirs: _Weighted) -> float:
    cosines = [_clipped_cosine(ours, theirs, order) for order in range(len(_ORDERS))]
    return _SCALE * sum(cosines) / len(cosines)


def _clipped_cosine(ours: _Weighted, theirs: _Weighted, order: int) -> float:
    candidate, reference = ours.vectors[order], theirs.vectors[order]
    shared = (gram for gram in candidate if gram in reference)
    product = sum(min(candidate[gram], reference[gram]) * reference[gram] for gram in shared)
    return product / (ours.norms[order] * theirs.norms[order]) if product else 0.0
