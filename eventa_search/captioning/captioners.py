"""The captioners by name, and the work on a batch that is the same for all of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from eventa_search.arrays import Floats, unit_length
from eventa_search.captioning.editing import EditedCaption, Editor
from eventa_search.captioning.extractive.captioner import ExtractiveCaptioner
from eventa_search.captioning.grounding import Grounds
from eventa_search.captioning.meaning import MeaningCheck
from eventa_search.captioning.normalising import Normaliser
from eventa_search.captioning.protocol import Captioner, CaptionRequest
from eventa_search.captioning.reading.windows import with_best_windows
from eventa_search.errors import RecipeError
from eventa_search.models.chat.pooled import local_chat_model, server_chat_model
from eventa_search.models.chat.protocol import ChatModel
from eventa_search.models.plugins import load_plugin
from eventa_search.models.pool import ModelPool
from eventa_search.parallel import in_threads
from eventa_search.recipes.caption import SMALL_VISION_MODEL
from eventa_search.recipes.own_steps import identity
from eventa_search.recipes.recipe import Recipe
from eventa_search.recipes.stages import TextStage

if TYPE_CHECKING:
    from eventa_search.captioning.generative.captioner import GenerativeCaptioner

Task = tuple[CaptionRequest, Grounds]


class CaptionWriter:
    """One captioner under one recipe's settings. `chosen` is its name, or the captioner itself."""

    def __init__(self, chosen: object, recipe: Recipe, models: ModelPool) -> None:
        settings = recipe.caption
        self._settings, self._entailment, self._models = settings, recipe.entailment, models
        self._main_model = settings.model, settings.revision
        self._is_remote = isinstance(chosen, str) and chosen == "server"
        self._captioner = _checked(self._named(chosen) if isinstance(chosen, str) else chosen)
        self._researcher = self._evidence_writer() if settings.generate else None
        self._editor = Editor(
            settings,
            Normaliser(self._embed, settings.deviation) if settings.length == "gaussian" else None,
            MeaningCheck(self._entail) if settings.check_meaning else None,
            fills=settings.fill and isinstance(chosen, str) and chosen in ("local", "server"),
        )

    def write(self, tasks: Sequence[Task]) -> list[tuple[CaptionRequest, EditedCaption]]:
        """Each request with the evidence that was added to it, and its caption."""
        return in_threads(self._write, tasks, self._settings.concurrency if self._is_remote else 1)

    def _write(self, task: Task) -> tuple[CaptionRequest, EditedCaption]:
        request, grounds = task
        if self._researcher:
            request = self._researcher.with_written_evidence(request)
        if count := self._settings.windows:
            size = self._settings.window_sentences
            evidence = with_best_windows(request.evidence, self._embed, count=count, size=size)
            request = replace(request, evidence=evidence)
        return request, self._editor.edit(self._captioner, request, grounds)

    def _entail(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        return self._models.entailment(self._entailment).probabilities(pairs)

    def _embed(self, texts: Sequence[str]) -> Floats:
        stage = TextStage(model=self._settings.encoder, revision=self._settings.encoder_revision)
        return unit_length(self._models.encoder(stage).encode_passages(texts))

    def _named(self, name: str) -> object:
        built_in: dict[str, Callable[[], Captioner]] = {
            "extractive": ExtractiveCaptioner,
            "local": lambda: self._generative(self._local(*self._main_model)),
            "server": lambda: self._generative(self._server(self._settings.model)),
        }
        if name in built_in:
            return built_in[name]()
        # They were written for the recipe's captioner, and a caller may choose another.
        parameters = self._settings.parameters if name == self._settings.captioner else {}
        return self._models.get(
            ("captioner", identity(name, parameters)),
            lambda: load_plugin("captioner", name, built_in, parameters),
        )

    def _evidence_writer(self) -> "GenerativeCaptioner":
        own = self._settings.evidence_model, self._settings.evidence_revision
        is_the_same = not own[0] or own == (self._settings.model, None)
        name, revision = self._main_model if is_the_same else own
        model = self._server(name) if self._is_remote else self._local(name, revision)
        if "description" in self._settings.generate and not model.sees:
            raise RecipeError(
                f"caption.generate asks for a description, and {name} is not given the photo. "
                "Set caption.evidence_model to a vision-language model."
            )
        return self._generative(model)

    def _generative(self, model: ChatModel) -> "GenerativeCaptioner":
        from eventa_search.captioning.generative.captioner import GenerativeCaptioner

        return GenerativeCaptioner(model, self._settings)

    def _local(self, name: str | None, revision: str | None) -> ChatModel:
        return local_chat_model(self._models, name or SMALL_VISION_MODEL, revision)

    def _server(self, name: str | None) -> ChatModel:
        return server_chat_model(self._models, name, self._settings)


def _checked(captioner: object) -> Captioner:
    if isinstance(captioner, type):
        raise RecipeError(f"captioner {captioner.__name__} is a class. Pass an instance of it.")
    if not isinstance(captioner, Captioner):
        raise RecipeError(
            f"{type(captioner).__name__} is not a captioner: it needs a method caption(request) "
            "that returns text."
        )
    return captioner
