"""A CLIP or SigLIP that transformers loads."""

import threading

import torch
from tokenizers import Tokenizer
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

from eventa_search.arrays import Ints
from eventa_search.models.encoders.photo_input import Square
from eventa_search.models.encoders.torch_modules import Calling, Normalise
from eventa_search.models.hub.loading import loading


class TransformersTowers:
    def __init__(self, name: str, revision: str | None) -> None:
        with loading(name, revision) as source:
            model = AutoModel.from_pretrained(source.path, dtype=torch.float32, **source.options)
            if not hasattr(model, "get_text_features") or not hasattr(model, "get_image_features"):
                raise ValueError("it does not encode both photos and texts, as CLIP and SigLIP do")
            processor = AutoImageProcessor.from_pretrained(source.path, **source.options)
            self._tokenizer = AutoTokenizer.from_pretrained(source.path, **source.options)
            crops = getattr(processor, "do_center_crop", False)
            side = model.config.vision_config.image_size
            self.square = Square(side, "shortest" if crops else "squash", int(processor.resample))
            normalise = Normalise(processor.image_mean, processor.image_std)
            self.context_length: int = min(
                model.config.text_config.max_position_embeddings, self._tokenizer.model_max_length
            )
        tower = Calling(model.eval(), lambda model, px: model.get_image_features(px).pooler_output)
        self.photos = torch.nn.Sequential(normalise, tower)
        self.texts = Calling(model, lambda model, ids: model.get_text_features(ids).pooler_output)
        # A tokenizer that two threads use at once fails with "Already borrowed".
        self._tokenising = threading.Lock()

    def count(self, text: str) -> int:
        with self._tokenising:
            return len(self._tokenizer.tokenize(text, split_special_tokens=True, verbose=False))

    def ids(self, text: str) -> Ints:
        # SigLIP reads its vector at the last position, so it needs the padding that it learnt with.
        with self._tokenising:
            return self._tokenizer(
                [text],
                padding="max_length",
                truncation=True,
                max_length=self.context_length,
                split_special_tokens=True,
                return_tensors="np",
            )["input_ids"][0]

    def portable_tokenizer(self) -> Tokenizer | None:
        if not hasattr(self._tokenizer, "backend_tokenizer"):
            return None
        tokenizer = Tokenizer.from_str(self._tokenizer.backend_tokenizer.to_str())
        tokenizer.enable_padding(pad_id=self._tokenizer.pad_token_id, length=self.context_length)
        return tokenizer
