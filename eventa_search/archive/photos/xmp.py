"""XMP, from a photo's file or from its sidecar."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from eventa_search.archive.photos.fields import Fields

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DC = "{http://purl.org/dc/elements/1.1/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_CORE = "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}"
_EXTENSION = "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}"
_PLUS = "{http://ns.useplus.org/ldf/xmp/1.0/}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_PROPERTIES = {
    "caption": [f"{_DC}description"],
    "headline": [f"{_PHOTOSHOP}Headline"],
    "title": [f"{_DC}title"],
    "keywords": [f"{_DC}subject"],
    "people": [f"{_EXTENSION}PersonInImage"],
    "organisations": [f"{_EXTENSION}OrganisationInImageName"],
    "event": [f"{_EXTENSION}Event"],
    "sublocation": [f"{_CORE}Location"],
    "city": [f"{_PHOTOSHOP}City"],
    "state": [f"{_PHOTOSHOP}State"],
    "country": [f"{_PHOTOSHOP}Country"],
    "location_shown": [f"{_EXTENSION}LocationShown"],
    "location_created": [f"{_EXTENSION}LocationCreated"],
    "alt_text": [f"{_CORE}AltTextAccessibility"],
    "comment": [f"{_EXIF}UserComment"],
    "credit": [f"{_PHOTOSHOP}Credit"],
    "creator": [f"{_DC}creator"],
    "copyright": [f"{_DC}rights"],
    "usage_terms": ["{http://ns.adobe.com/xap/1.0/rights/}UsageTerms"],
    "licensor": [f"{_PLUS}Licensor"],
    "instructions": [f"{_PHOTOSHOP}Instructions"],
    "date": [f"{_PHOTOSHOP}DateCreated", f"{_EXIF}DateTimeOriginal"],
    "digitised": ["{http://ns.adobe.com/xap/1.0/}CreateDate"],
}
_LOCATIONS = (*_PROPERTIES["location_shown"], *_PROPERTIES["location_created"])
_PARTS_OF_A_LOCATION = [
    f"{_EXTENSION}{part}"
    for part in ("LocationName", "Sublocation", "City", "ProvinceState", "CountryName")
]
# Each property whose values are structures, and the parts that are read from them.
_STRUCTURES = dict.fromkeys(_LOCATIONS, _PARTS_OF_A_LOCATION) | {
    f"{_PLUS}Licensor": [f"{_PLUS}LicensorName", f"{_PLUS}LicensorURL"]
}


def xmp_fields(packet: bytes) -> Fields:
    """`ValueError` if the packet is not XMP."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(packet.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise ValueError(error.msg) from error
    if root.getroottree().docinfo.doctype:
        raise ValueError("XMP has no DOCTYPE")
    found: dict[str, list[str]] = {}
    for graph in root.iter(f"{_RDF}RDF"):
        for description in graph:
            found |= _properties(description)
    return {
        field: [value for name in names for value in found.get(name, ())]
        for field, names in _PROPERTIES.items()
    }


def _properties(resource: Any) -> dict[str, list[str]]:
    """RDF lets a simple value be an attribute or an element."""
    found = {name: [value] for name, value in resource.attrib.items()}
    for element in resource:
        parts = _STRUCTURES.get(element.tag)
        found[element.tag] = list(_parts(element, parts) if parts else _values(element))
    return found


def _values(element: Any) -> Iterator[str]:
    items = element.findall(f"*/{_RDF}li") or [element]
    if element.find(f"{_RDF}Alt") is not None:
        items = [min(items, key=lambda item: item.get(_LANGUAGE) != "x-default")]
    return (item.text or "" for item in items)


def _parts(element: Any, wanted: list[str]) -> Iterator[str]:
    for item in element.findall(f"*/{_RDF}li") or [element]:
        nested = item.find(f"{_RDF}Description")
        parts = _properties(item if nested is None else nested)
        yield from (value for part in wanted for value in parts.get(part, ()))
