"""Which of a file's columns hold an article's fields."""

import logging
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from eventa_search.archive.articles.evident_columns import (
    EVIDENT_NAMES,
    could_be_read,
    evident_columns,
)
from eventa_search.archive.formats.column_names import match_key, plain_name
from eventa_search.archive.formats.record import Record, is_blank
from eventa_search.errors import InputError

PHOTO_DETAILS = ("image_caption", "image_credit", "image_keywords", "image_date")

# Each field with the names that it is read from. The first that has a value wins.
_NAMES = {
    "id": ("id", "_id", "docid", "article_id"),
    "title": ("title",),
    "content": ("content", "contents", "text"),
    "date": ("date",),
    "url": ("url",),
    "images": ("images", "image", "photos", "photo", "image_ids", "image_id"),
    "image_caption": ("image_caption", "image_captions", "photo_caption", "caption", "captions"),
    "image_credit": ("image_credit", "image_credits", "photo_credit"),
    "image_keywords": ("image_keywords", "photo_keywords"),
    "image_date": ("image_date", "image_dates", "photo_date"),
}
# Unlike the evident names, these are only suggested, since they may as well hold something else.
_LIKELY = {
    "id": re.compile(r"(^|_)(id|guid|uuid|nid|ref|slug|number)$"),
    "title": re.compile(r"headline|heading|title"),
    "content": re.compile(r"body|content|html|text|^(story|article|copy)$"),
    "date": re.compile(r"publi\w*(ed|_at|_on|date|time)$|^(pub|post|story)_?date|^created"),
    "images": re.compile(r"(image|photo|picture|pic|file)s?(_?(name|path|url|id|file)s?)?$"),
    "image_keywords": re.compile(r"keywords"),
}
_MOST_NAMES_NOTED = 1000
_NUMBER = re.compile(r"\d{1,3}")

_Columns = dict[str, list[dict[int, str]]]

_log = logging.getLogger(__name__)


class SortedColumns(NamedTuple):
    """The fields that have a value. `photo_columns` are the cells behind the photos' details.

    `had` is the fields that the record has a column for, and `blank` is its empty columns.
    """

    values: dict[str, Any]
    metadata: dict[str, Any]
    photo_columns: dict[str, Any]
    had: set[str]
    blank: set[str]


class Numbered(dict[int, Any]):
    """The cells of columns such as `Image 1` and `Image 2`."""


