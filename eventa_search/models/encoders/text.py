"""sentence-transformers models: a vector for a passage or a query."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from tokenizers import Tokenizer

from eventa_search.arrays import Floats, unit_length
from eventa_search.models.encoders.converted import TOKENIZER, open_int8
from eventa_search.models.runtime.cache import GRAPH
from eventa_search.models.runtime.device import Runtime
from eventa_search.models.runtime.session import Session
from eventa_search.recipes.stages import TextStage
from eventa_search.text.sentences import split_sentences

_MOST_SENTENCES = 32


class TextModel(Protocol):
    def encode(self, texts: Sequence[str], prompt: str) -> Floats:
        """One raw vector a text. Threads may call this at once."""


class TextEncoder:
    def __init__(self, stage: TextStage, runtime: Runtime, model: TextModel | None = None) -> None:
        self._stage = stage
        self._model = model or _fastest_model(stage, runtime)

    def encode_passages(self, texts: Sequence[str]) -> Floats:
        return self._model.encode(texts, self._stage.passage_prompt)

    def encode_queries(self, texts: Sequence[str]) -> Floats:
        return self._model.encode(texts, self._stage.query_prompt)

    def encode_by_sentence(self, texts: Sequence[str]) -> Floats:
        """Each text as the mean of its sentences, where a short visual remark is not drowned."""
        sentences = [split_sentences(text)[:_MOST_SENTENCES] or [text] for text in texts]
        vectors = unit_length(self.encode_queries([s for group in sentences for s in group]))
        return unit_length(np.add.reduceat(vectors, np.cumsum([0, *map(len, sentences[:-1])])))

    def probe(self) -> Floats:
        return self.encode_passages(["A crowd gathered outside the city hall on Monday."])[0]


class Int8TextModel:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._session = Session(folder / GRAPH)

    def encode(self, texts: Sequence[str], prompt: str) -> Floats:
        return self._session.run([np.array(self._tokenizer.encode(prompt + t).ids) for t in texts])


def _fastest_model(stage: TextStage, runtime: Runtime) -> TextModel:
    if quantised := open_int8(stage, "passages", runtime, Int8TextModel):
        return quantised
    from eventa_search.models.encoders.sentence_model import SentenceModel

    return SentenceModel(stage.model, stage.revision, stage.max_tokens, runtime)
