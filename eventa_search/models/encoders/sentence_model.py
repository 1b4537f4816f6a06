"""A sentence-transformers model, run by torch."""

import threading
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from eventa_search.arrays import Floats
from eventa_search.models.hub.loading import loading
from eventa_search.models.runtime.batching import Batcher
from eventa_search.models.runtime.device import Runtime
from eventa_search.models.runtime.gathering import Gathering


class SentenceModel:
    def __init__(
        self, name: str, revision: str | None, max_tokens: int | None, runtime: Runtime
    ) -> None:
        self._batcher = Batcher(name, runtime)
        # A tokenizer that two threads use at once fails with "Already borrowed".
        self._lock = threading.Lock()
        self._by_prompt: dict[str, Gathering[str]] = {}
        with loading(name, revision) as source:
            self.network = SentenceTransformer(
                source.path,
                device=str(runtime.device),
                model_kwargs={"dtype": torch.float32},
                **source.sentence_options,
            )
            if max_tokens:
                self.network.max_seq_length = min(max_tokens, self._most_tokens() or max_tokens)

    def encode(self, texts: Sequence[str], prompt: str) -> Floats:
        return self._by_prompt.setdefault(prompt, Gathering(partial(self._encode, prompt)))(texts)

    def _encode(self, prompt: str, texts: Sequence[str]) -> Floats:
        def run(batch: list[str]) -> Floats:
            return self.network.encode(
                batch, prompt=prompt, batch_size=len(batch), show_progress_bar=False
            )

        # Texts of one length waste least on padding, and the longest show first what memory holds.
        order = np.argsort([-len(text) for text in texts], kind="stable")
        with self._lock:
            batches = self._batcher.map(run, [texts[number] for number in order])
        if not batches:
            return np.empty((0, 0), np.float32)
        return np.concatenate(batches, dtype=np.float32)[np.argsort(order)]

    def _most_tokens(self) -> int | None:
        model = self.network.transformers_model
        positions = getattr(getattr(model, "config", None), "max_position_embeddings", 0)
        # RoBERTa and MPNet number their positions from after the padding token's.
        padding = getattr(getattr(model, "embeddings", None), "padding_idx", None)
        return positions - (0 if padding is None else padding + 1) if positions > 0 else None
