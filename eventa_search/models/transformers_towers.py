"""A CLIP or SigLIP that transformers loads."""

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

from eventa_search.arrays import Floats
from eventa_search.models.hub.loading import loading
from eventa_search.models.runtime import Runtime


class TransformersTowers:
    def __init__(self, name: str, revision: str | None, runtime: Runtime) -> None:
        self._device = runtime.device
        with loading(name, revision) as source:
            model = AutoModel.from_pretrained(source.path, dtype=torch.float32, **source.options)
            if not hasattr(model, "get_text_features") or not hasattr(model, "get_image_features"):
                raise ValueError("it does not encode both photos and texts, as CLIP and SigLIP do")
            self._processor = AutoImageProcessor.from_pretrained(source.path, **source.options)
            self._tokenizer = AutoTokenizer.from_pretrained(source.path, **source.options)
            self.network = model.eval().to(runtime.device)
            # Autocast would convert these for each query, which is a fifth of its time.
            for layer in model.modules():
                if isinstance(layer, torch.nn.Linear):
                    layer.to(runtime.precision)
            self.input_size: int = model.config.vision_config.image_size
            self.context_length: int = min(
                model.config.text_config.max_position_embeddings, self._tokenizer.model_max_length
            )

    def prepare(self, image: Image.Image) -> Floats:
        return self._processor(image, return_tensors="pt")["pixel_values"][0].numpy()

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.tokenize(text, split_special_tokens=True, verbose=False))

    def embed_photos(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.network.get_image_features(pixel_values=pixels).pooler_output

    def embed_texts(self, texts: list[str]) -> torch.Tensor:
        # SigLIP reads its vector at the last position, so it needs the padding that it learnt with.
        tokens = self._tokenizer(
            texts,
            padding="max_length",
            truncation=True,
            max_length=self.context_length,
            split_special_tokens=True,
            return_tensors="pt",
        )
        return self.network.get_text_features(**tokens.to(self._device)).pooler_output
