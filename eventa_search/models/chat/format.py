"""A question as a transformers chat model's tokens, the same for answering and for training."""

import re
from typing import Any

from transformers import (
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING,
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoProcessor,
    AutoTokenizer,
)

from eventa_search.models.chat.protocol import LONGEST_PHOTO_SIDE, Question
from eventa_search.models.hub.sources import ModelSource

_REASONING = re.compile("think|reasoning", re.IGNORECASE)


class ChatFormat:
    """Make it, and load its model, inside `loading`."""

    def __init__(self, source: ModelSource) -> None:
        self._source = source
        config = AutoConfig.from_pretrained(source.path, **source.options)
        self.sees = type(config) in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        reader = AutoProcessor if self.sees else AutoTokenizer
        self.processor = reader.from_pretrained(source.path, **source.options)
        if not self.processor.chat_template:
            raise ValueError("it has no chat template. Choose an instruction-tuned model")
        self.may_reason = bool(_REASONING.search(str(self.processor.chat_template)))
        self._control_token = _control_tokens(getattr(self.processor, "tokenizer", self.processor))
        # SmolVLM would also read up to 16 tiles of the photo, each as slowly as the whole.
        if self.sees and hasattr(self.processor.image_processor, "do_image_splitting"):
            self.processor.image_processor.do_image_splitting = False

    def load_model(self, **options: Any) -> Any:
        kind = AutoModelForImageTextToText if self.sees else AutoModelForCausalLM
        return kind.from_pretrained(self._source.path, **self._source.options, **options)

    def tokens(self, question: Question, answer: str | None = None) -> Any:
        """The model's inputs: up to where it would begin its answer, or with that answer too."""
        # One turn, because some chat templates refuse a system message.
        turns = [self._turn("user", f"{question.system}\n\n{question.prompt}")]
        if self.sees and question.photo is not None:
            photo = question.photo.copy()
            photo.thumbnail((LONGEST_PHOTO_SIDE, LONGEST_PHOTO_SIDE))
            turns[0]["content"].insert(0, {"type": "image", "image": photo})
        if answer is not None:
            turns.append(self._turn("assistant", answer))
        return self.processor.apply_chat_template(
            turns,
            add_generation_prompt=answer is None,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        )

    def _turn(self, role: str, text: str) -> dict[str, Any]:
        text = self._control_token.sub(" ", text)
        return {"role": role, "content": [{"type": "text", "text": text}] if self.sees else text}


def _control_tokens(tokenizer: Any) -> re.Pattern[str]:
    """Strings such as "[INST]" that the tokenizer would read as a command, not as text."""
    special = (token.content for token in tokenizer.added_tokens_decoder.values() if token.special)
    return re.compile("|".join(map(re.escape, special)) or "(?!)")
