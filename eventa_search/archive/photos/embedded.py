"""What a photo's file says about it, in XMP, IPTC and EXIF."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, cast
from xml.etree import ElementTree

from PIL import ExifTags, Image, ImageFile, IptcImagePlugin

from eventa_search.dates import iso_date
from eventa_search.errors import InputError
from eventa_search.imaging.decode import opened
from eventa_search.text.cleaning import one_line
from eventa_search.values import Description

Fields = Mapping[str, list[str]]

MOST_FIELD_CHARACTERS, MOST_KEYWORDS = 10_000, 500

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DC = "{http://purl.org/dc/elements/1.1/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_XMP = {
    "caption": [f"{_DC}description"],
    "headline": [f"{_PHOTOSHOP}Headline"],
    "title": [f"{_DC}title"],
    "keywords": [f"{_DC}subject"],
    "people": ["{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}PersonInImage"],
    "place": [f"{_PHOTOSHOP}{part}" for part in ("City", "State", "Country")],
    "credit": [f"{_PHOTOSHOP}Credit"],
    "creator": [f"{_DC}creator"],
    "copyright": [f"{_DC}rights"],
    "date": [f"{_PHOTOSHOP}DateCreated", "{http://ns.adobe.com/exif/1.0/}DateTimeOriginal"],
    "digitised": ["{http://ns.adobe.com/xap/1.0/}CreateDate"],
}
# Datasets of IPTC's application record, which is number 2.
_IPTC = {
    "caption": [120],
    "headline": [105],
    "title": [5],
    "keywords": [25],
    "place": [90, 95, 101],
    "credit": [110],
    "creator": [80],
    "copyright": [116],
}
_IPTC_DAY, _IPTC_TIME = 55, 60
_TAG = ExifTags.Base
_EXIF = {
    "caption": [_TAG.ImageDescription, _TAG.XPComment],
    "title": [_TAG.XPTitle],
    "keywords": [_TAG.XPKeywords],
    "creator": [_TAG.Artist],
    "copyright": [_TAG.Copyright],
    "digitised": [_TAG.DateTimeDigitized],
}
_WRITTEN_BY_WINDOWS = (_TAG.XPComment, _TAG.XPTitle, _TAG.XPKeywords)
_CAMERA_CAPTION = re.compile(
    r"(?:\w+ ){1,2}DIGITAL CAMERA|SONY DSC|SAMSUNG(?: CSC| CAMERA PICTURES)?|default|DCIM\W?\d.*",
    re.IGNORECASE,
)
_DATE = re.compile(r"(\d{4})(?:[-:]?(\d\d)(?:[-:]?(\d\d))?)?(?:[T ](.*))?")


def read_description(file: Path) -> Description:
    """For each field XMP wins, then IPTC, then EXIF. `PhotoError` if the file is no photo."""
    with opened(file) as image:
        blocks = [_readable(read, image) for read in (_from_xmp, _from_iptc, _from_exif)]

    def values(name: str) -> list[str]:
        return next(filter(None, (_tidied(block.get(name, ())) for block in blocks)), [])

    texts = {
        name: ", ".join(values(name))[:MOST_FIELD_CHARACTERS]
        for name in ("headline", "title", "people", "place", "creator", "copyright")
    }
    caption = next(iter(values("caption")), "") or texts.pop("headline") or texts.pop("title")
    # A scan's digitising date is not the picture's, so any date of creation comes first.
    dates = (text for name in ("date", "digitised") for b in blocks for text in b.get(name, ()))
    return Description(
        caption=caption or None,
        keywords=tuple(values("keywords")[:MOST_KEYWORDS]),
        credit=next(iter(values("credit")), "") or texts.pop("creator") or None,
        date=next(filter(None, map(_iso, dates)), None),
        metadata={name: text for name, text in texts.items() if text},
    )


def _readable(read: Callable[[Image.Image], Fields], image: Image.Image) -> Fields:
    try:
        return read(image)
    # A viewer shows a photo whose metadata is junk, for which Pillow raises many types of error.
    except Exception:
        return {}


def _from_xmp(image: Image.Image) -> Fields:
    if image.format == "PNG":
        # A PNG's metadata may follow its pixels.
        image.load()
    packet = image.info.get("xmp") or b"<none/>"
    if b"<!DOCTYPE" in packet:
        # XMP has no use for one, and its entities could be made to fill the memory.
        return {}
    found: dict[str, list[str]] = {}
    for about in ElementTree.fromstring(packet.strip(b"\0 \r\n")).iter(f"{_RDF}RDF"):
        for description in about:
            found |= {name: [value] for name, value in description.attrib.items()}
            found |= {element.tag: _xmp_values(element) for element in description}
    return {field: [v for n in names for v in found.get(n, ())] for field, names in _XMP.items()}


def _xmp_values(element: ElementTree.Element) -> list[str]:
    items = list(element.iter(f"{_RDF}li")) or [element]
    if element.find(f"{_RDF}Alt") is not None:
        items = [min(items, key=lambda item: item.get(_LANGUAGE) != "x-default")]
    return [item.text or "" for item in items]


def _from_iptc(image: Image.Image) -> Fields:
    record = IptcImagePlugin.getiptcinfo(cast(ImageFile.ImageFile, image)) or {}

    def values(dataset: int) -> list[str]:
        found = record.get((2, dataset)) or []
        return [_legacy_text(v) for v in (found if isinstance(found, list) else [found]) if v]

    fields = {field: [v for n in numbers for v in values(n)] for field, numbers in _IPTC.items()}
    return {**fields, "date": [" ".join(values(_IPTC_DAY) + values(_IPTC_TIME))]}


def _from_exif(image: Image.Image) -> Fields:
    exif = image.getexif()
    tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    texts = {field: [_exif_text(tags, tag) for tag in some] for field, some in _EXIF.items()}
    taken = _exif_text(tags, _TAG.DateTimeOriginal) + _exif_text(tags, _TAG.OffsetTimeOriginal)
    return {**texts, "keywords": texts["keywords"][0].split(";"), "date": [taken]}


def _exif_text(tags: Mapping[int, Any], tag: int) -> str:
    value = tags.get(tag) or b""
    if tag in _WRITTEN_BY_WINDOWS:
        return bytes(value).decode("utf-16-le", "replace").strip("\0 ")
    # Pillow has read the tag's bytes as Latin-1.
    return _legacy_text(value.encode("latin-1") if isinstance(value, str) else value).strip("\0 ")


def _legacy_text(value: bytes) -> str:
    """EXIF cannot declare an encoding, and IPTC's writers often do not. Older ones use cp1252."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("cp1252", "replace")


def _tidied(values: Iterable[str]) -> list[str]:
    lines = (one_line(value[:MOST_FIELD_CHARACTERS]) for value in values)
    return list(dict.fromkeys(v for v in lines if v and not _CAMERA_CAPTION.fullmatch(v)))


def _iso(text: str) -> str | None:
    """IPTC and XMP let an old picture have only a year, or a year and a month."""
    if not (match := _DATE.fullmatch(text.strip())):
        return None
    year, month, day, time = match.groups()
    if month in (None, "00") or day in (None, "00"):
        is_sound = year != "0000" and int(month or 0) <= 12
        return (year if month in (None, "00") else f"{year}-{month}") if is_sound else None
    for spelling in (f"{year}-{month}-{day}T{time}", f"{year}-{month}-{day}"):
        with suppress(InputError):
            return iso_date(spelling)
    return None
