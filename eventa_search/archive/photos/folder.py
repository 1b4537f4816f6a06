"""Finding a photo's file in the user's folder."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from functools import cached_property, partial
from pathlib import Path

from eventa_search.archive.files import PathLike
from eventa_search.archive.photos.listing import Listing, is_system_folder, list_folder
from eventa_search.archive.photos.sidecar import Sidecar
from eventa_search.errors import InputError, PhotoError
from eventa_search.imaging.raw import RAW_SUFFIXES
from eventa_search.values import Photo

PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
    | {".png", ".tif", ".tiff", ".webp"}
    | RAW_SUFFIXES
)
# A web address, a drive letter, or a path from the top of some file system.
_ROOTED = re.compile(r"(?:[A-Za-z][A-Za-z\d+.-]*:)?/")
# WordPress's pages show a resized copy of the photo that was uploaded.
WEB_SIZE = re.compile(r"(?:-\d+x\d+|-scaled){1,2}$")


class PhotoFolder:
    """A folder of photos, nested or not. It is listed once, when first needed."""

    def __init__(self, root: PathLike) -> None:
        self.root = Path(root).resolve()
        if not self.root.is_dir():
            raise InputError(f"{root} is not a folder. Name the folder that holds the photos.")

    def locate(self, photo: Photo) -> str:
        """The photo's file, as a POSIX path relative to `root`."""
        given = os.fspath(photo.path or photo.id)
        reference = given.replace("\\", "/")
        if _ROOTED.match(reference):
            found = next(filter(None, map(self._by_tail, _at_any_size(reference))), [])
            if not found:
                raise PhotoError(f"{given!r} is outside the photo folder, which has no such file")
        else:
            reference = posixpath.normpath(reference)
            if reference.split("/")[0] == "..":
                raise PhotoError(f"{given!r} is outside the photo folder")
            matching = partial(self._matching, anywhere=not photo.path and "/" not in reference)
            found = next(filter(None, map(matching, _at_any_size(reference))), [])
        if not found:
            raise PhotoError(f"no file for {reference!r} in the photo folder")
        if len(found) > 1:
            raise PhotoError(f"both {found[0]} and {found[1]} match; give the photo a path")
        self.check_inside(found[0])
        return found[0]

    def check_inside(self, file: str) -> None:
        if not self._is_inside(file):
            raise PhotoError(f"{file} is a link that leads outside the photo folder")

    @cached_property
    def files(self) -> list[str]:
        """Every photo file, sorted. Of a RAW+JPEG pair, only the JPEG."""
        return [f for f in self._listing.files if _has_suffix(f) and f not in self._raw_twins]

    def passes_over(self, file: str) -> bool:
        """Is the file in a bin or a snapshot, or the raw twin of another?"""
        return file in self._raw_twins or any(map(is_system_folder, file.split("/")[:-1]))

    def is_unreachable(self, file: str) -> bool:
        """Is it in a subfolder that cannot be listed just now, such as a disk that is unplugged?"""
        return file.startswith(tuple(self._listing.unreachable))

    def sidecar(self, file: str) -> Sidecar | None:
        """`a.jpg.xmp`, as darktable and digiKam name it, or else Adobe's `a.xmp`."""
        if not self._sidecars:
            return None
        stem = _folded(_without_suffix(file))
        own, twin = _folded(file), self._twin_of.get(stem)
        for name in (own, stem, twin and _folded(twin)):
            found = self._sidecars.get(name or "")
            if found and self._is_inside(found) and _is_file(self.root / found):
                return Sidecar(self.root / found, bool(twin) and not _is_raw(file) and name != own)
        return None

    def _is_inside(self, file: str) -> bool:
        real = Path(os.path.realpath(self.root / file))
        return real.is_relative_to(self.root) or any(map(real.is_relative_to, self._listing.linked))

    @cached_property
    def _listing(self) -> Listing:
        return list_folder(self.root)

    @cached_property
    def _sidecars(self) -> dict[str, str]:
        files = (file for file in self._listing.files if file.lower().endswith(".xmp"))
        return {_folded(_without_suffix(file)): file for file in files}

    @cached_property
    def _raw_twins(self) -> set[str]:
        """The raw files with the folder and name of another photo, which stands for them."""
        photos = [file for file in self._listing.files if _has_suffix(file)]
        chosen: dict[str, str] = {}
        for file in sorted(photos, key=_is_raw):
            chosen.setdefault(_folded(_without_suffix(file)), file)
        return {f for f in photos if _is_raw(f) and chosen[_folded(_without_suffix(f))] != f}

    @cached_property
    def _twin_of(self) -> dict[str, str]:
        return {_folded(_without_suffix(file)): file for file in sorted(self._raw_twins)}

    @cached_property
    def _by_path(self) -> dict[str, list[str]]:
        return self._grouped([_without_suffix(file) for file in self.files])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return self._grouped([posixpath.basename(_without_suffix(file)) for file in self.files])

    def _grouped(self, keys: list[str]) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for key, file in zip(keys, self.files, strict=True):
            groups[_folded(key)].append(file)
        return dict(groups)

    def _matching(self, reference: str, *, anywhere: bool) -> list[str]:
        """The files that the reference names most exactly. With `anywhere`, in any subfolder."""
        groups = self._by_name if anywhere else self._by_path
        stems = [reference, _without_suffix(reference)] if _has_suffix(reference) else [reference]
        found = [file for stem in stems for file in groups.get(_folded(stem), ())]
        # A file that the listing leaves out, such as one with no extension, can still be named.
        if not found and _is_file(self.root / reference):
            return [reference]
        if not _is_raw(reference):
            found = [file for file in found if not _is_raw(file)] or found
        if len(found) < 2:
            return found
        distances = [_distance(reference, file, anywhere) for file in found]
        least = min(distances)
        return [file for file, distance in zip(found, distances, strict=True) if distance == least]

    def _by_tail(self, reference: str) -> list[str]:
        """An export names a photo by its place on another machine. Only the end can match here."""
        path = Path(posixpath.normpath(reference))
        if path.is_relative_to(self.root):
            return self._matching(path.relative_to(self.root).as_posix(), anywhere=False)
        parts = [part for part in path.parts if part.strip("/")]
        if ".." in reference.split("/"):
            return []
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        return next(filter(None, (self._matching(tail, anywhere=False) for tail in tails)), [])


