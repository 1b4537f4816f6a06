"""Which of a stage's networks have an int8 form, and where the cache keeps each."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

from eventa_search.errors import ModelError
from eventa_search.models.hub.clip_files import FOLDER_PREFIX
from eventa_search.models.hub.commits import stage_weights
from eventa_search.models.hub.loading import quietly
from eventa_search.models.hub.sources import (
    TRANSFORMERS_PREFIX,
    find_source,
    folder_on_disk,
    is_folder,
    model_folder,
)
from eventa_search.models.runtime.cache import Entry, convert
from eventa_search.models.runtime.device import Runtime
from eventa_search.recipes.check import EntailmentSettings
from eventa_search.recipes.stages import VectorStage

ModelT = TypeVar("ModelT")
NetworkName = Literal["passages", "patches", "clip_texts", "clip_photos", "entailment"]
Convertible = VectorStage | EntailmentSettings

# The probe is the output for a fixed photo in fp32. It tells the weights without running them.
TOKENIZER, SQUARE, PROBE = "tokenizer.json", "square.json", "probe.npy"

# For each kind of stage, its networks and the settings that shape them.
_NETWORKS: dict[str, dict[NetworkName, set[str]]] = {
    "text": {"passages": {"max_tokens"}},
    "vision": {"patches": {"size"}},
    "clip": {"clip_texts": {"pretrained"}, "clip_photos": {"pretrained"}},
    "entailment": {"entailment": set()},
}


def open_int8(
    stage: Convertible, network: NetworkName, runtime: Runtime, load: Callable[[Path], ModelT]
) -> ModelT | None:
    """Convert the network at its first use. None if torch must run it."""
    entry = _entry(stage, network) if runtime.prefers_int8 else None
    return entry.open(load) if entry else None


def convert_together(stages: Iterable[VectorStage], runtime: Runtime) -> None:
    """One converter for all these stages spares importing torch again for each."""
    entries: list[Entry | None] = []
    for stage in stages if runtime.prefers_int8 else ():
        # Loading the stage says why its model cannot be had.
        with suppress(ModelError):
            entries += [_entry(stage, network) for network in _NETWORKS.get(stage.kind, ())]
    convert(filter(None, entries))


def _entry(stage: Convertible, network: NetworkName) -> Entry | None:
    name = stage.model.removeprefix(TRANSFORMERS_PREFIX).removeprefix(FOLDER_PREFIX)

    def entry_for(folder: Path) -> Entry:
        settings = stage.model_dump(include=_NETWORKS[stage.kind][network])
        trusted = find_source(repository, stage.revision).trusted
        job = {"network": network, "stage": stage.model_dump()}
        return Entry(job, folder, {"network": network, "trusted": trusted, **settings})

    with quietly(name, stage.revision):
        weights = stage_weights(stage)
        repository = weights.repository if weights else name
        if weights is None:
            return entry_for(Path(name)) if is_folder(name) and not stage.encoder else None
        # A converted model has all its files, and asking the hub's client takes a second.
        folder = folder_on_disk(repository, stage.revision)
        if folder and (entry := entry_for(folder)).is_usable:
            return entry
        return entry_for(model_folder(repository, stage.revision, weights.files))