class Fields:
    """`named` maps a field to the file's column, or to "" for a field that is not to be read.

    `earlier` is the columns that were named for other files. One is read only if a record has it.
    """

    def __init__(
        self, named: Mapping[str, str] | None, earlier: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self._named = _checked({} if named is None else named)
        self._earlier = {
            field: columns
            for field, columns in remembered_columns(earlier or {}, self._named).items()
            if field not in self._named
        }
        self._chosen = [*self._named.values(), *chain(*self._earlier.values())]
        taken = set(map(match_key, self._chosen))
        self._names = {
            **{f: [n for n in names if match_key(n) not in taken] for f, names in _NAMES.items()},
            **{field: [column] if column else [] for field, column in self._named.items()},
        }
        self._found: set[str] = set()
        self._keys: dict[str, None] = {}
        self._evident: dict[str, str] = {}
        self._is_readable: dict[str, bool] = {}
        self._outranked: dict[str, str] = {}
        self._columns = lru_cache(maxsize=64)(self._find_columns)

    @property
    def known_names(self) -> list[str]:
        return [*filter(None, chain(*self._names.values(), *self._earlier.values()))]

    @property
    def header_names(self) -> list[str]:
        return [*self.known_names, *EVIDENT_NAMES]

    def has(self, column: str) -> bool:
        """Has any record so far had this column?"""
        return match_key(column) in map(match_key, self._keys)

    def require(self, path: Path, columns: Iterable[str]) -> None:
        for column in columns:
            if not self.has(column):
                raise InputError(f"{path} has no column {column!r} for a status. {self._listed()}")

    def miss_statuses(self, path: Path, columns: Iterable[str], *, has_new_articles: bool) -> None:
        """For a file with none of the columns that the index's takedown rules read."""
        for column in columns:
            key = next((key for key in self._keys if match_key(column) in match_key(key)), None)
            if key is not None:
                raise InputError(
                    f"{path} has {key!r}, but the index's takedowns are in {column!r}. Give the "
                    f"rule again for the new name, as in --takedown '{key}=killed'."
                )
            if has_new_articles:
                _log.warning("%s has no column %r, so it takes nothing down.", path, column)

    def sort(self, record: Record) -> SortedColumns:
        given = self._flattened(record.fields)
        columns = self._with_evident(self._columns(tuple(given)), given, record)
        is_id_named = "id" in self._named or ("id" in self._earlier and columns["id"])
        is_keyed = record.key is not None and not is_id_named
        values: dict[str, Any] = {"id": record.key} if is_keyed else {}
        used: dict[str, str] = {}
        for field, candidates in columns.items():
            for keys in candidates:
                cells = {n: given[key] for n, key in keys.items() if not is_blank(given[key])}
                if cells and field not in values:
                    values[field] = cells[0] if list(keys) == [0] else Numbered(cells)
                    used = {**dict.fromkeys(keys.values(), field), **used}
                elif cells and field != "id" and cells.get(0) != values[field]:
                    self._outranked.update(dict.fromkeys(keys.values(), field))
        filled = {key: value for key, value in given.items() if not is_blank(value)}
        details = {key: filled[key] for key in filled if used.get(key) in PHOTO_DETAILS}
        # A credit that was not named as the photos' may be the story's too.
        kept = filled.keys() - used.keys() | (details.keys() & self._evident.keys())
        metadata = with_nested({key: value for key, value in filled.items() if key in kept})
        had = {field for field, candidates in columns.items() if candidates}
        return SortedColumns(values, metadata, details, had, given.keys() - filled.keys())

    def check(self, path: Path, *, is_table: bool, corrects: bool) -> None:
        """Refuse a named column that the file lacks, and point out one that seems forgotten."""
        for field, column in self._named.items():
            if column and field not in self._found:
                problem = f"{path} has no column {column!r} to read as {field}. {self._listed()}"
                # JSON leaves out what is empty, and one day's articles may have no photos.
                if is_table or field in ("id", "title", "content"):
                    raise InputError(problem)
                _log.warning("%s", problem)
        if not corrects and not self._found & {"title", "content", "images"}:
            raise self.nothing_to_search(path)
        unneeded = {"id"} if "images" in self._found else {"id", "image_keywords"}
        if options := self._suggested(set(_LIKELY) - unneeded):
            _log.warning(
                "%s: some columns are only kept as metadata. Did you mean %s?", path, options
            )

    def report(self, path: Path) -> None:
        if self._evident:
            _log.warning("%s: %s", path, self.assumed())
        for column, field in self._outranked.items():
            _log.warning(
                "%s: %r is only kept as metadata where another column holds the %s.",
                *(path, column, field),
            )

    def assumed(self) -> str:
        if not self._evident:
            return ""
        pairs = ", ".join(f"{column!r} as {field}" for column, field in self._evident.items())
        return f"Reading {pairs}. --field NAME=COLUMN reads another, and --field NAME= none."

    def nothing_to_search(self, path: Path) -> InputError:
        return InputError(f"{path}: no article has a title, content or images. {self._advice()}")

    def no_id(self, record: Record) -> InputError:
        if "id" in self._found:
            fix = "Fill it in, or delete the row."
        elif "id" in self._named:
            fix = f"There is no column {self._named['id']!r}. {self._listed()}"
        else:
            fix = self._advice("--field id=COLUMN")
        return InputError(f"{record.place}: the article has no id. {fix}")

    def _advice(self, needed: str = "--field title=COLUMN --field content=COLUMN") -> str:
        suggested = self._suggested(_LIKELY)
        example = suggested if needed.partition("=")[0] in suggested else f"{needed} {suggested}"
        return f"Say which columns to read, such as {example.strip()}. {self._listed()}"

    def _listed(self) -> str:
        return f"The file has {', '.join(map(repr, list(self._keys)[:40]))}."

    def _suggested(self, fields: Iterable[str]) -> str:
        read = set(map(match_key, [*self.known_names, *self._evident]))
        spare = [key for key in self._keys if match_key(key) not in read]
        options = []
        for field, likely in _LIKELY.items():
            key = next((key for key in spare if likely.search(plain_name(key))), None)
            if key and field in fields and field not in self._found and field not in self._named:
                options.append(f"--field {field}={shlex.quote(key)}")
                spare.remove(key)
        return " ".join(options)

    def _with_evident(self, columns: _Columns, given: dict[str, Any], record: Record) -> _Columns:
        # The first record with a column settles whether it is read, so that all are read alike.
        for key in given.keys() - self._is_readable.keys():
            self._is_readable[key] = could_be_read(key, given[key])
        spare = [key for key in given if self._is_readable[key]]
        if not spare:
            return columns
        found = {field for field, candidates in columns.items() if candidates}
        declined = {field for field, names in self._earlier.items() if "" in names}
        missing = columns.keys() - found - declined - self._named.keys()
        taken = set(map(match_key, self._chosen))
        try:
            chosen = evident_columns(
                (key for key in spare if match_key(key) not in taken),
                missing if record.key is None else missing - {"id"},
                found,
            )
        except InputError as error:
            raise InputError(f"{record.place}: {error}") from error
        self._found.update(chosen)
        self._evident.update({column: field for field, column in chosen.items()})
        return columns | {field: [{0: column}] for field, column in chosen.items()}

    def _flattened(self, given: dict[str, Any]) -> dict[str, Any]:
        """Lift a value named like `title.rendered` out of its object."""
        for column in self._chosen:
            if "." in column and column not in given:
                rest, lifted = _without(given, column.split("."))
                given = {**rest, column: lifted[0]} if lifted else given
        return given

    def _find_columns(self, keys: tuple[str, ...]) -> _Columns:
        """For each field, its candidates: a column under 0, or several under their numbers."""
        if len(self._keys) < _MOST_NAMES_NOTED:
            self._keys.update(dict.fromkeys(keys))
        whole: dict[str, dict[int, str]] = {}
        numbered: dict[str, dict[int, str]] = {}
        for key in keys:
            name = match_key(key)
            whole.setdefault(name, {0: key})
            number = _NUMBER.search(name)
            numbered.setdefault(_NUMBER.sub("", name, 1), {})[int(number[0]) if number else 0] = key
        columns = {}
        for field, names in self._names.items():
            known = {**whole, **numbered} if field.startswith("image") else whole
            chosen = [c for c in self._earlier.get(field, ()) if not c or match_key(c) in known]
            wanted = filter(None, chosen[:1] or names)
            columns[field] = [known[name] for name in map(match_key, wanted) if name in known]
        self._found.update(field for field, candidates in columns.items() if candidates)
        return columns


def remembered_columns(
    earlier: Mapping[str, Sequence[str]], named: Mapping[str, str]
) -> dict[str, list[str]]:
    """Every column that each field has been read from, the latest first."""
    named = _checked(named)
    taken = {match_key(column) for column in named.values() if column}
    columns = {f: [c for c in names if match_key(c) not in taken] for f, names in earlier.items()}
    for field, column in named.items():
        columns[field] = [column, *filter(None, columns.get(field, []))]
    return {field: names for field, names in columns.items() if names}


def with_nested(metadata: dict[str, Any]) -> dict[str, Any]:
    """Metadata with the keys of its own `metadata` object, as BEIR has one, brought up."""
    nested = metadata.get("metadata")
    if not isinstance(nested, dict):
        return metadata
    return {**nested, **{key: value for key, value in metadata.items() if key != "metadata"}}


def _without(value: Any, steps: list[str]) -> tuple[Any, list[Any]]:
    """An object less the value that the steps lead to, and that value if there is one."""
    keys = value if isinstance(value, dict) else ()
    key = next((key for key in keys if match_key(key) == match_key(steps[0])), None)
    if key is None:
        return value, []
    inner, lifted = _without(value[key], steps[1:]) if steps[1:] else (None, [value[key]])
    return {
        **{k: v for k, v in value.items() if k != key},
        **({key: inner} if inner else {}),
    }, lifted


def _checked(named: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(named, Mapping) or not all(
        isinstance(name, str) for pair in named.items() for name in pair
    ):
        raise InputError('fields must map a field to a column, like {"title": "Headline"}.')
    fields = {match_key(name): field for field, names in _NAMES.items() for name in names}
    for field, column in named.items():
        if match_key(field) not in fields:
            turned = f" Did you mean {column}={field}?" * (match_key(column) in fields)
            raise InputError(
                f"there is no field {field!r}. The fields are {', '.join(_NAMES)}; other columns "
                f"are kept under their own names.{turned}"
            )
    return {fields[match_key(field)]: column.strip() for field, column in named.items()}
