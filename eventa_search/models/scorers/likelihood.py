"""How likely a vision-language model finds a caption, given a photo."""

import threading
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from eventa_search.arrays import Floats
from eventa_search.models.hub.loading import loading
from eventa_search.models.runtime.device import Runtime

_PROMPT = "Describe this image."
_MOST_CAPTION_TOKENS = 256


class CaptionLikelihood:
    def __init__(self, name: str, runtime: Runtime, revision: str | None = None) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        with loading(name, revision) as source:
            self._processor = AutoProcessor.from_pretrained(source.path, **source.options)
            model = AutoModelForImageTextToText.from_pretrained(
                source.path, dtype=torch.float32, **source.options
            )
            self._model = model.eval().to(runtime.device)
        # SmolVLM would also read up to 16 tiles of the photo, each as slowly as the whole.
        if hasattr(self._processor.image_processor, "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = False

    def score(self, query: str, photos: Sequence[Image.Image]) -> Floats:
        """The log-probability of the query as the model's description of each photo."""
        return np.array([self._log_probability(photo, query) for photo in photos])

    def _log_probability(self, photo: Image.Image, caption: str) -> float:
        with self._lock, self._runtime.inference():
            inputs, answer = self._inputs(photo, caption)
            logits = self._model(**inputs, logits_to_keep=answer.shape[1] + 1).logits[:, :-1]
            return float(logits.float().log_softmax(-1).gather(-1, answer[..., None]).sum())

    def _inputs(
        self, photo: Image.Image, caption: str
    ) -> tuple[dict[str, torch.Tensor], torch.Tensor]:
        content = [{"type": "image", "image": photo}, {"type": "text", "text": _PROMPT}]
        question = self._processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        )
        # Tokenised apart from the template, so that "<image>" in a caption stays text.
        answer = self._processor.tokenizer(
            f" {caption}", add_special_tokens=False, split_special_tokens=True, return_tensors="pt"
        ).input_ids[:, :_MOST_CAPTION_TOKENS]
        inputs = dict(question)
        asked = inputs["input_ids"].shape
        for name, values in question.items():
            if values.shape == asked:
                filler = torch.full_like(answer, int(name == "attention_mask"))
                inputs[name] = torch.cat([values, answer if name == "input_ids" else filler], 1)
        device = self._runtime.device
        return {name: values.to(device) for name, values in inputs.items()}, answer.to(device)
