"""Match the catalogue's photos to their files."""

import os
import posixpath
from collections.abc import Container, Mapping, Set
from dataclasses import replace
from itertools import chain, count

from eventa_search.archive.photos.embedded import read_description
from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.encoding.photo_reading import hashed, read_photo, with_problem
from eventa_search.errors import InputError, PhotoError
from eventa_search.index.catalogue.records import (
    StoredPhoto,
    description_to_json,
    stamp_of,
)
from eventa_search.index.draft import Draft
from eventa_search.progress import progress
from eventa_search.text.cleaning import one_line
from eventa_search.values import Photo


def changed_photos(
    draft: Draft,
    named: Mapping[str, str | None],
    folder: PhotoFolder | None,
    *,
    added: Set[str],
    is_folder_named: bool = True,
) -> list[StoredPhoto]:
    """Find the files of the photos that the articles `added` name, and of any that lack one.

    `named` gives each id the path that the archive has for it, if any.
    """
    known = draft.photos()
    wanted = {id: photo.reference for id, photo in known.items() if _is_lost(photo, folder)}
    for id, path in named.items():
        wanted[id] = path or (known[id].reference if id in known else None)
    taken, changed = known.keys() | named.keys(), []
    for id, reference in progress(wanted.items(), label="Finding photos", unit="photos"):
        before = known.get(id)
        found = _look_for(StoredPhoto(id, reference), before, folder, draft)
        if before and before.loose:
            if before.file() != found.file() and before.digest != found.digest:
                # An article's photo takes the id, and the loose one goes on under another.
                changed.append(with_free_id(before, taken))
                taken.add(changed[-1].id)
        elif before and _is_sound(before) and found.digest != before.digest:
            if id not in named:
                # Only the very same photo can stand in for one that has moved.
                continue
            # A JPEG made from a raw file takes over from it.
            if not (folder and folder.passes_over(before.path or "")):
                _refuse_clash(before, found, draft.articles_showing(id) - added)
            is_namesake = found.root != before.root and reference == before.reference
            if is_namesake and not is_folder_named and is_in_place(before):
                # Correcting last year's story must not give it tonight's IMG_0001.
                continue
        if found != before:
            changed.append(found)
    return changed


def with_free_id(photo: StoredPhoto, taken: Container[str]) -> StoredPhoto:
    """Name a loose photo after its path, as plainly as the ids already taken allow."""
    path = photo.path or ""
    longest = f"{posixpath.basename(photo.root or '')}/{path}"
    numbered = (f"{longest} ({number})" for number in count(2))
    names = map(one_line, chain([posixpath.splitext(path)[0], path, longest], numbered))
    return replace(photo, id=next(name for name in names if name and name not in taken))


def no_longer_loose(draft: Draft) -> list[str]:
    """The loose photos whose file an article has taken up under another id."""
    photos = [photo for photo in draft.photos().values() if photo.path]
    used = {f"{photo.root}/{photo.path}" for photo in photos if not photo.loose}
    return [photo.id for photo in photos if photo.loose and f"{photo.root}/{photo.path}" in used]


def examined(
    photo: StoredPhoto, folder: PhotoFolder, path: str, known: StoredPhoto | None
) -> StoredPhoto:
    """The photo as its file is now. What is `known` of the same file is not worked out again."""
    file, stamp = folder.root / path, stamp_with_sidecar(folder, path)
    photo = StoredPhoto(
        photo.id, photo.reference, str(folder.root), path, stamp=stamp, loose=photo.loose
    )
    try:
        folder.check_inside(path)
        photo = replace(photo, digest=hashed(file, known))
        is_same = known is not None and known.digest == photo.digest
        is_read = is_same and known and _sidecar_stamp(known) == _sidecar_stamp(photo)
        embedded = known.embedded if known and is_read else _embedded(photo, folder, path)
        photo = replace(photo, embedded=embedded)
        if known and known.problem and is_same:
            read_photo(photo)
    except PhotoError as error:
        return with_problem(photo, error)
    return photo


def _is_sound(photo: StoredPhoto) -> bool:
    return photo.digest is not None and photo.problem is None


def _is_lost(photo: StoredPhoto, folder: PhotoFolder | None) -> bool:
    """Is it skipped, or gone from a folder other than the one that is being looked in?

    Loose photos are left to the scan of their folder.
    """
    if photo.loose:
        return False
    if not _is_sound(photo):
        return True
    return folder is not None and photo.root != str(folder.root) and not is_in_place(photo)


def is_in_place(photo: StoredPhoto) -> bool:
    return os.path.isfile(photo.file() or "")  # noqa: PTH113


def _refuse_clash(before: StoredPhoto, found: StoredPhoto, others: Set[str]) -> None:
    """Two cameras both make an IMG_0001, and the second must not replace the first unnoticed."""
    if others and found.file() not in (None, before.file()) and is_in_place(before):
        raise InputError(
            f"photo {found.id} is {before.file()} in article {min(others)}, and a different "
            f"file, {found.file()}, is now given that id. Give the new photo its own id or, to "
            "correct the old one, replace or remove its file."
        )


def _look_for(
    photo: StoredPhoto, known: StoredPhoto | None, folder: PhotoFolder | None, draft: Draft
) -> StoredPhoto:
    if folder is None and draft.manifest.photo_folder is None:
        return photo
    try:
        if folder is None:
            raise PhotoError("the photo folder has moved; name it with --images")
        path = folder.locate(Photo(photo.id, photo.reference))
    except PhotoError as error:
        # A folder of tonight's photos need not hold last year's.
        is_elsewhere = known and _is_sound(known) and known.reference == photo.reference
        return replace(known, loose=False) if known and is_elsewhere else with_problem(photo, error)
    return examined(photo, folder, path, known)


def _embedded(photo: StoredPhoto, folder: PhotoFolder, path: str) -> str | None:
    try:
        return description_to_json(read_description(folder.root / path, folder.sidecar(path)))
    except PhotoError:
        # An article's photo is judged when it is decoded, which an index of text alone never does.
        if photo.loose:
            raise
        return None


def stamp_with_sidecar(folder: PhotoFolder, path: str) -> str | None:
    own, sidecar = stamp_of(f"{folder.root}/{path}"), folder.sidecar(path)
    return own and f"{own} {stamp_of(sidecar.file) if sidecar else '-'}"


def _sidecar_stamp(photo: StoredPhoto) -> str:
    return (photo.stamp or "").partition(" ")[2]
