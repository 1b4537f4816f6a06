"""Bring the catalogue into step with a photo folder: its new, changed, moved and removed files."""

import logging
import os
from dataclasses import replace

from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.index.draft import Draft
from eventa_search.indexing.ingest.photo_files import (
    examined,
    is_in_place,
    stamp_with_sidecar,
    with_free_id,
)
from eventa_search.indexing.ingest.quiet_edits import QuietEdits
from eventa_search.indexing.ingest.takedowns import Takedowns
from eventa_search.indexing.ingest.vanishing import check_not_vanished, is_under
from eventa_search.progress import progress

logger = logging.getLogger(__name__)


def scan_folder(
    draft: Draft, folder: PhotoFolder, takedowns: Takedowns, *, restore: bool, prune: bool
) -> None:
    """A file that nothing has touched since the last scan is not opened."""
    scan = _Scan(draft, folder, takedowns, restore)
    for path in progress(folder.files, label="Scanning photos", unit="files"):
        scan.visit(path)
    scan.finish(prune=prune)


class _Scan:
    def __init__(
        self, draft: Draft, folder: PhotoFolder, takedowns: Takedowns, restore: bool
    ) -> None:
        self._draft, self._folder, self._root = draft, folder, str(folder.root)
        self._known, self._edits = draft.photos(), QuietEdits(draft, folder)
        self._takedowns, self._restore = takedowns, restore
        self._unseen: dict[str, list[StoredPhoto]] = {}
        for photo in self._known.values():
            if photo.root and photo.path:
                self._unseen.setdefault(f"{photo.root}/{photo.path}", []).append(photo)
        self._changed: list[StoredPhoto] = []
        self._new: list[StoredPhoto] = []

    def visit(self, path: str) -> None:
        file = f"{self._root}/{path}"
        stamp = stamp_with_sidecar(self._folder, path)
        is_touched = self._edits.may_have_changed(path)
        if claims := self._unseen.pop(file, None):
            for known in claims:
                if known.stamp != stamp or known.problem or is_touched:
                    trusted = replace(known, stamp=None) if is_touched else known
                    self._note(examined(known, self._folder, path, trusted), known)
            return
        if any(p.root != self._root for p in self._unseen.get(os.path.realpath(file), ())):
            # It is in a linked folder that was named by itself, too.
            return
        photo = StoredPhoto("", root=self._root, path=path, stamp=stamp, loose=True)
        if self._restore or not self._takedowns.has_deleted_file(photo):
            self._new.append(examined(photo, self._folder, path, None))

    def finish(self, *, prune: bool) -> None:
        absent = [photo for claims in self._unseen.values() for photo in claims]
        new, moved = self._follow_moves(absent)
        gone = [p for p in absent if p.id not in moved and self._is_removed(p, prune)]
        if not prune:
            missing, found = [p for p in gone if not is_in_place(p)], {p.digest for p in new}
            check_not_vanished(self._folder.root, self._known.values(), missing, found)
        new = self._takedowns.admitted(new, restore=self._restore)
        self._draft.delete_photos(photo.id for photo in gone if photo.loose)
        taken = self._known.keys() - {photo.id for photo in gone if photo.loose}
        taken.update(self._draft.withheld_photos())
        for photo in new:
            self._changed.append(with_free_id(photo, taken))
            taken.add(self._changed[-1].id)
        self._draft.put_photos(self._changed)
        self._edits.record()
        _report(gone)

    def _note(self, found: StoredPhoto, known: StoredPhoto) -> None:
        if found != known:
            self._changed.append(found)

    def _follow_moves(self, absent: list[StoredPhoto]) -> tuple[list[StoredPhoto], set[str]]:
        """Returns the files that are new after all, and the ids of the photos that have moved."""
        by_digest: dict[bytes | None, list[StoredPhoto]] = {}
        for photo in absent:
            by_digest.setdefault(photo.digest, []).append(photo)
        new, moved = [], set()
        for file in self._new:
            twins = by_digest.get(file.digest, []) if file.digest else []
            movers = [p for p in twins if p.id not in moved and _has_moved(p, file)]
            for photo in movers:
                moved.add(photo.id)
                there = replace(photo, root=file.root, path=file.path, stamp=file.stamp)
                self._note(replace(there, embedded=file.embedded), photo)
            if not movers:
                new.append(file)
        return new, moved

    def _is_removed(self, photo: StoredPhoto, prune: bool) -> bool:
        """Another folder's photos are that folder's business."""
        if not is_under(self._folder.root, photo):
            return False
        path = f"{photo.root}/{photo.path}".removeprefix(f"{self._root}/")
        if photo.loose and photo.root == self._root and self._folder.passes_over(path):
            return True
        return not is_in_place(photo) and (prune or not self._folder.is_unreachable(path))


def _has_moved(photo: StoredPhoto, file: StoredPhoto) -> bool:
    """The same path in another folder is a move, even if the old folder is still there.

    A loose photo is named after its path, so under another path it is a new photo.
    """
    return photo.path == file.path or not (photo.loose or is_in_place(photo))


def _report(gone: list[StoredPhoto]) -> None:
    if loose := [photo for photo in gone if photo.loose]:
        logger.warning(
            "Loose photos removed, since their files are gone or passed over: %d, such as %s.",
            len(loose),
            loose[0].file(),
        )
    if used := [photo for photo in gone if not photo.loose]:
        logger.warning(
            "Photos that stay in their articles, though their files are gone: %d, such as %s.",
            len(used),
            used[0].file(),
        )
