"""Which stages a write adds to an index, and which it leaves out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from eventa_search.errors import InputError, RecipeError
from eventa_search.index.manifest import LeftOut, StageRecord
from eventa_search.index.workbench import Workbench
from eventa_search.recipes.loading import stored_recipe
from eventa_search.recipes.recipe import Recipe
from eventa_search.recipes.stages import Stage, TextStage


@dataclass(frozen=True)
class StageRequest:
    """`names` picks stages of the recipe. With None, all are wanted if `whole_recipe` is set.

    `others` are stages of other recipes that are wanted too, with their names.
    """

    recipe: Recipe
    names: Collection[str] | None
    whole_recipe: bool
    others: Mapping[Stage, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        unknown = [name for name in self.names or () if name not in self.recipe.stages]
        if unknown or (self.names is not None and not self.names):
            raise RecipeError(
                f"there is no stage called {', '.join(unknown) or repr('')}. "
                f"This recipe has: {', '.join(self.recipe.stages)}."
            )


def new_stages(draft: Workbench, request: StageRequest) -> list[StageRecord]:
    """The stages to start now. Those passed over are recorded in the draft with the reason."""
    waiting = [stage for stage in draft.manifest.left_out if stage.awaits_photos]
    wanted = {stage.settings: stage.name for stage in waiting}
    known = {stage.settings for stage in draft.manifest.left_out}
    for name, settings in request.recipe.stages.items():
        if name in request.names if request.names is not None else request.whole_recipe:
            wanted[settings] = name
        elif request.whole_recipe and not (settings in known or draft.manifest.find(settings)):
            leave_out(draft, LeftOut(name=name, settings=settings, reason="not asked for"))
    wanted |= {stage: name for stage, name in request.others.items() if stage not in wanted}
    started, folder = [], draft.manifest.photo_folder
    for settings, name in wanted.items():
        if draft.manifest.find(settings):
            continue
        if settings.unit == "photo" and folder is None:
            reason = "no photo folder was given"
            leave_out(
                draft, LeftOut(name=name, settings=settings, reason=reason, awaits_photos=True)
            )
        elif settings.unit == "photo" and not Path(folder or "").is_dir():
            raise InputError(
                f"stage {name} needs the photos, and {folder} has moved. Name it with --images."
            )
        else:
            if isinstance(settings, TextStage):
                _check_chunks(name, settings, stored_recipe(draft.manifest.recipe).passage_words)
            started.append(StageRecord(name=name, settings=settings))
    if not started and not draft.manifest.stages:
        raise InputError("the stages asked for need photos. Name their folder with --images.")
    return started


def leave_out(draft: Workbench, stage: LeftOut) -> None:
    stages = {known.settings: known for known in (*draft.manifest.left_out, stage)}
    draft.update(left_out=tuple(stages.values()))


def take_in(draft: Workbench, stage: StageRecord) -> None:
    others = (known for known in draft.manifest.left_out if known.settings != stage.settings)
    draft.update(left_out=tuple(others))
    draft.put_stage(stage)


def _check_chunks(name: str, stage: TextStage, passage_words: int) -> None:
    if stage.is_finer_than(passage_words):
        raise RecipeError(
            f"stage {name} has chunks that start closer together than the index's passages "
            f"({passage_words} words). Raise its chunk_words, or build with lower passage_words."
        )
