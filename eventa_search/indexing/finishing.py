"""Finishing an index: encode, fit and derive beside other writers, and lock only to publish."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from eventa_search.archive.files import PathLike
from eventa_search.errors import InputError, RecipeError, StorageError
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.index.draft import Draft
from eventa_search.index.folder import IndexFolder, remove, storage_errors
from eventa_search.index.manifest import Manifest, StageRecord
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.growing import LATE, late_cache
from eventa_search.index.vectors.inputs import row_count
from eventa_search.index.workbench import Workbench
from eventa_search.indexing.amending import holding
from eventa_search.indexing.build import Build
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.stages import EncoderStage, VisionStage

# So many of each later stage's inputs are encoded first, to tell the time that it will take.
_TRIAL = 16


def finish(
    path: PathLike,
    *,
    stages: Collection[str] | None = None,
    own_encoders: Iterable[EncoderStage] = (),
    device: str | None = None,
    ray: str | None = None,
) -> None:
    """Complete the named stages, or all. An index with nothing to finish is not written to."""
    folder, models = IndexFolder(path), ModelPool(device)
    models.allow_encoders(own_encoders)
    with storage_errors(folder.path):
        with closing(Snapshot.newest(folder)) as snapshot:
            _check_names(snapshot.manifest, stages or ())
            if not _waiting(snapshot.manifest, stages):
                return
        with folder.finishing_lock():
            has_begun = False
            while _take_a_step(folder, stages, models, ray, time_others=not (has_begun or ray)):
                has_begun = True


def _take_a_step(
    folder: IndexFolder,
    names: Collection[str] | None,
    models: ModelPool,
    ray: str | None,
    *,
    time_others: bool,
) -> bool:
    """Take the first waiting stage as far as the newest generation. False if none is waiting."""
    with closing(Snapshot.newest(folder)) as snapshot:
        if not (waiting := _waiting(snapshot.manifest, names)):
            return False
        bench = Workbench(snapshot.catalogue, snapshot.generation, snapshot.manifest, "finishing")
        record, *later = waiting
        # A photo is decoded once for all stages.
        together = [
            r for r in waiting if r == record or r.settings.unit == record.settings.unit == "photo"
        ]
        try:
            remove(bench.folder)
            if time_others and (others := [r for r in later if r not in together]):
                Build(bench, models, None, only=others).encode_trial(_TRIAL)
            build = Build(bench, models, None, ray=ray, only=together)
            if failed := build.encode([], strict=True):
                _skip_photos(folder, failed, models)
            else:
                build.finish_stage(record.settings)
                _publish(folder, bench, snapshot.manifest, record)
        except (OSError, StorageError):
            # A compaction has taken the vectors to a new store, and the work goes on there.
            if folder.current_store() == snapshot.store:
                raise
        finally:
            with suppress(OSError):
                remove(bench.folder)
    return True


def _waiting(manifest: Manifest, names: Collection[str] | None) -> list[StageRecord]:
    """Text first, which is quickest, and last the stages that need a fit."""
    wanted = (record for record in manifest.unfinished() if names is None or record.name in names)
    return sorted(
        wanted, key=lambda r: (r.settings.unit == "photo", isinstance(r.settings, VisionStage))
    )


def _check_names(manifest: Manifest, names: Iterable[str]) -> None:
    known = [record.name for record in manifest.stages]
    if unknown := [name for name in names if name not in known]:
        raise RecipeError(
            f"the index has no stage called {', '.join(unknown)}. It has: {', '.join(known)}."
        )


def _skip_photos(folder: IndexFolder, failed: Sequence[StoredPhoto], models: ModelPool) -> None:
    for root in {Path(photo.root) for photo in failed if photo.root}:
        if not root.is_dir() or not any(root.iterdir()):
            raise InputError(
                f"the photos cannot be encoded, since {root} is gone or empty. If they have moved, "
                f"run: eventa-search index add {folder.path} --images DIR"
            )
    with holding(folder.path, briefly=True) as session:
        live = session.draft.photos()
        session.draft.put_photos(p for p in failed if _is_same_file(live.get(p.id), p))
        Build(session.draft, models, None).derive_only()
        session.publish()


def _is_same_file(now: StoredPhoto | None, failed: StoredPhoto) -> bool:
    return now is not None and vars(now) == vars(failed) | {"problem": None}


def _publish(folder: IndexFolder, bench: Workbench, before: Manifest, old: StageRecord) -> None:
    """Rows that were added meanwhile leave the stage unfinished, for one more step."""
    with holding(folder.path, briefly=True) as session:
        draft, made = session.draft, bench.manifest.find(old.settings)
        assert made and made.vectors
        if draft.store != bench.store or old not in draft.manifest.stages:
            return
        parts = [p.model_copy(update={"folder": draft.adopt(p.folder, bench)}) for p in made.parts]
        changes = {
            "parts": tuple(parts),
            "projection": made.projection and draft.adopt(made.projection, bench),
            "unfinished": made.rows < row_count(draft.snapshot().tables, made.settings.unit),
        }
        draft.put_stage(made.model_copy(update=changes))
        if bench.manifest.adapter != before.adapter:
            _adopt_adapter(draft, bench)
        session.publish(report=False)
        with suppress(OSError):
            if not session.draft.manifest.unfinished():
                remove(draft.store / LATE)
            elif not changes["unfinished"]:
                remove(late_cache(draft.store, made.vectors))


def _adopt_adapter(draft: Draft, bench: Workbench) -> None:
    fitted = bench.manifest
    assert fitted.adapter
    draft.update(
        adapter=fitted.adapter.model_copy(update={"file": draft.adopt(fitted.adapter.file, bench)}),
        position_trust=fitted.position_trust,
        articles_at_last_fit=fitted.articles_at_last_fit,
    )
