"""Photos' widths and heights, as a viewer shows them."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from eventa_search.arrays import Ints
from eventa_search.errors import PhotoError
from eventa_search.index.catalogue.connection import Catalogue
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.index.catalogue.tables import Tables
from eventa_search.progress import progress

Size = tuple[int, int]


def photo_sizes(tables: Tables, rows: Ints, moved_to: Path | None) -> Ints:
    """A width and a height for each row, or zeros. Format 1 stored none, so its files are read."""
    stored = "SELECT row, width, height FROM photos JOIN photo_sizes USING (digest)"
    sizes = dict.fromkeys(rows.tolist(), (0, 0))
    if tables.has("photo_sizes"):
        found = tables.query(
            f"{stored} WHERE row IN (SELECT value FROM json_each(:rows))", rows=json.dumps([*sizes])
        )
        sizes |= {row: (width, height) for row, width, height in found}
    unread = [row for row, size in sizes.items() if not size[0] and tables.usable_photos[row]]
    for row, photo in zip(unread, tables.stored_photos(unread), strict=True):
        sizes[row] = _read(photo, moved_to) or (0, 0)
    return np.array([sizes[row] for row in rows.tolist()], np.int64).reshape(-1, 2)


def record_sizes(catalogue: Catalogue, photos: Iterable[StoredPhoto]) -> None:
    """A size belongs to a file's content, and so holds for every generation."""
    files = {photo.digest: photo for photo in photos if photo.digest and not photo.problem}
    is_known = "SELECT 1 FROM photo_sizes WHERE digest = ?"
    unknown = [key for key in files if not catalogue.query(is_known, [key])]
    unread = progress(unknown, label="Measuring photos", unit="photos")
    put_sizes(catalogue, {key: size for key in unread if (size := _read(files[key], None))})


def stored_sizes(catalogue: Catalogue) -> dict[bytes, Size]:
    return {key: (w, h) for key, w, h in catalogue.query("SELECT * FROM photo_sizes")}


def put_sizes(catalogue: Catalogue, sizes: dict[bytes, Size]) -> None:
    rows = [(key, *size) for key, size in sorted(sizes.items())]
    with catalogue.transaction() as sql:
        sql.executemany("INSERT OR IGNORE INTO photo_sizes VALUES (?, ?, ?)", rows)


def _read(photo: StoredPhoto, moved_to: Path | None) -> Size | None:
    if (file := photo.file(moved_to)) is None or not file.is_file():
        return None
    from eventa_search.imaging.decode import shown_size

    with suppress(PhotoError):
        return shown_size(file)
    return None
