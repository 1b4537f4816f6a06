"""Exif, which is a TIFF directory wherever it is kept."""

import re
from dataclasses import dataclass, field
from typing import IO, ClassVar

from PIL import ExifTags, TiffImagePlugin, TiffTags

from eventa_search.archive.photos.fields import Fields, decoded

_TAG = ExifTags.Base
_UTF_8_TYPE, _IMAGE_TITLE, _PHOTOGRAPHER = 129, 0xA436, 0xA437
_TEXTS: dict[str, list[int]] = {
    "caption": [_TAG.ImageDescription, _TAG.XPComment],
    "title": [_TAG.XPTitle, _IMAGE_TITLE],
    "creator": [_TAG.Artist, _PHOTOGRAPHER],
    "make": [_TAG.Make],
    "model": [_TAG.Model],
}
_WRITTEN_BY_WINDOWS = (_TAG.XPComment, _TAG.XPTitle, _TAG.XPKeywords)
_OFFSET = re.compile(r"[-+]\d\d:\d\d")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1f\ufffd]")
_TYPES = TiffImagePlugin.ImageFileDirectory_v2._load_dispatch


class _Directory(TiffImagePlugin.ImageFileDirectory_v2):
    """Pillow passes over a tag whose type it does not know, such as Exif 3's UTF-8."""

    _load_dispatch: ClassVar = {**_TYPES, _UTF_8_TYPE: _TYPES[TiffTags.UNDEFINED]}  # type: ignore[misc]


@dataclass(frozen=True)
class Tags:
    """The bytes of each tag of the first directory, and of the Exif directory."""

    values: dict[int, bytes] = field(default_factory=dict)
    is_big_endian: bool = False

    @classmethod
    def read(cls, tiff: IO[bytes]) -> "Tags":
        header = tiff.read(16)
        is_big_endian = header.startswith(b"MM")
        if header[2:4] not in (b"+\0", b"\0+"):
            # Olympus and Panasonic put their own number in a raw file's header.
            header = (b"MM\0*" if is_big_endian else b"II*\0") + header[4:8]
        first, nested = _Directory(header), _Directory(header)
        tiff.seek(first.next)
        first.load(tiff)
        values = dict(first._tagdata)
        if isinstance(offset := first.get(ExifTags.IFD.Exif), int):
            tiff.seek(offset)
            nested.load(tiff)
        return cls(values | nested._tagdata, is_big_endian)

    def text(self, tag: int) -> str:
        value = self.values.get(tag, b"")
        is_wide = tag in _WRITTEN_BY_WINDOWS
        text = value.decode("utf-16-le", "replace") if is_wide else decoded(value.split(b"\0")[0])
        return text.strip("\0 ")


def exif_fields(tags: Tags) -> Fields:
    texts = {name: [*filter(None, map(tags.text, some))] for name, some in _TEXTS.items()}
    return {
        **texts,
        "title": texts["title"][:1],
        "creator": texts["creator"][:1],
        "keywords": tags.text(_TAG.XPKeywords).split(";"),
        # The photographer's notice, and then the editor's.
        "copyright": [decoded(part) for part in tags.values.get(_TAG.Copyright, b"").split(b"\0")],
        "comment": [_user_comment(tags)],
        "date": [_time(tags, _TAG.DateTimeOriginal, _TAG.OffsetTimeOriginal)],
        "digitised": [_time(tags, _TAG.DateTimeDigitized, _TAG.OffsetTimeDigitized)],
    }


def _time(tags: Tags, time: int, offset: int) -> str:
    """An offset that is not known is written as blanks."""
    return tags.text(time) + (tags.text(offset) if _OFFSET.fullmatch(tags.text(offset)) else "")


def _user_comment(tags: Tags) -> str:
    """Eight bytes name the encoding. Some cameras fill the rest with their own binary data."""
    value = tags.values.get(_TAG.UserComment, b"")
    code, body = value[:8].rstrip(b"\0 ").upper(), value[8:]
    if code == b"UNICODE":
        text = body.decode(_unicode_form(tags, body), "replace")
    elif code == b"JIS":
        text = (b"\x1b$B" + body.split(b"\0")[0]).decode("iso2022_jp", "replace")
    else:
        text = decoded((body if code in (b"ASCII", b"") else value).split(b"\0")[0])
    text = text.split("\0")[0]
    return "" if _CONTROL.search(text) else text


def _unicode_form(tags: Tags, body: bytes) -> str:
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    if tags.text(_TAG.ExifVersion) >= "0300" and b"\0" not in body.rstrip(b"\0"):
        return "utf-8"
    # The order should be the directory's, but Windows writes its own. Spaces and digits tell.
    high, low = body[::2].count(0), body[1::2].count(0)
    return "utf-16-be" if (tags.is_big_endian if high == low else high > low) else "utf-16-le"
