"""Tell photos that were removed from photos on a disk that is not mounted."""

import os
from collections import Counter
from collections.abc import Collection, Container
from functools import cache
from pathlib import Path

from eventa_search.errors import InputError
from eventa_search.index.catalogue.records import StoredPhoto

# Emptying a small subfolder by hand is common, and a disk of its own holds more than this.
_FEWEST_ON_A_DISK = 20


def check_not_vanished(
    root: Path,
    known: Collection[StoredPhoto],
    gone: Collection[StoredPhoto],
    found: Container[object],
) -> None:
    """Refuse to lose most of a folder's photos, or all those in a part that cannot be seen.

    `gone` are the `known` photos whose files are not there, and `found` is the new files' digests.
    """
    lost = [photo for photo in gone if photo.digest is None or photo.digest not in found]
    if not any(photo.loose for photo in lost):
        return
    covered = sum(is_under(root, photo) for photo in known)
    if 2 * len(lost) > covered:
        raise _refusal(f"{len(lost):,} of the {covered:,} photos in {root} are gone")
    nearest = cache(_nearest_folder)
    files = filter(None, (photo.file() for photo in lost if photo.loose))
    for folder, count in Counter(nearest(file.parent) for file in files).items():
        if not os.access(folder, os.R_OK | os.X_OK) or not folder.is_dir():
            raise _refusal(f"{folder}, which held {count:,} photos, cannot be read")
        if count >= _FEWEST_ON_A_DISK and not any(folder.iterdir()):
            raise _refusal(f"{folder}, which held {count:,} photos, is empty")


def is_under(root: Path, photo: StoredPhoto) -> bool:
    return f"{photo.root}/".startswith(f"{root}/")


def _nearest_folder(folder: Path) -> Path:
    """A link to a disk that is not there counts."""
    return next(path for path in (folder, *folder.parents) if os.path.lexists(path))


def _refusal(cause: str) -> InputError:
    return InputError(
        f"{cause}, so nothing was changed. Is the disk or share mounted? If the photos were "
        "removed on purpose, pass --prune (in Python, prune=True)."
    )
