"""Ids, dates and lists, from the cell or the JSON value that holds them."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from eventa_search.archive.articles.html_text import plain_line
from eventa_search.archive.date_spellings import as_iso, is_no_date
from eventa_search.archive.formats.record import is_blank
from eventa_search.archive.formats.tables import check_id_intact
from eventa_search.archive.photos.folder import PHOTO_SUFFIXES
from eventa_search.errors import InputError

_SUFFIX = "|".join(re.escape(suffix) for suffix in sorted(PHOTO_SUFFIXES))
_AFTER_A_FILE = re.compile(rf"({_SUFFIX})(?:\s*,|\s)\s*", re.IGNORECASE)
_FILE = re.compile(rf"(?:{_SUFFIX})\b", re.IGNORECASE)
_NO_PHOTO = ("null", "none", "n/a", "#n/a", "nan", "\\n", "-")
# From here on, a spreadsheet shows and saves a number as 1.2E+11.
_FIRST_ROUNDED = 1e11
_LONGEST_LIST = 1_000_000


def id_from(value: Any, name: str) -> Any:
    if isinstance(value, float) and value.is_integer():
        # A data frame turns a column of numbers into floats as soon as one is missing.
        value = str(int(value)) if abs(value) < _FIRST_ROUNDED else f"{value:G}"
    if isinstance(value, str):
        value = value.strip()
        check_id_intact(value, name)
    return str(value) if type(value) is int else value


def text_from(value: Any) -> Any:
    """A number as its digits, and a list of paragraphs as one text. `Article` refuses the rest."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n\n".join(value)
    return str(value) if type(value) in (int, float) else value


def line_from(value: Any) -> Any:
    text = text_from(value)
    return plain_line(text).strip() if isinstance(text, str) else text


def date_from(value: Any, order: str | None) -> str | None:
    text = str(int(value) if isinstance(value, float) and abs(value) < 1e15 else value)
    return None if value is None or is_no_date(text) else as_iso(text, order, has_order_option=True)


def number_from(value: Any) -> Any:
    """Some CMSs write every value as text. `Photo` refuses what is still no number."""
    with suppress(ValueError):
        return float(value) if isinstance(value, str) else value
    return value


def keywords_from(value: Any) -> list[str]:
    listed = _list_in(value)
    words = re.split(r"[,;|\n]", line_from(str(value))) if listed is None else listed
    return list(dict.fromkeys(str(word).strip() for word in words if not is_blank(word)))


def photos_in(cell: Any) -> list[Any]:
    """The photos of one cell. A gap stays, so that the captions beside it keep their places."""
    listed = _list_in(cell)
    if listed is not None:
        return listed
    if not isinstance(cell, str):
        return [cell]
    if cell.strip().lower() in _NO_PHOTO:
        return []
    if re.search(r"[;|\n]", cell):
        parts = re.split(r"[;|]\s*|\n", cell)
    elif _FILE.search(cell):
        apart = cell if "://" in cell else re.sub(r",(?=\S)", "\n", cell)
        # A comma and a space may be part of a file's name, as in "Smith, Jo.jpg".
        parts = _AFTER_A_FILE.sub(r"\1\n", re.sub(r"[,\s](?=https?://)", "\n", apart)).split("\n")
    else:
        check_id_intact(cell, "photo id")
        parts = cell.split(",")
    return _without_last_gaps([part.strip() for part in parts], 0)


def one_for_each(cell: Any, count: int, name: str, *, may_split_at: str) -> list[Any]:
    """A value for each of `count` photos: the cell's parts, or else the whole cell for all."""
    parts = _list_in(cell)
    if parts is None and isinstance(cell, str) and count > 1:
        splits = (_without_last_gaps(cell.split(mark), count) for mark in may_split_at)
        parts = next((split for split in splits if len(split) == count), None)
        if parts is None and "|" in cell:
            parts = cell.split("|")
    if parts is None:
        return [cell] * count
    if parts and len(parts) != count:
        raise InputError(
            f"{name} has {len(parts)} values for {count} photos. Give one for each photo, with | "
            "between them, or one for all."
        )
    return [part.strip() if isinstance(part, str) else part for part in parts] or [None] * count


def _without_last_gaps(parts: list[str], least: int) -> list[str]:
    while len(parts) > least and is_blank(parts[-1]):
        parts.pop()
    return parts


def _list_in(cell: Any) -> list[Any] | None:
    """A list, or the list that JSON or pandas wrote into a cell."""
    if isinstance(cell, list):
        return cell
    if isinstance(cell, str) and cell[:1] + cell[-1:] == "[]" and len(cell) <= _LONGEST_LIST:
        # pandas prints an array's items with no commas, which Python would join into one string.
        for parse in (json.loads, lambda text: ast.literal_eval(re.sub(r"'\s+'", "','", text))):
            with (
                suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError),
                warnings.catch_warnings(action="ignore"),
            ):
                return list(json.loads(json.dumps(parse(cell))))
    return None
