"""Entailment models: whether one text supports another, contradicts it, or says nothing of it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from eventa_search.arrays import Floats
from eventa_search.models.encoders.converted import TOKENIZER, open_int8
from eventa_search.models.runtime.cache import GRAPH
from eventa_search.models.runtime.device import Runtime
from eventa_search.models.runtime.session import Input, Network, Session
from eventa_search.recipes.check import EntailmentSettings

# The columns of a result.
LABELS = ("entailment", "neutral", "contradiction")
ENTAILMENT, NEUTRAL, CONTRADICTION = range(len(LABELS))


class PairReader(NamedTuple):
    """A tokenizer, and a network that gives a logit for each of `LABELS`."""

    tokenizer: Tokenizer
    network: Network

    def tokens(self, premise: str, hypothesis: str) -> Input:
        """Two rows: each token's id, and which of the texts it is in."""
        encoded = self.tokenizer.encode(_encodable(premise), _encodable(hypothesis))
        return np.array([encoded.ids, encoded.type_ids])

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        return self.network.run([self.tokens(*pair) for pair in pairs])


class EntailmentModel:
    def __init__(self, settings: EntailmentSettings, runtime: Runtime) -> None:
        self._reader = _fastest_reader(settings, runtime)
        # A user's "[SEP]" is then text, and cannot end the premise early.
        self._reader.tokenizer.encode_special_tokens = True

    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """A row of `LABELS` for each premise and hypothesis. Threads may call this at once.

        If a pair is too long for the model, the longer of its texts loses its end.
        """
        logits = self._reader.logits(pairs).reshape(len(pairs), len(LABELS))
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def int8_reader(folder: Path) -> PairReader:
    return PairReader(Tokenizer.from_file(str(folder / TOKENIZER)), Session(folder / GRAPH))


def _fastest_reader(settings: EntailmentSettings, runtime: Runtime) -> PairReader:
    if converted := open_int8(settings, "entailment", runtime, int8_reader):
        return converted
    from eventa_search.models.scorers.pair_classifier import PairClassifier

    classifier = PairClassifier(settings, runtime, LABELS)
    return PairReader(classifier.tokenizer, classifier)


def _encodable(text: str) -> str:
    """The tokenizer refuses half of a surrogate pair, which a command line may hold."""
    return text.encode(errors="replace").decode()
