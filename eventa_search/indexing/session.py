"""One writer's hold on an index: its lock, its draft, and the moment of publishing."""

import logging
import os
import uuid
from contextlib import closing, suppress
from pathlib import Path

from eventa_search.archive.formats.tables import write_table
from eventa_search.errors import StorageError
from eventa_search.index.catalogue.connection import Catalogue
from eventa_search.index.draft import Draft
from eventa_search.index.folder import FORMAT_VERSION, IndexFolder, remove, remove_store
from eventa_search.index.lucene.opened import lucene_cache
from eventa_search.index.manifest import Manifest
from eventa_search.index.snapshot import Snapshot
from eventa_search.indexing.migration import migrate

logger = logging.getLogger(__name__)

SKIPPED_REPORT = "skipped_photos.csv"
_PHOTOS_IN_A_WARNING = 3


class WriteSession:
    def __init__(self, path: str | os.PathLike[str], *, briefly: bool = False) -> None:
        self.folder = IndexFolder(path)
        self._lock = self.folder.lock(briefly=briefly)
        self._drafts: list[Draft] = []
        self.is_migrating = False

    @property
    def draft(self) -> Draft:
        return self._drafts[-1]

    @property
    def replaced(self) -> Path | None:
        """The store that publishing the draft would retire."""
        current = self.folder.published_store()
        return None if current == self.draft.store else current

    def continue_store(self) -> Draft:
        snapshot = Snapshot.newest(self.folder)
        self._remove_old_stores()
        self.is_migrating = snapshot.manifest.format < FORMAT_VERSION
        snapshot.catalogue.add_missing_tables()
        self._drafts.append(Draft(snapshot.catalogue, snapshot.generation, snapshot.manifest))
        if self.is_migrating:
            migrate(self.draft)
        return self.draft

    def begin_store(self, manifest: Manifest) -> Draft:
        store = self.folder.next_store()
        fresh = manifest.model_copy(update={"identity": uuid.uuid4().hex, "format": FORMAT_VERSION})
        self._drafts.append(Draft(Catalogue.create(store), 0, fresh))
        return self.draft

    def publish(self, *, report: bool = True) -> None:
        """With `report`, the photos that are skipped are listed again."""
        draft = self.draft
        is_new_store = self.folder.published_store() != draft.store
        if is_new_store or not draft.is_empty:
            draft.publish()
            self._drafts[-1] = Draft(draft.catalogue, draft.generation, draft.manifest)
        self.folder.point_to(draft.store)
        while len(self._drafts) > 1:
            self._drafts.pop(0).catalogue.close()
        self._remove_old_stores()
        if report:
            self._report_skipped(self.draft.snapshot())

    def close(self) -> None:
        """Let go. What is unpublished is dropped by the next writer, which keeps its vectors."""
        try:
            for draft in self._drafts:
                draft.catalogue.close()
                is_published = self.folder.published_store() == draft.store
                if not is_published and not (draft.store / "vectors").exists():
                    remove(draft.store)
        finally:
            self._drafts = []
            self._lock.close()

    def _remove_old_stores(self) -> None:
        for store in self.folder.old_stores():
            _remove_cached_copies(store)
            remove_store(store)

    def _report_skipped(self, snapshot: Snapshot) -> None:
        skipped, report = snapshot.tables.skipped_photos(), self.folder.path / SKIPPED_REPORT
        if not skipped:
            remove(report)
            return
        rows = [(photo.id, str(photo.file() or ""), photo.problem) for photo in skipped]
        write_table(report, ["photo", "file", "problem"], rows)
        first = "; ".join(
            f"{photo.id} ({photo.problem})" for photo in skipped[:_PHOTOS_IN_A_WARNING]
        )
        logger.warning("Photos skipped: %d, such as %s. All are in %s", len(skipped), first, report)


def _remove_cached_copies(store: Path) -> None:
    with suppress(StorageError, OSError), closing(Catalogue(store)) as catalogue:
        remove(lucene_cache(catalogue.newest_generation()[1].identity))
