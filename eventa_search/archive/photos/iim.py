"""IPTC's older format, IIM, and how it is reconciled with the XMP beside it."""

import hashlib
import re
import struct
from collections.abc import Iterator

from eventa_search.archive.photos.fields import MOST_KEYWORDS, Fields, decoded

# Each field's dataset in the application record, and the most bytes that the standard gives it.
_DATASETS = {
    "caption": (120, 2000),
    "headline": (105, 256),
    "title": (5, 64),
    "keywords": (25, 64),
    "sublocation": (92, 32),
    "city": (90, 32),
    "state": (95, 32),
    "country": (101, 64),
    "credit": (110, 32),
    "creator": (80, 32),
    "copyright": (116, 128),
    "instructions": (40, 256),
}
_APPLICATION, _CHARACTER_SET, _DAY, _TIME = 2, (1, 90), 55, 60
_ISO_8859 = {"B": 2, "C": 3, "D": 4, "L": 5, "G": 6, "F": 7, "H": 8, "M": 9, "T": 11, "b": 15}
# ISO 2022's escape sequences, by their kind and last letter. Windows writes cp1252 as Latin-1.
_ENCODINGS = {
    **{f"-{letter}": f"iso8859-{part}" for letter, part in _ISO_8859.items()},
    **{"-A": "cp1252", "$A": "gb18030", "$B": "euc_jp", "$C": "euc_kr"},
}
_UPPER_HALF = re.compile(rb"\x1b(?:[-./]|(\$)[)*+])([A-Za-z])")
_LONGEST_CHARACTER = 4


def iim_fields(block: bytes) -> Fields:
    found: dict[tuple[int, int], list[bytes]] = {}
    for dataset, value in _datasets(block):
        found.setdefault(dataset, []).append(value)
    encoding = _encoding(b"".join(found.get(_CHARACTER_SET, ())))

    def values(dataset: int) -> list[str]:
        return [decoded(value, encoding) for value in found.get((_APPLICATION, dataset), ())]

    fields = {field: values(dataset) for field, (dataset, _) in _DATASETS.items()}
    return {**fields, "date": [" ".join(values(_DAY) + values(_TIME))]}


def is_edited(block: bytes, digest: bytes | None) -> bool:
    """Has a tool that knows no XMP changed the block? One that knows both stores its MD5."""
    # A TIFF pads the block with zeros, and writers differ on whether they count.
    spellings = (block, block.rstrip(b"\0"))
    hashes = [hashlib.md5(spelling, usedforsecurity=False).digest() for spelling in spellings]
    return bool(digest and any(digest)) and digest not in hashes


def over_xmp(iim: Fields, xmp: Fields) -> Fields:
    """An edited block's values, but XMP's where IIM has only a poorer copy of the same one."""

    def best(field: str, value: str) -> str:
        originals = xmp.get(field, [])[:MOST_KEYWORDS]
        return next((text for text in originals if _is_copy(field, value, text)), value)

    return {
        field: [best(field, value) for value in values[:MOST_KEYWORDS]]
        for field, values in iim.items()
    }


def _is_copy(field: str, copy: str, original: str) -> bool:
    """IIM cuts a value at its limit, and puts ? for a letter that its character set lacks."""
    if field == "date":
        return original.startswith(copy)
    is_cut = len(copy.encode()) > _DATASETS[field][1] - _LONGEST_CHARACTER
    if len(copy) > len(original) or (len(copy) < len(original) and not is_cut):
        return False
    pairs = zip(copy, original, strict=False)
    return all(ours == theirs or (ours == "?" and not theirs.isascii()) for ours, theirs in pairs)


def _datasets(block: bytes) -> Iterator[tuple[tuple[int, int], bytes]]:
    """Pillow's reader loses them all if anything but zeros follows the last."""
    start = 0
    while start + 5 <= len(block) and block[start] == 0x1C:
        record, dataset, size = struct.unpack_from(">BBH", block, start + 1)
        start += 5
        if size & 0x8000:
            # The rest of the field says how many bytes hold the size.
            width = size & 0x7FFF
            size, start = int.from_bytes(block[start : start + width]), start + width
        yield (record, dataset), block[start : start + size]
        start += size


def _encoding(declared: bytes) -> str:
    if match := _UPPER_HALF.search(declared):
        return _ENCODINGS.get(((match[1] or b"-") + match[2]).decode(), "utf-8")
    return "iso2022_jp" if re.search(rb"\x1b\$\(?[@B]", declared) else "utf-8"
