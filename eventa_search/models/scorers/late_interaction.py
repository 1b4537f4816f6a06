"""Late interaction: a vector for each token, matched token by token (Khattab and Zaharia, 2020)."""

import json
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import MultiVectorEncoder, SentenceTransformer
from sentence_transformers.util import load_file_path

from eventa_search.arrays import Floats, unit_length
from eventa_search.models.hub.loading import loading
from eventa_search.models.recent import RecentVectors
from eventa_search.models.runtime.device import Runtime
from eventa_search.text.passages import passage_spans
from eventa_search.text.sentences import split_sentences

_PASSAGE_WORDS, _MOST_SENTENCES = 160, 32


class LateInteraction:
    """Reads a ColBERT model's token vectors, or those of any sentence-transformers model.

    A text is read a passage at a time, and a query a sentence at a time, since ColBERT models
    cut a query at about 32 tokens.
    """

    def __init__(self, name: str, runtime: Runtime, revision: str | None = None) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        self._recent = RecentVectors[str]()
        with loading(name, revision) as source:
            # MultiVectorEncoder would give any other model a random projection.
            kind = MultiVectorEncoder if _is_colbert(source.path) else SentenceTransformer
            self._model: Any = kind(
                source.path,
                device=str(runtime.device),
                model_kwargs={"dtype": torch.float32},
                **source.sentence_options,
            )

    def score(self, query: str, texts: Sequence[str]) -> Floats:
        """For each text, the mean over the query's tokens of their best cosine with its tokens."""
        sentences = split_sentences(query)[:_MOST_SENTENCES] or [query]
        asked = np.vstack(self._tokens(self._model.encode_query, sentences))
        return np.array([self._best_cosines(asked, text).mean() for text in texts])

    def _best_cosines(self, asked: Floats, text: str) -> Floats:
        passages = [text[start:end] for start, end in passage_spans(text, _PASSAGE_WORDS)]
        tokens = self._recent.get(
            passages or [text], lambda new: self._tokens(self._model.encode_document, new)
        )
        return np.max([(asked @ passage.T).max(axis=1, initial=-1) for passage in tokens], axis=0)

    def _tokens(self, encode: Callable[..., Any], texts: list[str]) -> list[Floats]:
        with self._lock, self._runtime.inference():
            vectors = encode(
                texts,
                output_value="token_embeddings",
                batch_size=self._runtime.batch_size,
                show_progress_bar=False,
            )
        return [unit_length(tokens.float().cpu().numpy()) for tokens in vectors]


def _is_colbert(name: str) -> bool:
    """Was the model saved by Stanford's ColBERT, by PyLate, or as a MultiVectorEncoder?"""
    saved = _settings(name, "config_sentence_transformers.json")
    return (
        saved.get("model_type") in ("ColBERT", "MultiVectorEncoder")
        or "query_prefix" in saved
        or "HF_ColBERT" in (_settings(name, "config.json").get("architectures") or ())
    )


def _settings(name: str, file: str) -> dict[str, Any]:
    path = load_file_path(name, file)
    return json.loads(Path(path).read_bytes()) if path else {}
