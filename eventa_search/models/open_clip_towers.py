"""A CLIP that open_clip loads."""

import numpy as np
import open_clip
import torch
from PIL import Image

from eventa_search.arrays import Floats
from eventa_search.models.hub.clip_files import load_open_clip
from eventa_search.models.hub.loading import quietly
from eventa_search.models.runtime import Runtime
from eventa_search.recipes.stages import ClipStage


class OpenClipTowers:
    def __init__(self, stage: ClipStage, runtime: Runtime) -> None:
        self._device = runtime.device
        # A folder or a hub repository brings its own weights.
        tag = None if ":" in stage.model else stage.pretrained
        name = f"{stage.model} ({tag})" if tag else stage.model
        with quietly(name):
            model, self._transform, self._tokenizer = load_open_clip(
                stage.model, tag, stage.revision
            )
            self._model = model.eval().to(runtime.device)
        self.input_size = int(np.max(open_clip.get_model_preprocess_cfg(model)["size"]))
        self.context_length: int = self._tokenizer.context_length

    def prepare(self, image: Image.Image) -> Floats:
        return np.asarray(self._transform(image))

    def count_tokens(self, text: str) -> int:
        # A tokenizer from transformers, such as SigLIP's, comes wrapped.
        if wrapped := getattr(self._tokenizer, "tokenizer", None):
            return len(wrapped.tokenize(text))
        return len(self._tokenizer.encode(text))

    def embed_photos(self, pixels: torch.Tensor) -> torch.Tensor:
        return self._model.encode_image(pixels)

    def embed_texts(self, texts: list[str]) -> torch.Tensor:
        return self._model.encode_text(self._tokenizer(texts).to(self._device))
