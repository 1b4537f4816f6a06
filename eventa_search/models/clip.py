"""CLIP and its kin: photos and texts in one space."""

import threading
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import torch
from PIL import Image

from eventa_search.arrays import Floats, unit_length
from eventa_search.models.hub.sources import TRANSFORMERS_PREFIX
from eventa_search.models.runtime import Batcher, Runtime
from eventa_search.recipes.stages import ClipStage
from eventa_search.text.windows import fitting_windows

# The tokenizer adds a start and an end token.
_MARKER_TOKENS = 2


class Towers(Protocol):
    """One library's model. The `embed_` methods return a tensor with a raw vector for each item."""

    input_size: int
    context_length: int

    def prepare(self, image: Image.Image) -> Floats: ...

    def count_tokens(self, text: str) -> int: ...

    def embed_photos(self, pixels: Any) -> Any: ...

    def embed_texts(self, texts: list[str]) -> Any: ...


class ClipEncoder:
    def __init__(self, stage: ClipStage, runtime: Runtime) -> None:
        self._towers = _load_towers(stage, runtime)
        self.input_size = self._towers.input_size
        self._device = runtime.device
        self._prompt = stage.query_prompt
        self._batcher = Batcher(stage.model, runtime)
        # For the tokenizer.
        self._lock = threading.Lock()

    def prepare(self, image: Image.Image) -> Floats:
        """The model's input for an RGB image. Threads may call this at once."""
        return self._towers.prepare(image)

    def encode(self, prepared: Sequence[Floats]) -> Floats:
        """One raw vector a photo."""

        def run(batch: Sequence[Floats]) -> Floats:
            pixels = torch.from_numpy(np.stack(batch)).to(self._device)
            return self._towers.embed_photos(pixels).float().cpu().numpy()

        return np.concatenate(self._batcher.map(run, prepared))

    def encode_texts(self, texts: Sequence[str], *, whole: bool = True) -> Floats:
        """One unit vector a text.

        CLIP reads 77 tokens. With `whole`, a longer text is cut into windows that fit, and their
        vectors are averaged; without it, the rest is dropped, as CLIPScore does.
        """

        def run(batch: list[str]) -> Floats:
            return self._towers.embed_texts(batch).float().cpu().numpy()

        with self._lock:
            windows = [self._windows(text) if whole else [text] for text in texts]
            prompted = [self._prompt + window for group in windows for window in group]
            vectors = unit_length(np.concatenate(self._batcher.map(run, prompted)))
        starts = np.cumsum([0, *map(len, windows)])[:-1]
        return unit_length(np.add.reduceat(vectors, starts))

    def _windows(self, text: str) -> list[str]:
        count, room = self._towers.count_tokens, self._towers.context_length - _MARKER_TOKENS
        return fitting_windows(text, count, max(room - count(self._prompt), room // 2))


def _load_towers(stage: ClipStage, runtime: Runtime) -> Towers:
    if stage.model.startswith(TRANSFORMERS_PREFIX):
        from eventa_search.models.transformers_towers import TransformersTowers

        name = stage.model.removeprefix(TRANSFORMERS_PREFIX)
        return TransformersTowers(name, stage.revision, runtime)
    from eventa_search.models.open_clip_towers import OpenClipTowers

    return OpenClipTowers(stage, runtime)
