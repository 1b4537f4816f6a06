"""A camera's raw file, as the preview that the camera put in it."""

import io
import os
import re
from pathlib import Path

from PIL import ExifTags, Image

RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc", ".mef"}
    | {".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf"}
    | {".srw"}
)
_TIFF = re.compile(rb"II\*\0|MM\0\*")
_OTHER_RAW = re.compile(
    rb"IIR[OS]|MMOR|IIU\0|FUJIFILM|\0MRM|.{4}ftypcrx |II.{4}HEAPCCDR", re.DOTALL
)
# LibRaw's number for each turn, and Exif's.
_ORIENTATIONS = {1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}


def raw_preview(photo: str | os.PathLike[str] | bytes) -> Image.Image | None:
    """None if the photo is no raw file. An upload has no name, so its content decides."""
    if not isinstance(photo, bytes) and Path(photo).suffix.lower() in (".tif", ".tiff"):
        return None
    with io.BytesIO(photo) if isinstance(photo, bytes) else Path(photo).open("rb") as file:
        header = file.read(16)
        if not (_TIFF.match(header) or _OTHER_RAW.match(header)):
            return None
        import rawpy

        file.seek(0)
        try:
            with rawpy.imread(file) as raw:
                preview, turn, taken = raw.extract_thumb().data, raw.sizes.flip, raw.other.timestamp
        except rawpy.LibRawError as error:
            # Most raw files begin as a TIFF does.
            is_raw = not isinstance(photo, bytes) and Path(photo).suffix.lower() in RAW_SUFFIXES
            if _TIFF.match(header) and not is_raw:
                return None
            raise ValueError("it is a raw file with no preview that can be read") from error
    is_jpeg = isinstance(preview, bytes)
    image = (
        Image.open(io.BytesIO(preview), formats=["JPEG"]) if is_jpeg else Image.fromarray(preview)
    )
    exif = image.getexif()
    if "exif" not in image.info and taken.year > 1970:
        exif[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
        image.info["exif"] = exif.tobytes()
    exif.setdefault(ExifTags.Base.Orientation, _ORIENTATIONS.get(turn, 1))
    # The file itself is of no type that a browser shows.
    image.format = "RAW"
    return image
