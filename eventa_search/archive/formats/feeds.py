"""Records from RSS and Atom feeds, with the photos that Media RSS and enclosures name."""

import html
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.formats.record import Record
from eventa_search.archive.formats.wordpress import is_wordpress, read_wordpress
from eventa_search.archive.formats.xml_items import local_name, text_of, xml_items

_ATOM = "{http://www.w3.org/2005/Atom}"
_CONTENT = "{http://purl.org/rss/1.0/modules/content/}"
_DC = "{http://purl.org/dc/elements/1.1/}"
_MEDIA = "{http://search.yahoo.com/mrss/}"
_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_NO_PHOTO_SUFFIXES = (".m3u8", ".m4a", ".mov", ".mp3", ".mp4", ".pdf", ".webm")


def read_feed(file: InputFile) -> Iterator[Record]:
    for place, item in xml_items(file):
        if is_wordpress(item):
            yield from read_wordpress(file)
            return
        # RSS 1 and Atom have a namespace of their own, and RSS 2 has none.
        own = item.tag.removesuffix(local_name(item))
        fields = _entry(item, own) if local_name(item) == "entry" else _item(item, own)
        fields["images"] = list(_photos(item))
        terms = (*item.iterfind(f"{own}category"), *item.iterfind(f"{_DC}subject"))
        names = (term.get("label") or term.get("term") or text_of(term, ".") for term in terms)
        fields["categories"] = list(filter(None, names))
        if not fields["content"]:
            fields["content"] = fields.pop("summary")
        yield Record(place, {name: value for name, value in fields.items() if value})


def _item(item: Any, own: str) -> dict[str, Any]:
    guid, link = text_of(item, "guid"), text_of(item, f"{own}link")
    is_address = guid.startswith("http") and item.find("guid").get("isPermaLink") != "false"
    return {
        "id": guid or item.get(_ABOUT) or link,
        "title": text_of(item, f"{own}title"),
        "content": text_of(item, f"{_CONTENT}encoded"),
        "summary": _markup(item.find(f"{own}description"), "html"),
        "date": text_of(item, "pubDate", f"{_DC}date", f"{_ATOM}published", f"{_ATOM}updated"),
        "url": link or guid * is_address,
        "author": text_of(item, f"{_DC}creator", "author"),
    }


def _entry(entry: Any, own: str) -> dict[str, Any]:
    links = (k for k in entry.iterfind(f"{own}link") if k.get("rel", "alternate") == "alternate")
    url = next(map(_address, links), "")
    return {
        "id": text_of(entry, f"{own}id") or url,
        **{name: _markup(entry.find(own + name)) for name in ("title", "content", "summary")},
        "date": text_of(entry, f"{own}published", f"{own}issued", f"{own}updated"),
        "url": url,
        "author": text_of(entry, f"{own}author/{own}name"),
    }


def _markup(element: Any, usual_type: str = "text") -> str:
    """HTML, whether the element holds plain text, escaped HTML or XHTML."""
    from lxml import etree

    if element is None:
        return ""
    if inner := list(element.iterdescendants(etree.Element)):
        for child in inner:
            child.tag = local_name(child)
        parts = (etree.tostring(child, encoding="unicode") for child in element)
        return html.escape(element.text or "") + "".join(parts)
    text = text_of(element, ".")
    return text if "html" in element.get("type", usual_type) else html.escape(text)


def _photos(item: Any) -> Iterator[dict[str, str]]:
    # The members of a group are sizes of one photo.
    groups = (group.find(f"{_MEDIA}content") for group in item.iterfind(f"{_MEDIA}group"))
    named = [
        *item.iterfind(f"{_MEDIA}content"),
        *(first for first in groups if first is not None),
        *item.iterfind("enclosure"),
        *item.iterfind(f"{_ATOM}link[@rel='enclosure']"),
    ]
    seen = set()
    for element in list(filter(_is_photo, named)) or item.findall(f"{_MEDIA}thumbnail")[:1]:
        name = (address := _address(element)).partition("?")[0]
        if name and name not in seen:
            seen.add(name)
            yield {
                "id": address,
                "caption": _detail(element, "description") or _detail(element, "title"),
                "credit": _detail(element, "credit"),
                "keywords": _detail(element, "keywords"),
            }


def _detail(element: Any, name: str) -> str:
    """Media RSS lets a group or an item say it for all of its photos."""
    return text_of(element, _MEDIA + name, f"../{_MEDIA}{name}")


def _is_photo(element: Any) -> bool:
    if kind := element.get("medium") or element.get("type"):
        return bool(kind.startswith("image"))
    return not _address(element).partition("?")[0].lower().endswith(_NO_PHOTO_SUFFIXES)


def _address(element: Any) -> str:
    address: str = (element.get("url") or element.get("href") or "").strip()
    base = element.base or ""
    try:
        return urljoin(base, address) if address and "://" in base else address
    except ValueError:
        return address
