"""Find a sentence that has the source's own names, and says of them what the source does not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from eventa_search.arrays import Floats
from eventa_search.models.scorers.entailment import ENTAILMENT

# For each premise and hypothesis, the probabilities of `entailment.LABELS`.
Entail = Callable[[Sequence[tuple[str, str]]], Floats]

LEAST_SUPPORT = 0.5


@dataclass(frozen=True)
class MeaningCheck:
    entail: Entail

    def support(self, sentence: str, premises: Sequence[str]) -> float:
        """How surely the best of the premises implies it. They are read until one does."""
        best = 0.0
        for premise in premises:
            best = max(best, float(self.entail([(premise, sentence)])[0, ENTAILMENT]))
            if best >= LEAST_SUPPORT:
                break
        return best

    def is_distorted(self, sentence: str, premises: Sequence[str]) -> bool:
        return bool(premises) and self.support(sentence, premises) < LEAST_SUPPORT
