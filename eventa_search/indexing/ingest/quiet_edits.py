"""Notice an edit that leaves a file's size and time of change as they were.

Photo editors write a caption into XMP's padding, and many are set to keep the file's date. Only the
time of the file's status then moves. It also moves for a change of owner, so it is no part of the
photo's stamp: it only says which files to hash again.
"""

import time
from contextlib import suppress

from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.index.draft import Draft


class QuietEdits:
    def __init__(self, draft: Draft, folder: PhotoFolder) -> None:
        self._draft, self._folder = draft, folder
        self._began = time.time_ns()
        self._last = draft.manifest.scanned.get(str(folder.root))
        self._newest = self._last or 0

    def may_have_changed(self, path: str) -> bool:
        """Has the file or its sidecar been touched since the last scan?"""
        touched, sidecar = 0, self._folder.sidecar(path)
        for file in [self._folder.root / path, *([sidecar.file] if sidecar else [])]:
            with suppress(OSError):
                touched = max(touched, file.stat().st_ctime_ns)
        self._newest = max(self._newest, touched)
        return self._last is not None and touched > self._last

    def record(self) -> None:
        """A file that was touched during the scan is looked at by the next one too."""
        mark = {str(self._folder.root): min(self._newest, self._began)}
        self._draft.update(scanned=self._draft.manifest.scanned | mark)
