"""A transformers chat model or vision-language model, run in this process."""

import threading
from typing import Any

import torch

from eventa_search.errors import ModelError
from eventa_search.models.chat.format import ChatFormat
from eventa_search.models.chat.protocol import Question, Reply
from eventa_search.models.hub.loading import loading
from eventa_search.models.runtime.device import Runtime

# Small models loop without it; much more, and they avoid the source's names.
_REPETITION_PENALTY = 1.05


class LocalChatModel:
    def __init__(self, name: str, revision: str | None, runtime: Runtime) -> None:
        self._name, self._device = name, runtime.device
        self._lock = threading.Lock()
        with loading(name, revision) as source:
            self._format = ChatFormat(source)
            # Generation is bound by memory, so the weights themselves are kept in low precision.
            self._model = self._format.load_model(dtype=runtime.precision).eval().to(runtime.device)
        self.sees = self._format.sees

    def answer(self, question: Question) -> Reply:
        with self._lock, torch.inference_mode():
            try:
                inputs = self._inputs(question)
                output = self._model.generate(
                    **inputs,
                    max_new_tokens=question.max_new_tokens,
                    do_sample=False,
                    repetition_penalty=_REPETITION_PENALTY,
                )
            except (RuntimeError, ValueError, IndexError) as error:
                raise ModelError(f"model {self._name} failed: {error}") from error
            new_tokens = output[0, inputs["input_ids"].shape[1] :]
            text = str(self._format.processor.decode(new_tokens, skip_special_tokens=True))
        is_cut = len(new_tokens) >= question.max_new_tokens and not self._ends(int(new_tokens[-1]))
        return Reply(text, is_cut, may_be_reasoning=self._format.may_reason)

    def _ends(self, token: int) -> bool:
        endings = self._model.generation_config.eos_token_id
        return token in (endings if isinstance(endings, list) else [endings])

    def _inputs(self, question: Question) -> Any:
        inputs = self._format.tokens(question).to(self._device)
        if "pixel_values" in inputs:
            inputs["pixel_values"] = inputs["pixel_values"].to(self._model.dtype)
        return inputs
