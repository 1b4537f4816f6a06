"""CLIPScore (Hessel et al., 2021): how well a caption fits its photo, with no reference."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from eventa_search.arrays import Floats, unit_length
from eventa_search.imaging.decode import open_photo
from eventa_search.progress import progress
from eventa_search.recipes.stages import ClipStage

if TYPE_CHECKING:
    from eventa_search.models.encoders.clip import ClipEncoder

CHALLENGE_CLIP = "ViT-B-32-quickgelu/openai"

_SCALE = 2.5
_PHOTOS_AT_ONCE = 32


class ClipScore:
    """`model` is `ARCHITECTURE/WEIGHTS`, `hf-hub:NAME`, `local-dir:PATH` or `transformers:NAME`."""

    def __init__(self, model: str = CHALLENGE_CLIP, revision: str | None = None) -> None:
        self._model, self._revision = model, revision

    def scores(self, captions: Sequence[str], photos: Sequence[Path]) -> Floats:
        """2.5 · max(cosine, 0) for each pair, with the caption cut at the model's length.

        An empty caption scores 0. Raises `ModelError` or `PhotoError`.
        """
        vectors = self._photo_vectors(photos)
        texts = unit_length(self._encoder.encode_texts(list(captions), whole=False))
        cosines = np.sum(vectors * texts, axis=1, dtype=np.float64)
        return np.where([bool(caption) for caption in captions], _SCALE * cosines.clip(0), 0.0)

    @cached_property
    def _encoder(self) -> "ClipEncoder":
        from eventa_search.models.encoders.clip import ClipEncoder
        from eventa_search.models.runtime.device import choose_runtime

        is_address = self._model.startswith(("hf-hub:", "local-dir:", "transformers:"))
        model, _, weights = (self._model, "", "") if is_address else self._model.partition("/")
        stage = ClipStage(model=model, pretrained=weights or None, revision=self._revision)
        return ClipEncoder(stage, choose_runtime())

    def _photo_vectors(self, photos: Sequence[Path]) -> Floats:
        encoder, blocks = self._encoder, []
        with progress(label="CLIPScore", unit="photos", total=len(photos)) as bar:
            for start in range(0, len(photos), _PHOTOS_AT_ONCE):
                block = photos[start : start + _PHOTOS_AT_ONCE]
                blocks.append(encoder.encode([encoder.prepare(open_photo(p)) for p in block]))
                bar.update(len(block))
        return unit_length(np.concatenate(blocks))
