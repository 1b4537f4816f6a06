"""Vision-language embedding models: a caption and a photo in one space."""

import threading
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

import numpy as np
import torch
from PIL import Image
from sentence_transformers import SentenceTransformer

from eventa_search.arrays import Floats, unit_length
from eventa_search.models.hub.loading import loading
from eventa_search.models.recent import RecentVectors
from eventa_search.models.runtime.device import Runtime
from eventa_search.text.windows import fitting_windows

_MARKER_TOKENS, _MOST_WINDOWS = 2, 32


class JointEmbedding:
    """Any sentence-transformers model that reads both, from CLIP to Qwen3-VL-Embedding."""

    # These models spend a token on each patch, so a full-size photo would cost thousands.
    photo_side = 1024

    def __init__(self, name: str, runtime: Runtime, revision: str | None = None) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        self._recent = RecentVectors[bytes]()
        with loading(name, revision) as source:
            self._model = SentenceTransformer(
                source.path,
                device=str(runtime.device),
                model_kwargs={"dtype": torch.float32},
                **source.sentence_options,
            )
            if not (self._model.supports("image") and self._model.supports("text")):
                raise ValueError("it does not read both photos and texts")
            config = self._model.transformers_model.config
            self._window = config.get_text_config().max_position_embeddings
        # SigLIP pools its last position, and was trained with every text padded up to there.
        padded = {"text": {"padding": "max_length", "max_length": self._window}}
        self._padding = padded if config.model_type.startswith("siglip") else None

    def score(self, query: str, photos: Sequence[Image.Image], instruction: str) -> Floats:
        keys = [sha256(photo.tobytes() + str(photo.size).encode()).digest() for photo in photos]
        named = dict(zip(keys, photos, strict=True))
        vectors = self._recent.get(keys, lambda new: [self.encode_photo(named[k]) for k in new])
        return np.array(vectors) @ self.encode_query(query, instruction)

    def encode_query(self, text: str, instruction: str) -> Floats:
        """A text that the model cannot read whole is the mean of its windows."""
        with self._lock:
            room = self._window - _MARKER_TOKENS - self._length(instruction)
            windows = fitting_windows(text, self._length, max(room, 1), _MOST_WINDOWS)
        # Marked as text, or one that looks like a photo's path or address would be fetched.
        items = [{"text": window} for window in windows]
        vectors = self._encode(items, prompt=instruction or None, processing_kwargs=self._padding)
        return unit_length(vectors.mean(axis=0))

    def encode_photo(self, photo: Image.Image) -> Floats:
        small = photo.copy()
        small.thumbnail((self.photo_side, self.photo_side))
        return self._encode([small])[0]

    def _length(self, text: str) -> int:
        return len(self._model.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _encode(self, items: list[Any], **options: Any) -> Floats:
        with self._lock, self._runtime.inference():
            vectors = self._model.encode(items, show_progress_bar=False, **options)
        return unit_length(np.asarray(vectors))
