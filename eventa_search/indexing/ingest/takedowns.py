"""What was deleted stays out until it is restored. Only hashes are kept, so `compact` still erases.

A photo is known again by any of its marks: its file's content, its place, its pixels or its id.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace

from eventa_search.archive.photos.folder import possible_twins
from eventa_search.errors import PhotoError
from eventa_search.imaging.decode import opened
from eventa_search.index.catalogue.records import DIGEST_BYTES, StoredPhoto, digest, stamp_of
from eventa_search.index.draft import Draft

_SHAPE_BYTES = 4
_LEAST_SIDE = 256


class Takedowns:
    """One write's view. What it has itself deleted with an article, an article may bring back.

    `replaced` are the photos of an index that is being overwritten, which count as indexed.
    """

    def __init__(self, draft: Draft, replaced: Collection[StoredPhoto] = ()) -> None:
        self._draft, self._replaced = draft, replaced
        self._replaced_places = {photo.place for photo in replaced}
        self._articles = set(draft.withdrawn_articles.entries())
        self._replaceable: set[bytes] = set()
        self._orphans: dict[str, StoredPhoto] = {}
        self.photos_kept_out: set[bytes] = set()
        self._read_marks()

    def take_down(
        self,
        article_ids: Iterable[str],
        photos: Collection[StoredPhoto],
        orphans: Collection[StoredPhoto],
    ) -> None:
        """`orphans` are the photos that only these articles used."""
        articles = {id_mark(id) for id in article_ids}
        self._draft.withdrawn_articles.put(dict.fromkeys(articles, b""))
        self._articles |= articles
        self._replaceable |= articles
        self._orphans |= {photo.id: photo for photo in orphans}
        marks: dict[bytes, bytes] = {}
        for photo in [*orphans, *photos]:
            # Cameras reuse names, so an id that no story holds any longer is set free.
            is_held = not photo.loose and photo.id not in self._orphans
            marks |= dict.fromkeys(marks_of(photo, by_id=is_held), _key(photo))
        self._draft.withdrawn_photos.put(marks)
        self._read_marks()

    def keeps_out(self, article_id: str) -> bool:
        mark = id_mark(article_id)
        return mark in self._articles and mark not in self._replaceable

    def let_in(self, article_ids: Iterable[str]) -> None:
        marks = self._articles.intersection(map(id_mark, article_ids)) if self._articles else set()
        self._draft.withdrawn_articles.drop(marks)
        self._articles -= marks

    def has_deleted_file(self, photo: StoredPhoto) -> bool:
        """Is this the place of a deleted photo? If so, its file need not be opened."""
        if not self._marks or photo.place in self._replaced_places:
            return False
        # A pair's raw file comes to light when its JPEG is removed from the disk.
        paths = [photo.path, *possible_twins(photo.path or "")]
        marks = (self._marks.get(replace(photo, path=path).place) for path in paths)
        key = next(filter(None, marks), None)
        if key:
            self.photos_kept_out.add(key)
        return key is not None

    def admitted(self, photos: Iterable[StoredPhoto], *, restore: bool) -> list[StoredPhoto]:
        """Those that may enter the index. A copy that is already in it stays."""
        if not self._marks:
            return list(photos)
        known = [photo for photo in (*self._draft.photos().values(), *self._replaced) if photo.path]
        places, contents = {photo.place for photo in known}, {photo.digest for photo in known}
        admitted, restored, learnt = [], set(), dict[bytes, bytes]()
        for photo in photos:
            orphan = None if photo.loose else self._orphans.pop(photo.id, None)
            if orphan and photo.problem and orphan.reference == photo.reference:
                # Its file is in an earlier night's folder.
                photo = orphan
            if orphan:
                restored.add(_key(orphan))
            key = self._by_name(photo, is_indexed=photo.place in places)
            if not key and photo.place not in places and photo.digest not in contents:
                key = self._by_content(photo)
            if key and (restore or key in restored):
                restored.add(key)
            elif key:
                self.photos_kept_out.add(key)
                learnt |= dict.fromkeys(marks_of(photo, by_id=not photo.loose), key)
                continue
            admitted.append(photo)
        self._draft.withdrawn_photos.put(learnt)
        self._draft.withdrawn_photos.drop(m for m, key in self._marks.items() if key in restored)
        self._read_marks()
        return admitted

    def _by_name(self, photo: StoredPhoto, *, is_indexed: bool) -> bytes | None:
        by_place = self._marks.get(photo.place) if photo.path and not is_indexed else None
        return by_place or (None if photo.loose else self._marks.get(id_mark(photo.id)))

    def _by_content(self, photo: StoredPhoto) -> bytes | None:
        if photo.digest in self._contents:
            return photo.digest
        return self._marks.get(_pixel_mark(photo, self._shapes) or b"")

    def _read_marks(self) -> None:
        self._marks = self._draft.withdrawn_photos.entries()
        self._contents = set(self._marks.values())
        self._shapes = {mark[:_SHAPE_BYTES] for mark in self._marks if len(mark) > DIGEST_BYTES}


def id_mark(item_id: str) -> bytes:
    return digest(item_id.encode())


def marks_of(photo: StoredPhoto, *, by_id: bool) -> list[bytes]:
    marks = [photo.place, _pixel_mark(photo)] if photo.path else []
    return [*filter(None, marks), *[id_mark(photo.id)] * (by_id or not photo.path)]


def _key(photo: StoredPhoto) -> bytes:
    return photo.digest or id_mark(photo.id)


def _pixel_mark(photo: StoredPhoto, shapes: Collection[bytes] | None = None) -> bytes | None:
    """A hash that editing a caption leaves as it is. A photo of none of `shapes` is not decoded."""
    file = photo.file()
    if file is None or photo.digest is None or stamp_of(file) != photo.file_stamp:
        return None
    with suppress(PhotoError), opened(file) as image:
        shape = digest(repr(image.size).encode())[:_SHAPE_BYTES]
        if shapes is None or shape in shapes:
            image.draft(None, (_LEAST_SIDE, _LEAST_SIDE))
            return shape + digest(image.tobytes() + bytes(image.getpalette() or ()))
    return None
