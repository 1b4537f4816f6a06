"""Captions, and parts of the evidence, written by a chat model: a local one or a server's."""

from dataclasses import replace
from functools import partial
from typing import Any

from eventa_search.captioning.generative.prompting import Prompts
from eventa_search.captioning.generative.replies import is_cut_in_thought, plain_prose
from eventa_search.captioning.language import LANGUAGES
from eventa_search.captioning.protocol import CaptionRequest
from eventa_search.errors import ModelError
from eventa_search.models.chat.protocol import ChatModel
from eventa_search.recipes.caption import CaptionSettings

_PART_WORDS = {"summary": 80, "questions": 35, "description": 50, "reasoning": 80}
_QUESTIONS = ("What happened?", "Who was involved?", "Where and when?", "Why does it matter?")
_TOKENS_TO_REASON = 4096


class GenerativeCaptioner:
    def __init__(self, model: ChatModel, settings: CaptionSettings) -> None:
        self._model, self._settings = model, settings
        self._prompts = Prompts(settings)

    def caption(self, request: CaptionRequest) -> str:
        """With `caption.reasoning`, the model first reasons in steps, and is then shown them."""
        notes = self._part("reasoning", request) if self._settings.reasoning else ""
        return self._ask("caption", request, notes=notes)

    def with_written_evidence(self, request: CaptionRequest) -> CaptionRequest:
        """Add the parts that `caption.generate` lists, where there is something to write from."""
        parts: dict[str, Any] = {}
        wanted, blind = self._settings.generate, replace(request, photo=None)
        if "summary" in wanted and request.evidence.text:
            parts["summary"] = self._part("summary", blind)
        if "questions" in wanted and request.evidence.text:
            answers = (self._part("questions", blind, question=text) for text in _QUESTIONS)
            parts["questions"] = tuple(zip(_QUESTIONS, answers, strict=True))
        if "description" in wanted and request.photo is not None:
            parts["description"] = self._part("description", request)
        return replace(request, evidence=replace(request.evidence, **parts))

    def _part(self, name: str, request: CaptionRequest, **values: str) -> str:
        return self._ask(name, replace(request, words=_PART_WORDS[name]), **values)

    def _ask(self, template: str, request: CaptionRequest, **values: str) -> str:
        seen = request if self._model.sees else replace(request, photo=None)
        question = self._prompts.question(template, seen, **values)
        language = LANGUAGES[request.evidence.language]
        reply = self._model.answer(question)
        # Steps that were asked for sound like reasoning, and go only into another prompt.
        is_thought = partial(
            is_cut_in_thought, language=request.evidence.language, by_sound=template != "reasoning"
        )
        if is_thought(reply) and self._settings.max_new_tokens is None:
            tokens = question.max_new_tokens + _TOKENS_TO_REASON
            reply = self._model.answer(replace(question, max_new_tokens=tokens))
        text = plain_prose(reply.text, language, is_cut=reply.is_cut)
        if text and not is_thought(reply):
            return text
        fault = "was cut off before it had a whole sentence" if reply.is_cut else "was empty"
        raise ModelError(
            f"the model's answer to {template}.txt {fault}. Raise caption.max_new_tokens, by a "
            "lot if the model reasons before it answers."
        )
