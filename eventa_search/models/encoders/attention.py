"""How much a transformer's class token attends to each word: the weights of BM42."""

import threading
from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from eventa_search.arrays import Floats
from eventa_search.models.hub.loading import loading
from eventa_search.models.runtime.batching import Batcher
from eventa_search.models.runtime.device import Runtime
from eventa_search.recipes.stages import AttentionStage
from eventa_search.text.chunks import word_spans

_MOST_WORDS, _MOST_TOKENS = 384, 512
_PROBE = (
    "A crowd gathered outside the city hall on Monday, as the mayor of Valparaiso said that "
    "it was too soon to tell whether the harbour would be open again by the end of 2019."
)


class AttentionEncoder:
    def __init__(self, stage: AttentionStage, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        self._batcher = Batcher(stage.model, runtime)
        with loading(stage.model, stage.revision) as source:
            self._tokenizer = AutoTokenizer.from_pretrained(source.path, **source.options)
            # The faster implementations do not return the attention.
            model = AutoModel.from_pretrained(
                source.path, attn_implementation="eager", dtype=torch.float32, **source.options
            )
            self._model = model.eval().to(runtime.device)

    def encode_passages(self, texts: Sequence[str]) -> Floats:
        """For each text, a weight for each of its words in turn, and then zeros."""
        weights = np.zeros((len(texts), _MOST_WORDS), np.float32)
        by_length = np.argsort([len(text) for text in texts], kind="stable")
        batches = self._batcher.map(self._encode, [texts[place] for place in by_length])
        weights[by_length] = [row for batch in batches for row in batch]
        return weights

    def probe(self) -> Floats:
        return self.encode_passages([_PROBE])[0]

    def _encode(self, texts: list[str]) -> list[Floats]:
        with self._lock:
            inputs = self._tokenizer(
                texts,
                padding=True,
                padding_side="right",
                truncation=True,
                max_length=min(self._tokenizer.model_max_length, _MOST_TOKENS),
                return_offsets_mapping=True,
                return_tensors="pt",
            )
            offsets = inputs.pop("offset_mapping").numpy()
            output = self._model(**inputs.to(self._runtime.device), output_attentions=True)
            attention = output.attentions[-1][:, :, 0].float().mean(1).cpu().numpy()
        return list(map(_by_word, texts, offsets, attention))


def _by_word(text: str, offsets: np.ndarray, attention: Floats) -> Floats:
    """A word has the attention of the tokens that end in it. Markers and padding end at 0."""
    starts, ends = np.array(word_spans(text, _MOST_WORDS), np.int64).reshape(-1, 2).T
    inside = (starts[:, None] < offsets[:, 1]) & (offsets[:, 1] <= ends[:, None])
    return np.pad(inside @ attention, (0, _MOST_WORDS - len(starts)))
