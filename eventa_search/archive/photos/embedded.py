"""What a photo's file and its sidecar say about it, in XMP, IIM and Exif."""

import io
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from PIL import Image, TiffImagePlugin

from eventa_search.archive.photos.boilerplate import is_boilerplate
from eventa_search.archive.photos.exif import Tags, exif_fields
from eventa_search.archive.photos.fields import MOST_FIELD_CHARACTERS, MOST_KEYWORDS, Fields
from eventa_search.archive.photos.iim import iim_fields, is_edited, over_xmp
from eventa_search.archive.photos.sidecar import Sidecar
from eventa_search.archive.photos.xmp import xmp_fields
from eventa_search.dates import iso_date
from eventa_search.errors import InputError
from eventa_search.imaging.decode import opened
from eventa_search.text.cleaning import one_line
from eventa_search.values import Description

T = TypeVar("T")

# Each key of a description's `metadata`, and the fields that are joined to make it.
_METADATA = {
    **{name: [name] for name in ("headline", "title", "people", "organisations", "event")},
    "location": ["sublocation", "location_shown", "location_created"],
    "place": ["city", "state", "country"],
    **{
        name: [name] for name in ("creator", "copyright", "licensor", "usage_terms", "instructions")
    },
    **{name: [name] for name in ("alt_text", "comment")},
    # The day that a print was scanned says nothing of when the picture was taken.
    "digitised": ["digitised"],
}
_FREE_TEXT = ("caption", "headline", "title", "comment", "instructions")
_DATES = ("date", "digitised")
_DATE = re.compile(r"(\d{4})(?:[-:]?(\d\d)(?:[-:]?(\d\d))?)?(?:[T ](.*))?")
_IIM_RESOURCE, _DIGEST_RESOURCE = 0x0404, 0x0425
_DIGEST_IN_A_TIFF = re.compile(rb"8BIM\x04\x25\0{5}\x10(.{16})", re.DOTALL)


def read_description(file: Path, sidecar: Sidecar | None = None) -> Description:
    """Each field comes from the first block that has it. `PhotoError` if the file is no photo."""
    with opened(file) as image:
        blocks = _blocks(file, image)
    if sidecar:
        blocks.insert(len(blocks) if sidecar.is_a_twins else 0, _tidied(sidecar.fields()))

    def values(name: str) -> list[str]:
        return next(filter(None, (block.get(name) for block in blocks)), [])

    def joined(names: list[str]) -> str:
        parts = dict.fromkeys(value for name in names for value in values(name))
        return ", ".join(parts)[:MOST_FIELD_CHARACTERS]

    texts = {key: joined(names) for key, names in _METADATA.items()}
    caption = next(iter(values("caption")), "") or texts.pop("headline") or texts.pop("title")
    credit = next(iter(values("credit")), "") or texts["creator"]
    if texts["comment"] == caption:
        del texts["comment"]
    if values("date"):
        del texts["digitised"]
    return Description(
        caption=caption or None,
        keywords=tuple(values("keywords")[:MOST_KEYWORDS]),
        credit=credit or None,
        date=_with_offset(next(iter(values("date")), None), blocks),
        metadata={name: text for name, text in texts.items() if text},
    )


def _with_offset(date: str | None, blocks: list[Fields]) -> str | None:
    """Editors copy a time into XMP without the offset that Exif has for it."""
    if date is None or not date.endswith("Z"):
        return date
    times = (time for block in blocks for name in _DATES for time in block.get(name, ()))
    return next((t for t in times if t[:19] == date[:19] and not t.endswith("Z")), date)


def _blocks(file: Path, image: Image.Image) -> list[Fields]:
    """XMP, IIM and then Exif, unless the IIM was edited after the XMP."""
    if image.format == "PNG":
        # A PNG's metadata may follow its pixels.
        _unless_junk(image.load, None)
    tags = _unless_junk(lambda: _tags(file, image), Tags())
    exif = exif_fields(tags)
    camera = [*exif["make"], *exif["model"]]
    packet = image.info.get("xmp") or tags.values.get(TiffImagePlugin.XMP, b"")
    xmp = _tidied(_unless_junk(lambda: xmp_fields(packet.rstrip(b"\0 \r\n")), {}), camera)
    block, digest = _iim_block(image, tags)
    iim = _tidied(iim_fields(block), camera)
    newest = [over_xmp(iim, xmp), xmp] if is_edited(block, digest) else [xmp, iim]
    return [*newest, _tidied(exif, camera)]


def _unless_junk(read: Callable[[], T], otherwise: T) -> T:
    try:
        return read()
    # A viewer shows a photo whose metadata is junk, for which Pillow raises many types of error.
    except Exception:
        return otherwise


def _tags(file: Path, image: Image.Image) -> Tags:
    with file.open("rb") as stream:
        # A TIFF is its own directory, and so are most raw files.
        if stream.read(2) in (b"II", b"MM"):
            stream.seek(0)
            return Tags.read(stream)
    # ImageMagick keeps a PNG's in hexadecimal, after three lines of heading.
    as_text = "".join(image.info.get("Raw profile type exif", "").split("\n")[3:])
    block = image.info.get("exif") or bytes.fromhex(as_text)
    return Tags.read(io.BytesIO(re.sub(rb"^(?:Exif\0\0)+", b"", block)))


def _iim_block(image: Image.Image, tags: Tags) -> tuple[bytes, bytes | None]:
    """The block, and the digest that was stored when it last agreed with the XMP."""
    if _IIM_RESOURCE in (resources := image.info.get("photoshop", {})):
        return resources[_IIM_RESOURCE], resources.get(_DIGEST_RESOURCE)
    digest = _DIGEST_IN_A_TIFF.search(tags.values.get(TiffImagePlugin.PHOTOSHOP_CHUNK, b""))
    return tags.values.get(TiffImagePlugin.IPTC_NAA_CHUNK, b""), digest[1] if digest else None


def _tidied(block: Fields, camera: Sequence[str] = ()) -> Fields:
    def tidy(name: str, value: str) -> str | None:
        text = one_line(value[:MOST_FIELD_CHARACTERS])
        if name in _DATES:
            return _iso(text)
        return None if name in _FREE_TEXT and is_boilerplate(text, camera) else text

    return {
        name: list(dict.fromkeys(filter(None, (tidy(name, value) for value in values if value))))
        for name, values in block.items()
    }


def _iso(text: str) -> str | None:
    """IPTC and XMP let an old picture have only a year, or a year and a month."""
    if not (match := _DATE.fullmatch(text)):
        return None
    year, month, day, time = match.groups()
    if month in (None, "00") or day in (None, "00"):
        spellings = [year if month in (None, "00") else f"{year}-{month}"]
    else:
        spellings = [f"{year}-{month}-{day}T{time}", f"{year}-{month}-{day}"]
    for spelling in spellings:
        with suppress(InputError):
            return iso_date(spelling)
    return None
