"""A chat model behind an OpenAI-compatible endpoint, such as vLLM, llama.cpp or Ollama."""

import base64
import io
import re
import time
from typing import TYPE_CHECKING, Any

import openai

from eventa_search.errors import ModelError, RecipeError
from eventa_search.models.chat.connection import ROUTE, connect
from eventa_search.models.chat.protocol import LONGEST_PHOTO_SIDE, Question, Reply
from eventa_search.recipes.caption import CaptionSettings

if TYPE_CHECKING:
    from PIL.Image import Image

_OUR_FIELDS = {"model", "messages", "stream"}
# Reasoning models refuse these two, in a message with these words. They are tried first all the
# same, since some servers know no other name for the limit, and sample unless they are told not to.
_REFUSALS = {"max_tokens": "max_completion_tokens", "temperature": "temperature"}
_ABOUT_THE_PHOTO = re.compile(r"image|vision|multi-?modal|must be a string", re.IGNORECASE)
_LOADING, _SECONDS_BETWEEN_TRIES = 503, 1.0


class ServerChatModel:
    def __init__(self, settings: CaptionSettings, model: str | None) -> None:
        self.sees = settings.send_photo
        self._client = connect(settings)
        self._url = str(self._client.base_url).rstrip("/") + ROUTE
        if model is None:
            raise RecipeError("name the server's model, as in --set caption.model=NAME.")
        for name in _OUR_FIELDS.intersection(settings.extra_body):
            raise RecipeError(f"caption.extra_body cannot set {name}, which the captioner sets.")
        self._model, self._settings = model, settings
        self._refused: frozenset[str] = frozenset()

    def answer(self, question: Question) -> Reply:
        try:
            completion = self._completion(question)
        except openai.APIStatusError as error:
            said = error.response.text
            is_blind = question.photo is not None and _ABOUT_THE_PHOTO.search(said)
            hint = " For a text-only model, set caption.send_photo=false." if is_blind else ""
            raise ModelError(
                f"{self._url} answered {error.status_code}: {_gist(said)}{hint}"
            ) from error
        except openai.APITimeoutError as error:
            raise ModelError(
                f"{self._url} did not answer in time. Raise caption.timeout, or lower "
                "caption.concurrency."
            ) from error
        except openai.APIConnectionError as error:
            raise ModelError(
                f"{self._url} cannot be reached: {error.__cause__}. Is the server running?"
            ) from error
        except (openai.OpenAIError, ValueError) as error:
            raise self._no_message(error) from error
        try:
            return self._reply(completion.choices[0])
        except (AttributeError, LookupError, TypeError) as error:
            raise self._no_message(completion) from error

    def _completion(self, question: Question) -> Any:
        """The client retries passing faults. This waits out a model's loading, which is longer."""
        deadline = time.monotonic() + self._settings.timeout
        messages: Any = _messages(question)
        while True:
            fields = self._fields(question)
            try:
                return self._client.chat.completions.create(
                    model=self._model, messages=messages, extra_body=fields
                )
            except openai.APIStatusError as error:
                if refused := self._refused_among(fields, error):
                    self._refused |= refused
                elif (
                    error.status_code == _LOADING
                    and self._settings.retries
                    and time.monotonic() < deadline
                ):
                    time.sleep(_SECONDS_BETWEEN_TRIES)
                else:
                    raise

    def _fields(self, question: Question) -> dict[str, Any]:
        extra, refused = self._settings.extra_body, self._refused
        limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        fields: dict[str, Any] = {} if "temperature" in refused else {"temperature": 0}
        if extra.keys().isdisjoint(["max_tokens", "max_completion_tokens"]):
            fields[limit] = question.max_new_tokens
        return fields | extra

    def _refused_among(self, fields: dict[str, Any], error: openai.APIStatusError) -> set[str]:
        """The fields that we chose to send, and that the server says this model does not take."""
        if error.status_code not in (400, 422):
            return set()
        said, ours = error.response.text, fields.keys() - self._settings.extra_body.keys()
        is_unsupported = re.search(r"unsupported|not supported", said, re.IGNORECASE)
        return {
            name
            for name, sign in _REFUSALS.items()
            if name in ours and (sign in said or (is_unsupported and name in said))
        }

    def _reply(self, choice: Any) -> Reply:
        message, reason = choice.message, choice.finish_reason
        if reason in ("content_filter", "abort", "error") or message.refusal:
            cause = _gist(message.refusal or reason)
            raise ModelError(f"{self._url} gave no whole answer: {cause}")
        content = message.content or ""
        parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
        text = "".join(part["text"] for part in parts if part.get("type", "text") == "text")
        has_own_reasoning = any(part.get("type", "text") != "text" for part in parts) or any(
            getattr(message, field, None) for field in ("reasoning", "reasoning_content")
        )
        return Reply(text, is_cut=reason == "length", may_be_reasoning=not has_own_reasoning)

    def _no_message(self, answer: object) -> ModelError:
        return ModelError(f"{self._url} did not answer with a chat message: {_gist(str(answer))}")


def _messages(question: Question) -> list[dict[str, Any]]:
    content: Any = question.prompt
    if question.photo is not None:
        image = {"type": "image_url", "image_url": {"url": _data_url(question.photo)}}
        content = [image, {"type": "text", "text": question.prompt}]
    return [{"role": "system", "content": question.system}, {"role": "user", "content": content}]


def _data_url(photo: "Image") -> str:
    small, file = photo.convert("RGB"), io.BytesIO()
    small.thumbnail((LONGEST_PHOTO_SIDE, LONGEST_PHOTO_SIDE))
    small.save(file, "JPEG", quality=90)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()


def _gist(text: str) -> str:
    return " ".join(text[:300].split()) or "(nothing)"
