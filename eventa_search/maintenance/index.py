"""Index: one method for each job on a whole index."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eventa_search.archive.files import PathLike
from eventa_search.index.check import Damage, find_damage
from eventa_search.index.folder import IndexFolder, storage_errors
from eventa_search.index.snapshot import Snapshot
from eventa_search.maintenance.summary import summarise
from eventa_search.recipes.loading import RecipeName, load_recipe

# Each job that writes is imported on first use, so that `info` starts sooner.
if TYPE_CHECKING:
    from eventa_search.index.manifest import Adapter
    from eventa_search.tuning.weights import Tuning


class Index:
    """An index that exists. It holds nothing open, so each call sees the newest generation."""

    def __init__(self, path: PathLike, *, device: str | None = None) -> None:
        self._folder = IndexFolder(path)
        self._folder.current_store()
        self._device = device

    @property
    def path(self) -> Path:
        return self._folder.path

    def info(self) -> dict[str, Any]:
        """What the index holds, as `index info --json` prints it."""
        with self._reading() as snapshot:
            return summarise(snapshot)

    def counts(self) -> dict[str, int]:
        """How many articles and photos there are. Unlike `info`, it opens no stage."""
        with self._reading() as snapshot:
            articles, photos = snapshot.tables.articles.searchable, snapshot.tables.usable_photos
            return {"articles": int(articles.sum()), "photos": int(photos.sum())}

    def check(self, *, repair: bool = False) -> list[Damage]:
        """The files that are missing, cut short or altered. `repair` also makes them again."""
        if repair:
            from eventa_search.maintenance import mending

            return mending.repair(self.path, device=self._device)
        with self._reading() as snapshot:
            return find_damage(snapshot)

    def finish(
        self,
        *,
        stages: Collection[str] | None = None,
        recipe: RecipeName | None = None,
        ray: str | None = None,
    ) -> None:
        """Encode what a deferred write left, and publish each stage as it is done.

        Searches and other writes go on meanwhile. `recipe` is only for your own encoders.
        """
        from eventa_search.indexing.finishing import finish

        own = load_recipe(recipe).own_encoders() if recipe else ()
        names = stages.split(",") if isinstance(stages, str) else stages
        finish(self.path, stages=names, own_encoders=own, device=self._device, ray=ray)

    def export_vectors(self, stage: str, path: PathLike) -> dict[str, int]:
        """Write a stage's vectors as Parquet or `.npy`. Returns how many inputs have one."""
        from eventa_search.maintenance.exchange.exporting import export_vectors

        with self._reading() as snapshot:
            return export_vectors(snapshot, stage, Path(path))

    def import_vectors(
        self,
        stage: str,
        path: PathLike,
        *,
        ids: PathLike | None = None,
        encoding: str | None = None,
        recipe: RecipeName | None = None,
    ) -> dict[str, int]:
        """Give an unfinished stage vectors from elsewhere, and finish it if none is lacking."""
        from eventa_search.maintenance.exchange.importing import import_vectors
        from eventa_search.models.pool import ModelPool

        models, id_file = ModelPool(self._device), Path(ids) if ids else None
        models.allow_encoders(load_recipe(recipe).own_encoders() if recipe else ())
        counts = import_vectors(
            self._folder, stage, Path(path), models, ids=id_file, encoding=encoding
        )
        if not counts["without a vector"]:
            self.finish(stages=[stage], recipe=recipe)
        return counts

    def duplicates(self, *, images: PathLike | None = None) -> list[tuple[str, ...]]:
        """Groups of the ids of photos that are copies of each other. `images` is a moved folder."""
        from eventa_search.archive.photos.folder import PhotoFolder
        from eventa_search.maintenance.duplicates import find_duplicates

        moved_to = None if images is None else PhotoFolder(images).root
        with self._reading() as snapshot:
            unfinished = [
                s.name for s in snapshot.manifest.unfinished() if s.settings.unit == "photo"
            ]
        self.finish(stages=unfinished)
        with self._reading() as snapshot:
            return find_duplicates(snapshot, moved_to, self._device)

    def compact(self) -> None:
        """Erase what was deleted or replaced, and return its space."""
        from eventa_search.maintenance import mending

        mending.compact(self.path, device=self._device)

    def train(self, pairs: PathLike, *, encoding: str | None = None) -> Adapter:
        """Learn from a table of captions and photo ids how captions describe photos."""
        from eventa_search.tuning.training import train

        self.finish()
        return train(self.path, pairs, encoding=encoding, device=self._device)

    def reset_training(self) -> None:
        from eventa_search.tuning.training import forget_training

        forget_training(self.path)

    def tune(
        self, truth: PathLike, *, queries: PathLike | None = None, encoding: str | None = None
    ) -> Tuning:
        """Fit the signals' weights to labelled queries, and keep them if they help."""
        from eventa_search.tuning.weights import tune

        self.finish()
        return tune(self.path, truth, queries=queries, encoding=encoding, device=self._device)

    def reset_tuning(self) -> None:
        from eventa_search.tuning.weights import forget_tuning

        forget_tuning(self.path)

    @contextmanager
    def _reading(self) -> Iterator[Snapshot]:
        with storage_errors(self.path), closing(Snapshot.newest(self._folder)) as snapshot:
            yield snapshot
