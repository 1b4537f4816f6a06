"""Photos to check in one go: a folder of them, or a table that names them."""

import os
from dataclasses import dataclass
from pathlib import Path

from eventa_search.archive.formats.tables import as_written, read_table
from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.errors import InputError, PhotoError
from eventa_search.values import Photo

_PHOTO_COLUMNS = (
    *("photo", "path", "file", "filename", "file_name", "image", "photo_path", "image_path"),
    *("query_id", "query_index", "image_index"),
)
_CLAIMED_DATE = "claimed_date"


@dataclass(frozen=True)
class BatchRow:
    """`cells` are the user's own. `name` is the photo as they wrote it."""

    cells: dict[str, str]
    name: str
    claimed_date: str = ""


@dataclass(frozen=True)
class PhotoBatch:
    folder: PhotoFolder
    columns: tuple[str, ...]
    rows: list[BatchRow]

    def file(self, row: BatchRow) -> Path:
        """A row's photo: a path, absolute or from the table's folder, or a name in that folder."""
        if not row.name:
            raise PhotoError("the row names no photo.")
        if "://" in row.name:
            raise PhotoError(f"{row.name} is an address. Save the photo, and name its file.")
        for name in (row.name, row.name.replace("\\", "/")):
            # Unlike Path.is_file, this answers False for a name that no file could have.
            if os.path.isfile(self.folder.root / name):  # noqa: PTH113
                return self.folder.root / name
        return self.folder.root / self.folder.locate(Photo(row.name))


def read_photo_batch(
    path: Path, *, leaving_out: Path | None = None, encoding: str | None = None
) -> PhotoBatch:
    """`leaving_out` is a subfolder that holds results, and no photos to check."""
    if path.is_dir():
        folder = PhotoFolder(path)
        skipped = leaving_out and leaving_out.resolve()
        files = [file for file in folder.files if (folder.root / file).parent != skipped]
        if not files:
            raise InputError(f"{path} holds no photos.")
        return PhotoBatch(folder, ("photo",), [BatchRow({"photo": f}, f) for f in files])
    table = read_table(path, (*_PHOTO_COLUMNS, _CLAIMED_DATE), encoding=encoding)
    photo, claimed = table.required_column(_PHOTO_COLUMNS), table.column([_CLAIMED_DATE])
    given = ({name: as_written(cell) for name, cell in row.cells.items()} for row in table.rows)
    rows = [BatchRow(cells, cells[photo], cells[claimed] if claimed else "") for cells in given]
    return PhotoBatch(PhotoFolder(path.parent), table.columns, rows)
