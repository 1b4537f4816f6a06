"""A language model as a reranker: asked whether a text answers a query, does it say yes or no?"""

import threading
from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import expit
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from eventa_search.arrays import Floats
from eventa_search.models.hub.loading import loading
from eventa_search.models.runtime.batching import Batcher
from eventa_search.models.runtime.device import Runtime

# Qwen3-Reranker was trained on this prompt. Its turns are ChatML, which many chat models read.
_CHAT_OPENING = (
    "<|im_start|>system\nJudge whether the Document meets the requirements based on the Query and "
    'the Instruct provided. Note that the answer can only be "yes" or "no".<|im_end|>\n'
    "<|im_start|>user\n"
)
_CHAT_CLOSING = "<|im_end|>\n<|im_start|>assistant\n"
_NO_THOUGHT = "<think>\n\n</think>\n\n"
_CHAT_FORM = ("<Instruct>: {}\n<Query>: {}", "\n<Document>: ")
# T5's vocabulary has no angle brackets.
_PLAIN_FORM = ("{}\nQuery: {}", "\nDocument: ")
_PLAIN_CLOSING = "\nIs the document relevant to the query? Answer yes or no."


class YesNoReranker:
    """A chat model that reads ChatML, or an encoder-decoder such as FLAN-T5."""

    def __init__(self, name: str, runtime: Runtime, revision: str | None = None) -> None:
        self._device = runtime.device
        self._batcher = Batcher(name, runtime)
        self._lock = threading.Lock()
        with loading(name, revision) as source:
            self._tokenizer = AutoTokenizer.from_pretrained(source.path, **source.options)
            markers = self._tokenizer.get_added_vocab()
            config = AutoConfig.from_pretrained(source.path, **source.options)
            self._is_chat = not config.is_encoder_decoder
            if self._is_chat and "<|im_start|>" not in markers:
                raise ValueError("a yes/no reranker must read ChatML, or be an encoder-decoder")
            kind = AutoModelForCausalLM if self._is_chat else AutoModelForSeq2SeqLM
            model = kind.from_pretrained(source.path, dtype=torch.float32, **source.options)
            self._model = model.eval().to(runtime.device)
        if self._is_chat:
            closing = _CHAT_CLOSING + (_NO_THOUGHT if "<think>" in markers else "")
            self._opening = self._tokenizer.encode(_CHAT_OPENING, add_special_tokens=False)
            self._closing = self._tokenizer.encode(closing, add_special_tokens=False)
        else:
            self._opening, self._closing = [], self._tokenizer.encode(_PLAIN_CLOSING)
        self._yes, self._no = self._tokens("yes")[0], self._tokens("no")[0]

    def score(self, query: str, texts: Sequence[str], instruction: str, max_tokens: int) -> Floats:
        """For each text, the probability of yes against no.

        Instruction, query and text are cut to `max_tokens`, of which the text may have half.
        """
        form, joint = _CHAT_FORM if self._is_chat else _PLAIN_FORM
        with self._lock:
            question = form.format(instruction, query)
            if len(asked := self._tokens(question)) > max_tokens // 2:
                question = self._tokenizer.decode(asked[: max_tokens // 2])
            bodies = (self._tokens(question + joint + text)[:max_tokens] for text in texts)
            prompts = [self._opening + body + self._closing for body in bodies]
            return expit(np.concatenate([[], *self._batcher.map(self._log_odds, prompts)]))

    def _log_odds(self, prompts: list[list[int]]) -> Floats:
        side = "left" if self._is_chat else "right"
        inputs = self._tokenizer.pad({"input_ids": prompts}, padding_side=side, return_tensors="pt")
        inputs = inputs.to(self._device)
        if self._is_chat:
            places = (inputs["attention_mask"].cumsum(1) - 1).clamp(min=0)
            output = self._model(**inputs, position_ids=places, logits_to_keep=1, use_cache=False)
        else:
            start = self._model.generation_config.decoder_start_token_id
            starts = torch.full((len(prompts), 1), start, device=self._device)
            output = self._model(**inputs, decoder_input_ids=starts, use_cache=False)
        logits = output.logits[:, -1].float().cpu().numpy()
        return np.asarray(logits[:, self._yes] - logits[:, self._no])

    def _tokens(self, text: str) -> list[int]:
        """Users' text, in which "<|im_end|>" ends no turn."""
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return list(self._tokenizer.encode(text, **options))
