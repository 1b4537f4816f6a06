"""The commit of a stage's model, which an index records so as to load the same weights again."""

from contextlib import suppress

from eventa_search.errors import ModelLoadError
from eventa_search.models.hub.clip_files import HubWeights, hub_weights
from eventa_search.models.hub.downloading import ANY_WEIGHTS
from eventa_search.models.hub.loading import quietly
from eventa_search.models.hub.recipe_models import NamedModel
from eventa_search.models.hub.sources import (
    TRANSFORMERS_PREFIX,
    cache_in_use,
    folder_on_disk,
    is_folder,
    model_folder,
)
from eventa_search.recipes.check import EntailmentSettings
from eventa_search.recipes.stages import ClipStage, VectorStage


def commit_on_disk(stage: VectorStage) -> str | None:
    """The commit that loading the stage reads. A folder or a user's encoder has none."""
    weights = stage_weights(stage)
    folder = folder_on_disk(weights.repository, stage.revision) if weights else None
    return folder.name if folder else None


def commit_of(model: NamedModel, built_with: str | None = None) -> str | None:
    """The commit that loading it reads, given that of its stage. None if none is downloaded."""
    if built_with and _is_on_disk(built_with):
        return built_with
    weights = hub_weights(model.name, model.pretrained) if model.is_open_clip else None
    name = weights.repository if weights else model.name
    folder = None if is_folder(name) else folder_on_disk(name, model.revision)
    return folder.name if folder else None


def at_commit(stage: VectorStage, commit: str | None) -> VectorStage:
    """The stage to load for an index that was built with this commit.

    If the commit cannot be had, that is the stage as it is named. Most commits change only a
    model's page, and the index's probe vector shows whether the weights are still the same.
    """
    if commit is None or not (_is_on_disk(commit) or _can_download(stage, commit)):
        return stage
    return stage.model_copy(update={"revision": commit})


def _is_on_disk(commit: str) -> bool:
    # Looking in every repository spares importing open_clip, to learn which one a tag means.
    return any(cache_in_use().glob(f"models--*/snapshots/{commit}"))


def _can_download(stage: VectorStage, commit: str) -> bool:
    with suppress(ModelLoadError), quietly(stage.model):
        if weights := stage_weights(stage):
            model_folder(weights.repository, commit, weights.files)
            return True
    return False


def stage_weights(stage: VectorStage | EntailmentSettings) -> HubWeights | None:
    """Where a stage's weights are on the hub, if they are."""
    name = stage.model.removeprefix(TRANSFORMERS_PREFIX)
    if stage.encoder or is_folder(name):
        return None
    if isinstance(stage, ClipStage) and name == stage.model:
        return hub_weights(name, stage.pretrained)
    return HubWeights(name, ANY_WEIGHTS)
