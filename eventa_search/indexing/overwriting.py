"""What a build takes over from the index that it overwrites."""

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.errors import StorageError
from eventa_search.index.draft import Draft, describe_file
from eventa_search.index.folder import is_passing
from eventa_search.index.manifest import Manifest, StageRecord
from eventa_search.index.vectors.inputs import photo_inputs
from eventa_search.index.vectors.raw import map_records, stored_probe
from eventa_search.indexing.ingest.photo_files import is_in_place
from eventa_search.indexing.ingest.rights import keep_rights
from eventa_search.indexing.ingest.vanishing import check_not_vanished, is_under
from eventa_search.indexing.rewriting import copied, copy_ledgers
from eventa_search.indexing.session import WriteSession
from eventa_search.models.pool import same_weights
from eventa_search.recipes.loading import stored_recipe
from eventa_search.recipes.stages import Stage

logger = logging.getLogger(__name__)

_NO_PART_OF_RANKING = {
    "description",
    "publication",
    "departures",
    "source",
    "caption",
    "entailment",
}


def begin_overwriting(
    session: WriteSession, fresh: Manifest, *, keep_recipe: bool
) -> "Overwriting | None":
    """Start the new store. None means that the old one is too damaged to give more than vectors."""
    try:
        old = session.continue_store()
        kept = ["columns", "date_order", *["recipe", "recipe_name", "own_scorers"] * keep_recipe]
        fresh = fresh.model_copy(update={name: getattr(old.manifest, name) for name in kept})
        copy_ledgers(old, session.begin_store(fresh))
    except StorageError as error:
        if is_passing(error):
            raise
        session.begin_store(fresh)
        logger.warning(
            "The old index cannot be read, so its takedowns, settings and training are not kept. "
            "Delete again whatever must stay out. (%s)",
            error.__cause__ or error,
        )
        return None
    return Overwriting(old, session.draft)


class Overwriting:
    def __init__(self, old: Draft, new: Draft) -> None:
        self._old, self._new = old, new
        self.photos = list(old.photos().values())
        recipes = (stored_recipe(draft.manifest.recipe) for draft in (old, new))
        before, after = (recipe.model_dump(exclude=_NO_PART_OF_RANKING) for recipe in recipes)
        self._ranks_alike = before == after

    def other_stages(self) -> dict[Stage, str]:
        """Those that were added from other recipes."""
        own = stored_recipe(self._old.manifest.recipe).stages.values()
        return {s.settings: s.name for s in self._old.manifest.stages if s.settings not in own}

    def with_its_vectors(self, stage: StageRecord) -> StageRecord:
        """A stage keeps its commit and, if it was renamed, its vector file of the old name."""
        old = self._old.manifest.find(stage.settings)
        if old is None:
            return stage
        return stage.model_copy(update={"vectors": old.vectors, "commit": old.commit})

    def check_photos(self, root: Path) -> None:
        """Every photo that is not found again leaves the index, as a loose one does in a scan."""
        known = self.photos
        gone = [photo for photo in known if is_under(root, photo) and not is_in_place(photo)]
        found = {photo.digest for photo in self._new.photos().values()}
        check_not_vanished(root, known, [replace(photo, loose=True) for photo in gone], found)

    def take_rights(self) -> None:
        tables = self._old.snapshot().tables
        loose = {photo.digest for photo in self._new.photos().values() if photo.loose}
        left = (p.id for p in self.photos if not p.loose and p.digest in loose)
        ids = sorted(set().union(*map(self._old.articles_showing, left)))
        keep_rights(self._new, tables, filter(None, map(tables.given_article, ids)))

    def take_fitted(self) -> None:
        """Call this once the vectors are made, since only they tell if a model has changed."""
        old, new = self._old.manifest, self._new.manifest
        for stage in old.stages:
            self._take_projection(stage)
        lost = [f"stage {stage.name}" for stage in old.stages if not new.find(stage.settings)]
        if old.photo_folder and not new.photo_folder:
            lost.append(f"the photos, as --images does not name {old.photo_folder}")
        tuned = dict(old.tuned) if self._ranks_alike else {}
        if trained := old.trained_adapter:
            if self._is_unchanged([trained.photo_stage, trained.text_stage], trained.file):
                file = copied(trained.file, self._old.store, self._new)
                self._new.update(trained_adapter=trained.model_copy(update={"file": file}))
            else:
                lost.append("the trained adapter, whose stages have changed (run `train` again)")
                tuned.pop("photos", None)
        if tuned != old.tuned:
            lost.append("tuned weights, which suited other settings (run `tune` again)")
        self._new.update(tuned=tuned)
        if lost:
            logger.warning("Not kept from the old index: %s.", "; ".join(lost))

    def _take_projection(self, old: StageRecord) -> None:
        """It stays if most of the photos are those that the old index had."""
        new = self._new.manifest.find(old.settings)
        if not (new and old.projection and self._is_unchanged([old.settings], old.projection)):
            return
        seen = set(map_records(self._old.store / str(old.vectors))["key"].tolist())
        keys = [key in seen for _, key, _ in photo_inputs(self._new.snapshot().tables, 0)]
        if keys and np.mean(keys) > 0.5:
            file = copied(old.projection, self._old.store, self._new)
            fit = {"projection": file, "photos_at_last_fit": old.photos_at_last_fit}
            self._new.put_stage(new.model_copy(update=fit))

    def _is_unchanged(self, stages: Collection[Stage], fitted: str) -> bool:
        """Is the fitted file sound, and do the stages have the weights that it was fitted for?"""
        file = self._old.store / fitted
        if not file.is_file() or describe_file(file) != self._old.manifest.files.get(fitted):
            return False
        pairs = ([_probe(draft, stage) for draft in (self._old, self._new)] for stage in stages)
        return all(a is not None and b is not None and same_weights(a, b) for a, b in pairs)


def _probe(draft: Draft, stage: Stage) -> Floats | None:
    record = draft.manifest.find(stage)
    return stored_probe(draft.store / record.vectors) if record and record.vectors else None
