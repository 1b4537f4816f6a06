"""Compacting and repairing."""

import logging
from collections.abc import Collection

from eventa_search.archive.files import PathLike
from eventa_search.errors import StorageError
from eventa_search.index.check import Damage, find_damage
from eventa_search.index.folder import RESTORE, remove
from eventa_search.indexing.amending import holding
from eventa_search.indexing.build import Build
from eventa_search.indexing.rewriting import copy_live_rows, forget_parts
from eventa_search.indexing.session import WriteSession
from eventa_search.models.pool import ModelPool

logger = logging.getLogger(__name__)


def compact(path: PathLike, *, device: str | None = None) -> None:
    """Rewrite the index with only what is live, and remove the old files."""
    with holding(path) as session:
        # Copying damage would give it new checksums, and so hide it for good.
        damage = _mendable_damage(session)
        # An unfinished store may hold the vectors of articles that were deleted since.
        remove(session.folder.next_store())
        _compact(session, ModelPool(device), [fault.entry for fault in damage])


def repair(path: PathLike, *, device: str | None = None) -> list[Damage]:
    """Mend what `check` finds, and return it. Only lost vectors and fitted parts need a model."""
    with holding(path) as session:
        damage = _mendable_damage(session)
        kinds, entries = {d.kind for d in damage}, [d.entry for d in damage]
        if kinds == {"derived"}:
            forget_parts(session.draft, entries)
            _complete(session, ModelPool(device))
        elif kinds:
            _compact(session, ModelPool(device), entries)
        return damage


def _mendable_damage(session: WriteSession) -> list[Damage]:
    damage = find_damage(session.draft.snapshot())
    if damage and damage[0].kind == "catalogue":
        raise StorageError(f"{damage[0].description}. The catalogue cannot be repaired. {RESTORE}")
    return damage


def _compact(session: WriteSession, models: ModelPool, damaged: Collection[str]) -> None:
    source = session.draft
    trained = source.manifest.trained_adapter
    if trained and trained.file in damaged:
        logger.warning("The trained adapter is damaged, and is dropped. Run `train` again.")
        source.update(tuned={k: v for k, v in source.manifest.tuned.items() if k != "photos"})
    copy_live_rows(source, session.begin_store(source.manifest), without=damaged)
    _complete(session, models)


def _complete(session: WriteSession, models: ModelPool) -> None:
    build = Build(session.draft, models, session.replaced)
    session.draft.put_photos(build.encode([], strict=True))
    build.fit_and_derive()
    session.publish()
