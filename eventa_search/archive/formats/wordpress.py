"""Records from WordPress's export (WXR): what its readers could see, with its photos."""

import html
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any

from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.formats.record import Record
from eventa_search.archive.formats.xml_items import text_of, xml_items
from eventa_search.archive.limits import check_record_size

_CONTENT = "{http://purl.org/rss/1.0/modules/content/}encoded"
# Menus, styles, forms and templates, of WordPress itself and of the commonest plugins.
_NO_STORY = re.compile(
    r"attachment|revision|nav_menu_item|custom_css|customize_changeset|oembed_cache|user_request"
    r"|feedback|(wp|wpcf7|wpforms|acf|elementor|et|flamingo)([_-].*)?"
)
_GALLERY = re.compile(r"(?<!\[)\[gallery(\s[^\[\]]*)?\]")
_GALLERY_IDS = re.compile(r"""\b(?:ids|include)=["']?([\d, ]+)""")

_log = logging.getLogger(__name__)


def is_wordpress(item: Any) -> bool:
    return any("wordpress.org/export/" in child.tag for child in item.iterfind("{*}post_id"))


def read_wordpress(file: InputFile) -> Iterator[Record]:
    library = _MediaLibrary(file)
    left_out: Counter[str] = Counter()
    for place, item in xml_items(file):
        kind, status = text_of(item, "{*}post_type"), text_of(item, "{*}status") or "publish"
        if _NO_STORY.fullmatch(kind):
            continue
        if status != "publish" or text_of(item, "{*}post_password"):
            left_out["with a password" if status == "publish" else status] += 1
            continue
        id = text_of(item, "{*}post_id")
        featured = text_of(item, "{*}postmeta[{*}meta_key='_thumbnail_id']/{*}meta_value")
        fields = {
            "id": id,
            "title": text_of(item, "title"),
            "content": library.with_galleries(text_of(item, _CONTENT), id, place),
            "date": _date(item),
            "url": text_of(item, "link"),
            "images": library.photos([featured]),
            "type": kind,
            "author": text_of(item, "{*}creator"),
            "summary": _excerpt(item),
            "categories": _terms(item, "category"),
            "tags": _terms(item, "post_tag"),
        }
        yield Record(place, fields)
    if left_out:
        counts = ", ".join(f"{count:,} {status}" for status, count in left_out.items())
        _log.warning("%s: posts that are not public are left out: %s.", file.path, counts)


class _MediaLibrary:
    """A post names its featured photo and its galleries' by id, and they may follow it."""

    def __init__(self, file: InputFile) -> None:
        self._photos: dict[str, dict[str, str]] = {}
        self._attached: dict[str, list[str]] = defaultdict(list)
        for _, item in xml_items(file):
            if address := text_of(item, "{*}attachment_url"):
                id = text_of(item, "{*}post_id")
                self._photos[id] = {"id": address, "caption": _excerpt(item)}
                self._attached[text_of(item, "{*}post_parent")].append(id)

    def photos(self, ids: list[str]) -> list[dict[str, str]]:
        return [self._photos[id] for id in dict.fromkeys(ids) if id in self._photos]

    def with_galleries(self, content: str, post: str, place: str) -> str:
        size = len(content)

        def figures(gallery: re.Match[str]) -> str:
            nonlocal size
            named = _GALLERY_IDS.search(gallery[0])
            markup = "".join(
                f'<figure><img src="{html.escape(photo["id"])}">'
                f"<figcaption>{photo['caption']}</figcaption></figure>"
                for photo in self.photos(
                    re.findall(r"\d+", named[1]) if named else self._attached[post]
                )
            )
            check_record_size(size := size + len(markup), place)
            return markup

        return _GALLERY.sub(figures, content)


def _excerpt(item: Any) -> str:
    found = (child for child in item.iterfind("{*}encoded") if child.tag != _CONTENT)
    return next((text_of(child, ".") for child in found), "")


def _terms(item: Any, domain: str) -> list[str] | None:
    terms = item.iterfind(f"category[@domain='{domain}']")
    return [html.unescape(text_of(term, ".")) for term in terms] or None


def _date(item: Any) -> str:
    """The site's own time, with the offset that its time in UTC reveals."""
    local = text_of(item, "{*}post_date")
    with suppress(ValueError, TypeError):
        moment = datetime.fromisoformat(local)
        offset = moment - datetime.fromisoformat(text_of(item, "{*}post_date_gmt"))
        if not offset.seconds % 60:
            return moment.replace(tzinfo=timezone(offset)).isoformat()
    return local or text_of(item, "pubDate")
