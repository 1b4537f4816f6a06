"""Users' own encoders, dressed as the built-in ones. Their vectors are checked on the way in."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from eventa_search.arrays import Floats, unit_length
from eventa_search.errors import ModelError
from eventa_search.models.encoders.photo_input import probe_photo
from eventa_search.models.encoders.text import TextEncoder
from eventa_search.models.plugins import guarded, load_plugin, method_of
from eventa_search.models.runtime.device import Runtime
from eventa_search.recipes.stages import ClipStage, TextStage, VectorStage, VisionStage

_CLIP_SIDE = 224
# float16 holds a vector whose largest value is within these, with digits to spare for the rest.
_LEAST_PEAK, _MOST_PEAK = 2**-8, 65_000


def own_text_encoder(stage: TextStage, runtime: Runtime) -> TextEncoder:
    return TextEncoder(stage, runtime, _Plugin(stage, runtime, "encode_texts"))


class _Plugin:
    def __init__(self, stage: VectorStage, runtime: Runtime, *methods: str) -> None:
        self.name = stage.encoder or ""
        offered = {"model": stage.model, "revision": stage.revision, "device": runtime.device_name}
        given = {name: value for name, value in offered.items() if value}
        code = load_plugin("encoder", self.name, (), stage.parameters, **given)
        self._methods = {m: method_of(code, f"encoder {self.name}", f"{m}(items)") for m in methods}
        self._batch_size = runtime.batch_size
        self._dimension: int | None = None
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str], prompt: str) -> Floats:
        return self.call("encode_texts", [prompt + text for text in texts])

    def call(self, method: str, items: Sequence[Any]) -> Floats:
        step = self._batch_size
        with self._lock:
            batches = [
                self._checked(method, list(items[start : start + step]))
                for start in range(0, len(items), step)
            ]
        return np.concatenate(batches) if batches else np.empty((0, 0), np.float32)

    def _checked(self, method: str, batch: list[Any]) -> Floats:
        with guarded(f"{method} of encoder {self.name}"):
            vectors = np.asarray(self._methods[method](batch), dtype=np.float32)
        if vectors.ndim == 2:
            self._dimension = self._dimension or vectors.shape[1]
        if not vectors.size or vectors.shape != (len(batch), self._dimension):
            raise ModelError(
                f"{method} of encoder {self.name} gave an array of shape {vectors.shape} for "
                f"{len(batch)} items. It must give one vector an item, always of the same length."
            )
        return _storable(vectors)


class _OwnPhotoEncoder:
    def __init__(self, plugin: _Plugin, input_size: int) -> None:
        self._plugin, self.input_size = plugin, input_size

    def prepare(self, image: Image.Image) -> Image.Image:
        """Hundreds of photos wait at once, so each is shrunk, in proportion, to what is needed."""
        shrink = max(min(image.size) / self.input_size, 1)
        size = round(image.width / shrink), round(image.height / shrink)
        return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=3)

    def encode(self, prepared: Sequence[Image.Image]) -> Floats:
        return self._plugin.call("encode_photos", prepared)

    def probe(self) -> Floats:
        return self.encode([self.prepare(probe_photo())])[0]


class OwnVisionEncoder(_OwnPhotoEncoder):
    def __init__(self, stage: VisionStage, runtime: Runtime) -> None:
        super().__init__(_Plugin(stage, runtime, "encode_photos"), stage.size)


class OwnClipEncoder(_OwnPhotoEncoder):
    def __init__(self, stage: ClipStage, runtime: Runtime) -> None:
        super().__init__(_Plugin(stage, runtime, "encode_texts", "encode_photos"), _CLIP_SIDE)
        self._prompt = stage.query_prompt

    def encode_texts(self, texts: Sequence[str]) -> Floats:
        return unit_length(self._plugin.encode(texts, self._prompt))


def _storable(vectors: Floats) -> Floats:
    """Scale any vector that float16 would spoil, which changes none of its cosines."""
    peaks = np.abs(vectors).max(axis=1, keepdims=True)
    is_spoilt = np.isfinite(peaks) & (peaks > 0) & ((peaks < _LEAST_PEAK) | (peaks > _MOST_PEAK))
    return vectors / np.where(is_spoilt, peaks, np.float32(1))
