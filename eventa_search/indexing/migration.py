"""The one migration, from format 1 to format 2.

Its steps change the draft of the first write, so they are published with that write or not at all.
No step loads a model. One that outdates a stage's Lucene or FAISS files empties the stage's
`parts`, and they are derived again. A reader takes format 1 as it is, with no new table, and
knows it by `Manifest.format`.
"""

from collections.abc import Callable
from typing import Any

from eventa_search.index.draft import Draft
from eventa_search.index.folder import FORMAT_VERSION
from eventa_search.indexing.cards import update_cards
from eventa_search.recipes.loading import stored_recipe
from eventa_search.recipes.stages import LuceneStage, Stage

_STEPS: tuple[Callable[[Draft], None], ...] = ()


def migrate(draft: Draft) -> None:
    for step in _STEPS:
        step(draft)
    update_cards(draft, stored_recipe(draft.manifest.recipe).passage_words)
    draft.update(format=FORMAT_VERSION)


def rename_stage(draft: Draft, old: Stage, new: Stage) -> None:
    """Put `new` wherever the index names `old`. Vectors are kept, and Lucene files made again."""
    manifest = draft.manifest

    def renamed(record: Any, *fields: str, **also: Any) -> Any:
        changes = {field: new for field in fields if record and getattr(record, field) == old}
        return record.model_copy(update=changes | also) if changes else record

    outdated = {"parts": ()} if isinstance(new, LuceneStage) else {}
    names = [name for name, stage in stored_recipe(manifest.recipe).stages.items() if stage == old]
    in_recipe = manifest.recipe["stages"] | dict.fromkeys(names, new.model_dump(mode="json"))
    stages = (renamed(stage, "settings", **outdated) for stage in manifest.stages)
    draft.update(
        recipe={**manifest.recipe, "stages": in_recipe},
        # The index may hold `new` already, from another recipe.
        stages=tuple({stage.settings: stage for stage in stages}.values()),
        left_out=tuple(renamed(stage, "settings") for stage in manifest.left_out),
        adapter=renamed(manifest.adapter, "photo_stage", "text_stage"),
        trained_adapter=renamed(manifest.trained_adapter, "photo_stage", "text_stage"),
    )