def _at_any_size(reference: str) -> list[str]:
    """The name, and then those that WordPress gives the upload which it is a copy of."""
    stem, suffix = posixpath.splitext(reference)
    uploads = [WEB_SIZE.sub("", stem) + end + suffix for end in ("", "-scaled")]
    return list(dict.fromkeys([reference, *uploads])) if _has_suffix(reference) else [reference]


def possible_twins(file: str) -> list[str]:
    """The paths that the other half of a RAW+JPEG pair could have."""
    if not _is_raw(file):
        return []
    suffixes = (spelling for suffix in PHOTO_SUFFIXES for spelling in (suffix, suffix.upper()))
    return [_without_suffix(file) + suffix for suffix in suffixes]


def _distance(reference: str, file: str, anywhere: bool) -> int:
    """How much must be overlooked for the file to match: its folder, letter case, its extension."""
    name = posixpath.basename(file) if anywhere else file
    spellings = (name, _without_suffix(name))
    matches = (
        file == reference,
        _composed(reference) in map(_composed, spellings),
        _folded(reference) in map(_folded, spellings),
        True,
    )
    return matches.index(True)


def _is_raw(name: str) -> bool:
    return posixpath.splitext(name)[1].lower() in RAW_SUFFIXES


def _has_suffix(name: str) -> bool:
    return posixpath.splitext(name)[1].lower() in PHOTO_SUFFIXES


def _is_file(path: Path) -> bool:
    # Unlike Path.is_file, this answers False for a name that is too long or cannot be reached.
    return os.path.isfile(path)  # noqa: PTH113


def _without_suffix(file: str) -> str:
    return posixpath.splitext(file)[0]


def _composed(name: str) -> str:
    """macOS stores an accented letter as two characters, where a CMS writes one."""
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return _composed(_composed(name).casefold())
