"""The models of one searcher or writer, each loaded once, when first needed."""

import json
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload

import numpy as np
from PIL import Image

from eventa_search.arrays import Floats, unit_length
from eventa_search.errors import ModelError, ModelLoadError, RecipeError
from eventa_search.models.encoders.converted import convert_together
from eventa_search.models.hub.commits import at_commit, commit_on_disk
from eventa_search.models.runtime.device import Runtime, choose_runtime
from eventa_search.recipes.base import implementation
from eventa_search.recipes.check import EntailmentSettings
from eventa_search.recipes.own_steps import identity
from eventa_search.recipes.stages import (
    AttentionStage,
    ClipStage,
    EncoderStage,
    TextStage,
    VectorStage,
    VisionStage,
)

if TYPE_CHECKING:
    from eventa_search.models.encoders.attention import AttentionEncoder
    from eventa_search.models.encoders.clip import ClipEncoder
    from eventa_search.models.encoders.text import TextEncoder
    from eventa_search.models.encoders.vision import VisionEncoder
    from eventa_search.models.scorers.entailment import EntailmentModel

ModelT = TypeVar("ModelT")
Commits = Mapping[VectorStage, str | None]

# Reduced precision moves a vector by far less than this; other weights move it by far more.
_SAME_MODEL_COSINE = 0.97


class PassageEncoder(Protocol):
    def encode_passages(self, texts: Sequence[str]) -> Floats:
        """One raw vector a text."""

    def probe(self) -> Floats:
        """The vector of a fixed text."""


class PhotoEncoder(Protocol):
    @property
    def input_size(self) -> int: ...

    def prepare(self, image: Image.Image) -> Any:
        """The model's input for an RGB image. Threads may call this at once."""

    def encode(self, prepared: Sequence[Any]) -> Floats:
        """One raw vector a photo."""

    def probe(self) -> Floats:
        """The vector of a fixed photo."""


class ModelPool:
    def __init__(self, device: str | None = None) -> None:
        self.device = device
        self._allowed: dict[Hashable, dict[str, str]] = {}
        self._commits: dict[VectorStage, str | None] = {}
        self._loaded: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    @cached_property
    def runtime(self) -> Runtime:
        return choose_runtime(self.device)

    def allow_encoders(self, stages: Iterable[EncoderStage]) -> None:
        """Let these stages' own encoders run. The stages must be the caller's, not an index's."""
        for stage in stages:
            if not stage.encoder:
                continue
            by_model = self._allowed.setdefault(_own_encoder(stage), {})
            known = by_model.setdefault(stage.model, stage.encoder)
            if identity(known, {}) != identity(stage.encoder, {}):
                raise RecipeError(
                    f"two objects of {stage.encoder} have the model {stage.model!r}, by which "
                    "their vectors are known. Give each stage its own `model`."
                )

    def as_given(self, stage: VectorStage) -> VectorStage:
        """The stage with the caller's encoder, which may be an object that no index can hold."""
        if not stage.encoder:
            return stage
        if not (by_model := self._allowed.get(_own_encoder(stage))):
            given = f" with the parameters {json.dumps(stage.parameters)}" * bool(stage.parameters)
            raise ModelLoadError(
                f"the index names the encoder {stage.encoder}{given}, and code is never run on an "
                "index's word. If you trust it, pass a recipe that names it too, with --recipe."
            )
        # An earlier `model` may still have a stage, and its probe shows if the code still fits.
        code = by_model.get(stage.model) or next(iter(by_model.values()))
        return stage.model_copy(update={"encoder": code})

    def use_commits(self, commits: Commits) -> None:
        """Load each stage's model at the commit that its index was built with."""
        for stage, commit in commits.items():
            if self._commits.setdefault(stage, commit) != commit:
                with self._lock:
                    self._commits[stage] = commit
                    self._loaded = {}

    def commit(self, stage: VectorStage) -> str | None:
        """The commit that a loaded model came from, if it is from the hub."""
        return commit_on_disk(self._as_built(stage))

    def get(self, key: Hashable, load: Callable[[], ModelT]) -> ModelT:
        """The model kept under `key`. A failure to load is kept too, and is not tried again."""
        loaded = self._loaded
        if key not in loaded:
            with self._lock:
                try:
                    if key not in loaded:
                        loaded[key] = load()
                except ModelError as error:
                    loaded[key] = error
        model = loaded[key]
        if isinstance(model, ModelError):
            raise ModelLoadError(str(model)) from model
        return model

    @overload
    def encoder(self, stage: TextStage) -> "TextEncoder": ...
    @overload
    def encoder(self, stage: VisionStage) -> "VisionEncoder": ...
    @overload
    def encoder(self, stage: ClipStage) -> "ClipEncoder": ...
    @overload
    def encoder(self, stage: AttentionStage) -> "AttentionEncoder": ...
    def encoder(self, stage: VectorStage) -> Any:
        return self._encoder(stage)

    def passage_encoder(self, stage: VectorStage) -> PassageEncoder:
        return self._encoder(stage)

    def photo_encoder(self, stage: VectorStage) -> PhotoEncoder:
        return self._encoder(stage)

    def entailment(self, settings: EntailmentSettings) -> "EntailmentModel":
        from eventa_search.models.scorers.entailment import EntailmentModel

        return self.get(settings, lambda: EntailmentModel(settings, self.runtime))

    def convert(self, stages: Iterable[VectorStage]) -> None:
        """Convert these stages' models to int8 in one go, where each would be at its first use."""
        convert_together(map(self._as_built, stages), self.runtime)

    def probe(self, stage: VectorStage) -> Floats:
        """The model's vector for a fixed input."""
        self.as_given(stage)
        return self.get((stage, "probe"), lambda: self._probe(stage))

    def confirm(self, stage: VectorStage, stored_probe: Floats) -> None:
        """Make sure that the name still gives the weights that an index was built with."""
        if not same_weights(self.probe(stage), stored_probe):
            commit = self._commits.get(stage)
            weights = f"its revision {commit}" if commit else "those weights"
            raise ModelLoadError(
                f"model {stage.model} is not the one that this index was built with. Restore "
                f"{weights}, or build the index again with --overwrite."
            )

    def _encoder(self, stage: VectorStage) -> Any:
        given = self.as_given(stage)

        def load() -> Any:
            return _encoder_class(stage)(
                given if stage.encoder else self._as_built(stage), self.runtime
            )

        return self.get(stage, load)

    def _as_built(self, stage: VectorStage) -> VectorStage:
        return self.get((stage, "as built"), lambda: at_commit(stage, self._commits.get(stage)))

    def _probe(self, stage: VectorStage) -> Floats:
        vector = self._encoder(stage).probe()
        if not np.isfinite(vector).all():
            raise ModelError(f"model {stage.model} gives NaN. Try EVENTA_PRECISION=fp32.")
        return vector


def same_weights(probe: Floats, other: Floats) -> bool:
    same_size = probe.shape == other.shape
    return same_size and bool(unit_length(probe) @ unit_length(other) > _SAME_MODEL_COSINE)


def _own_encoder(stage: EncoderStage) -> Hashable:
    return stage.encoder, json.dumps(stage.parameters, sort_keys=True)


def _encoder_class(stage: VectorStage) -> Any:
    if place := stage.own_encoder_class if stage.encoder else stage.encoder_class:
        return implementation(place)
    raise RecipeError(f"a stage of kind {stage.kind} cannot have an encoder of your own.")
