"""A transformers chat model or vision-language model, run in this process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import LogitsProcessorList

from eventa_search.errors import ModelError
from eventa_search.models.chat.format import ChatFormat
from eventa_search.models.chat.protocol import Question, Reply
from eventa_search.models.hub.loading import loading
from eventa_search.models.runtime.device import Runtime

# Small models loop without it; much more, and they avoid the source's names.
_REPETITION_PENALTY = 1.05
# An answer takes every core, and changes a setting that the whole process shares.
_ONE_ANSWER_AT_A_TIME = threading.Lock()


class LocalChatModel:
    def __init__(self, name: str, revision: str | None, runtime: Runtime) -> None:
        self._name, self._device = name, runtime.device
        with loading(name, revision) as source:
            self._format = ChatFormat(source)
            # Generation is bound by memory, so the weights themselves are kept in low precision.
            self._model = self._format.load_model(dtype=runtime.precision).eval().to(runtime.device)
        self.sees = self._format.sees

    def answer(self, question: Question) -> Reply:
        with _ONE_ANSWER_AT_A_TIME, torch.inference_mode(), self._quick_steps() as steps:
            try:
                inputs = self._inputs(question)
                output = self._model.generate(
                    **inputs,
                    max_new_tokens=question.max_new_tokens,
                    do_sample=False,
                    repetition_penalty=_REPETITION_PENALTY,
                    logits_processor=steps,
                )
            except (RuntimeError, ValueError, IndexError) as error:
                raise ModelError(f"model {self._name} failed: {error}") from error
            new_tokens = output[0, inputs["input_ids"].shape[1] :]
            text = str(self._format.processor.decode(new_tokens, skip_special_tokens=True))
        is_cut = len(new_tokens) >= question.max_new_tokens and not self._ends(int(new_tokens[-1]))
        return Reply(text, is_cut, may_be_reasoning=self._format.may_reason)

    @contextmanager
    def _quick_steps(self) -> Iterator[LogitsProcessorList]:
        """In bf16, oneDNN reads a prompt fastest, and torch's own code writes twice as fast.

        A logits processor is first called between the two.
        """
        backend, was_enabled = torch.backends.mkldnn, torch.backends.mkldnn.enabled

        def leave_onednn(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            backend.enabled = False
            return scores

        gains = self._device.type == "cpu" and self._model.dtype == torch.bfloat16
        try:
            yield LogitsProcessorList([leave_onednn] if gains else [])
        finally:
            backend.enabled = was_enabled

    def _ends(self, token: int) -> bool:
        endings = self._model.generation_config.eos_token_id
        return token in (endings if isinstance(endings, list) else [endings])

    def _inputs(self, question: Question) -> Any:
        inputs = self._format.tokens(question).to(self._device)
        if "pixel_values" in inputs:
            inputs["pixel_values"] = inputs["pixel_values"].to(self._model.dtype)
        return inputs
