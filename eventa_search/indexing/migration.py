"""The one migration, from format 1 to format 2.

Its steps change the draft of the first write, so they are published with that write or not at all.
No step loads a model. A reader takes format 1 as it is, with no new table, and knows it by
`Manifest.format`. Terms in the old spelling need no step: `derive` replaces them.
"""

from typing import Any

import numpy as np

from eventa_search.index.catalogue.sizes import record_sizes
from eventa_search.index.draft import Draft
from eventa_search.index.folder import FORMAT_VERSION
from eventa_search.index.manifest import FORMAT_1_SIGLIP, SIGLIP
from eventa_search.indexing.ingest.cards import update_cards
from eventa_search.indexing.ingest.takedowns import id_mark, marks_of
from eventa_search.recipes.loading import stored_recipe
from eventa_search.recipes.stages import ClipStage, VisionStage


def migrate(draft: Draft) -> None:
    _record_takedowns(draft)
    _keep_projections(draft)
    _rename_stage(draft, FORMAT_1_SIGLIP, SIGLIP)
    update_cards(draft, stored_recipe(draft.manifest.recipe).passage_words)
    record_sizes(draft.catalogue, draft.photos().values())
    draft.update(format=FORMAT_VERSION)


def _record_takedowns(draft: Draft) -> None:
    """Format 1 knew a deleted photo by its content alone, and a deleted article not at all.

    What has not been compacted away still shows their ids and places.
    """
    tables = draft.snapshot().tables
    ids, cards = np.array(tables.articles.ids, object), tables.articles.cards
    deleted = set(ids[~cards]) - set(ids[tables.articles.live])
    draft.withdrawn_articles.put(dict.fromkeys(map(id_mark, deleted), b""))
    withdrawn, marks = set(draft.withdrawn_photos.entries().values()), dict[bytes, bytes]()
    for photo in tables.stored_photos(np.flatnonzero(~tables.usable_photos)) if withdrawn else ():
        if photo.digest and photo.digest in withdrawn:
            marks |= dict.fromkeys(marks_of(photo, by_id=False), photo.digest)
    draft.withdrawn_photos.put(marks)


def _keep_projections(draft: Draft) -> None:
    """Without this count, the first write would encode edited copies to fit them again."""
    photos = int(draft.snapshot().tables.usable_photos.sum())
    for stage in draft.manifest.stages:
        if isinstance(stage.settings, VisionStage):
            draft.put_stage(stage.model_copy(update={"photos_at_last_fit": photos}))


def _rename_stage(draft: Draft, old: ClipStage, new: ClipStage) -> None:
    """Put `new` wherever the index names `old`. Its vectors are kept."""
    manifest = draft.manifest

    def renamed(record: Any) -> Any:
        return record.model_copy(update={"settings": new}) if record.settings == old else record

    names = [name for name, stage in stored_recipe(manifest.recipe).stages.items() if stage == old]
    in_recipe = manifest.recipe["stages"] | dict.fromkeys(names, new.model_dump(mode="json"))
    draft.update(
        recipe={**manifest.recipe, "stages": in_recipe},
        # The index may hold `new` already, from another recipe.
        stages=tuple({stage.settings: stage for stage in map(renamed, manifest.stages)}.values()),
        left_out=tuple(map(renamed, manifest.left_out)),
    )
