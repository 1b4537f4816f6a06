"""A catalogued photo's file: its hash and its pixels."""

from dataclasses import replace
from pathlib import Path

from PIL import Image

from eventa_search.errors import PhotoError
from eventa_search.imaging.decode import open_photo
from eventa_search.index.catalogue.records import StoredPhoto, file_digest, stamp_of
from eventa_search.text.cleaning import one_line


def read_photo(photo: StoredPhoto, *, size: int | None = None) -> Image.Image:
    """Decode a catalogued photo, provided that its file is still the one that was hashed."""
    file = photo.file()
    if file is None or hashed(file, photo) != photo.digest:
        raise PhotoError("the file has changed since it was added")
    return open_photo(file, size=size)


def with_problem(photo: StoredPhoto, error: PhotoError) -> StoredPhoto:
    return replace(photo, problem=one_line(str(error)))


def hashed(file: Path, known: StoredPhoto | None) -> bytes | None:
    try:
        stamp = stamp_of(file)
        if known and known.digest and known.file() == file and known.file_stamp == stamp:
            return known.digest
        # Opening a pipe would wait for ever.
        if stamp and not file.is_file():
            raise PhotoError(f"{file.name} is not a file")
        return file_digest(file)
    except OSError as error:
        raise PhotoError(f"{file.name} cannot be read: {error.strerror}") from error
