"""Find a sentence that has the source's own names, and says of them what the source does not.

A caption may rightly say more than its article does, since it describes a photo. So it is not
enough that the source fails to imply a sentence. The source must contradict it, or imply it far
better once its names are changed around.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.models.scorers.entailment import CONTRADICTION, ENTAILMENT
from eventa_search.text.entities import Name, NameFinder, with_names
from eventa_search.text.ngrams import lower_tokens

# For each premise and hypothesis, the probabilities of `entailment.LABELS`.
Entail = Callable[[Sequence[tuple[str, str]]], Floats]

# Probabilities: of entailment, which clears a sentence, and of contradiction, which condemns it.
SURE_SUPPORT, SURE_CONTRADICTION = 0.98, 0.5
# How much better a sentence must be implied with its names changed, as a logarithm of the odds.
LEAST_GAIN = 2.0
_MOST_REPAIRS = 3


@dataclass(frozen=True)
class MeaningCheck:
    entail: Entail

    def is_distorted(self, sentence: str, premises: Sequence[str], finder: NameFinder) -> bool:
        """The first of the `premises` is the source's closest sentence."""
        verdicts = self.entail([(premise, sentence) for premise in premises])
        support = verdicts[:, ENTAILMENT].max()
        if support >= SURE_SUPPORT:
            return False
        if verdicts[:, CONTRADICTION].min() >= SURE_CONTRADICTION:
            return True
        repairs = list(islice(_repairs(sentence, premises[0], finder), _MOST_REPAIRS))
        if not repairs:
            return False
        repaired = self.entail([(premises[-1], repair) for repair in repairs])[:, ENTAILMENT].max()
        return bool(repaired > 0.5 and _log_odds(repaired) - _log_odds(support) >= LEAST_GAIN)


def _repairs(sentence: str, premise: str, finder: NameFinder) -> Iterator[str]:
    """With a name of the premise for a stranger, or two names swapped. The likeliest come first."""
    own, theirs = _by_last_word(sentence, finder), _by_last_word(premise, finder)
    strangers = [name for last, name in own.items() if last not in theirs]
    missing = [name for last, name in theirs.items() if last not in own]
    swaps = [{a: b.text, b: a.text} for a, b in combinations(own.values(), 2)]
    changes = [*({a: b.text} for a, b in product(strangers, missing)), *swaps]
    repairs = (with_names(sentence, change) for change in changes)
    yield from sorted(repairs, key=lambda repair: -len(_pairs(repair) & _pairs(premise)))


def _by_last_word(text: str, finder: NameFinder) -> dict[str, Name]:
    return {name.text.split()[-1]: name for name in reversed(finder.names(text))}


def _pairs(text: str) -> set[tuple[str, str]]:
    """Words that stand near each other, in their order."""
    words = lower_tokens(text)
    return {pair for gap in (1, 2, 3) for pair in zip(words, words[gap:], strict=False)}


def _log_odds(probability: float) -> float:
    sure = np.clip(probability, 1e-4, 1 - 1e-4)
    return float(np.log(sure / (1 - sure)))
