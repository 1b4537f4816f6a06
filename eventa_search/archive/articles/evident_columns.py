"""Columns whose names leave no doubt of the field that they hold, if the file lacks its own."""

import shlex
from collections.abc import Collection, Iterable
from typing import Any

from eventa_search.archive.formats.column_names import match_key
from eventa_search.errors import InputError

_NAMES = {
    "id": "ref reference guid uuid nid post_id story_id",
    "title": "headline heading post_title article_title story_title",
    "content": "story body copy article body_text body_html full_text story_text story_body "
    "article_text article_body article_content post_content",
    "date": "published published_at published_on published_date date_published publication_date "
    "publish_date pub_date post_date story_date article_date",
    "url": "link permalink web_url article_url story_url",
    "images": "picture pictures image_url image_urls image_file image_path photo_url photo_file "
    "photo_path featured_image",
    "image_credit": "credit credits picture_credit",
    "image_keywords": "keywords",
}
EVIDENT_NAMES = " ".join(_NAMES.values()).split()

_FIELDS = {match_key(name): field for field, names in _NAMES.items() for name in names.split()}
_YES_OR_NO = ("true", "false", "yes", "no", "y", "n")


def could_be_read(column: str, value: Any) -> bool:
    """`Published` may hold a tick and not a date, and `Pictures` a count."""
    field = _FIELDS.get(match_key(column))
    if field is None or isinstance(value, dict):
        return False
    text = str(value).lower() if isinstance(value, str | int) else ""
    is_count = field != "id" and len(text) < 3 and text.isdecimal()
    return not is_count and text not in _YES_OR_NO


def evident_columns(
    spare: Iterable[str], missing: Collection[str], found: Collection[str]
) -> dict[str, str]:
    """The spare column for each missing field that has just one. Two for one field are refused."""
    chosen: dict[str, str] = {}
    columns = [(_FIELDS[match_key(column)], column) for column in spare]
    for field in _NAMES:
        had = {*found, *chosen}
        names = [column for of, column in columns if of == field]
        if (
            not names
            or field not in missing
            or (field.startswith("image_") and "images" not in had)
        ):
            continue
        # Beside a story, keywords may as well be the story's.
        if field == "image_keywords" and had & {"title", "content"}:
            continue
        if names[1:]:
            raise InputError(
                f"{' and '.join(map(repr, names))} could each be the {field}. Choose one, as in "
                f"--field {field}={shlex.quote(names[0])}, or none with --field {field}=."
            )
        chosen[field] = names[0]
    return chosen
