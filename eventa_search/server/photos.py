"""Photos as a browser can show them."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Literal

from PIL import Image

from eventa_search.errors import NotIndexedError, PhotoError
from eventa_search.imaging.decode import open_photo, opened
from eventa_search.index.catalogue.records import digest

Size = Literal["thumbnail", "large", "original"]

_THUMBNAIL_SIDE, _LARGE_SIDE = 560, 1400
_THUMBNAILS_KEPT, _LARGE_KEPT = 2048, 64
_UNSAFE_IN_A_NAME = re.compile(r'[\x00-\x1f\\:*?"<>|\ud800-\udfff]')


class PhotoCache:
    """Keeps the small copies last used. The key has the file's version, so none goes stale."""

    def __init__(self) -> None:
        self._thumbnail = lru_cache(_THUMBNAILS_KEPT)(_scaled_file)
        self._large = lru_cache(_LARGE_KEPT)(_scaled_file)

    def read(self, file: Path, indexed: bytes, version: str, size: Size) -> tuple[bytes, str]:
        """The bytes to send, and their media type."""
        if size == "large":
            return self._large(file, indexed, version, _LARGE_SIDE), "image/jpeg"
        # Made for an original too: that proves the file a photo, which a text-only build does not.
        thumbnail = self._thumbnail(file, indexed, version, _THUMBNAIL_SIDE)
        if size == "thumbnail":
            return thumbnail, "image/jpeg"
        content = _as_indexed(file, indexed)
        with opened(content) as image:
            # A camera's JPEG with a second picture inside is an MPO, a type unknown to browsers.
            kind = "JPEG" if image.format == "MPO" else str(image.format)
        return content, Image.MIME.get(kind, "application/octet-stream")


def download_name(file: Path) -> str:
    """The file's own name, less anything that another system would take for a folder or refuse."""
    return _UNSAFE_IN_A_NAME.sub("_", file.name)


@contextmanager
def serving(image_id: str) -> Iterator[None]:
    try:
        yield
    except (OSError, PhotoError) as error:
        cause = (
            f"its file cannot be read: {error.strerror}." if isinstance(error, OSError) else error
        )
        raise NotIndexedError(f"photo {image_id!r} cannot be served: {cause}") from error


def version_of(file: Path, indexed: bytes) -> str:
    """A name that changes with the file, so that no kept copy outlives it."""
    state = file.stat()
    return digest(indexed + f"{state.st_size} {state.st_mtime_ns}".encode()).hex()


def _as_indexed(file: Path, indexed: bytes) -> bytes:
    content = file.read_bytes()
    if digest(content) != indexed:
        raise PhotoError("its file has changed since it was indexed. Run `index add --images DIR`.")
    return content


def _scaled_file(file: Path, indexed: bytes, _version: str, side: int) -> bytes:
    return _scaled(open_photo(_as_indexed(file, indexed), size=side), side)


def _scaled(image: Image.Image, side: int) -> bytes:
    small, jpeg = image.copy(), io.BytesIO()
    small.thumbnail((side, side))
    small.save(jpeg, "JPEG", quality=82)
    return jpeg.getvalue()
