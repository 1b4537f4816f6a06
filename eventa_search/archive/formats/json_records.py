"""Records streamed from JSON Lines, a JSON array, or a JSON object keyed by id."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import ijson

from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.formats.record import Record
from eventa_search.archive.limits import (
    MOST_NESTING,
    MOST_RECORD_BYTES,
    check_record_size,
    too_deep,
)
from eventa_search.errors import InputError

_LISTS_OF_RECORDS = ("articles", "data", "docs", "items", "posts", "queries", "records", "results")
_ID_KEYS = ("id", "_id", "docid")
_OBJECTS_THAT_SHOW_KEYING = 50
_LARGEST_CHUNK = 2**20
_LONGEST_ESCAPE = len(r"\ud83d\ude00")
_SURROGATE_ESCAPE = re.compile(
    r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f][0-9a-f]{2}))", re.IGNORECASE
)

_Item = tuple[str | None, Any]


def read_json_records(file: InputFile) -> Iterator[Record]:
    by_line = file.suffix in (".jsonl", ".ndjson") and file.first_character != "["
    with file.text() as text:
        for record in _lines(text, file.path) if by_line else _Document(text, file.path).records():
            if not isinstance(record.fields, dict):
                raise InputError(
                    f"{record.place}: expected an object with fields such as id and title, "
                    f"not {record.fields!r:.40}."
                )
            yield record


def _lines(stream: IO[str], path: Path) -> Iterator[Record]:
    for number, line in enumerate(iter(lambda: stream.readline(MOST_RECORD_BYTES + 1), ""), 1):
        place = f"{path}, line {number}"
        check_record_size(len(line.encode()), place)
        if line.isspace():
            continue
        try:
            fields = json.loads(_mended(line), parse_constant=lambda _: None)
        except RecursionError as error:
            raise too_deep(place) from error
        except ValueError as error:
            raise InputError(
                f"{place}: not valid JSON ({getattr(error, 'msg', error)}). Each line must "
                "hold one whole object; if the file was cut short, copy it again."
            ) from error
        if _is_deeper(fields, MOST_NESTING):
            raise too_deep(place)
        yield Record(place, fields)


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(item, levels - 1) for item in inner)


class _Document:
    """JSON of any size. Values are built from the parser's events, to stop at the nesting limit."""

    def __init__(self, stream: IO[str], path: Path) -> None:
        self._path = path
        self._count = 0
        self._source = _CheckedStream(stream, path)
        self._events = ijson.basic_parse(self._source, multiple_values=True)

    def records(self) -> Iterator[Record]:
        try:
            for key, fields in self._items():
                yield Record(self._place, fields, key)
                self._count += 1
                self._source.begin_record(self._place)
        except UnicodeError:
            raise
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            if self._source.is_blank:
                raise InputError(f"{self._path} is empty.") from error
            raise InputError(f"{self._place}: {_explained(error)}") from error

    @property
    def _place(self) -> str:
        return f"{self._path}, record {self._count + 1}"

    def _items(self) -> Iterator[_Item]:
        for event, value in self._events:
            if event == "start_array":
                yield from ((None, item) for item in self._elements(1))
            elif event == "start_map":
                yield from self._items_of_an_object()
            else:
                yield None, value

    def _items_of_an_object(self) -> Iterator[_Item]:
        """An outermost object is a record, or holds them by id, or holds a list of them."""
        members: list[_Item] = []
        could_be_keyed, is_keyed, has_id, has_list = True, False, False, False
        for key, event, value in self._members():
            if event == "start_array" and key.lower() in _LISTS_OF_RECORDS and not has_id:
                has_list = True
                yield from ((None, item) for item in self._elements(1))
                continue
            members.append((key, self._value(event, value, 1)))
            has_id = has_id or key.lower() in _ID_KEYS
            could_be_keyed = could_be_keyed and event not in ("string", "number") and not has_list
            if could_be_keyed:
                self._source.begin_record(f"{self._path}, record {self._count + len(members) + 1}")
            if is_keyed or (could_be_keyed and len(members) > _OBJECTS_THAT_SHOW_KEYING):
                is_keyed = True
                yield from members
                members.clear()
        if not has_list and not is_keyed:
            yield from members if could_be_keyed else [(None, dict(members))]

    def _members(self) -> Iterator[tuple[str, str, Any]]:
        for event, key in self._events:
            if event == "end_map":
                return
            yield key, *next(self._events)

    def _elements(self, level: int) -> Iterator[Any]:
        for event, value in self._events:
            if event == "end_array":
                return
            yield self._value(event, value, level)

    def _value(self, event: str, value: Any, level: int) -> Any:
        if not event.startswith("start_"):
            return float(value) if isinstance(value, Decimal) else value
        if level > MOST_NESTING:
            raise too_deep(self._source.place)
        if event == "start_array":
            return list(self._elements(level + 1))
        return {key: self._value(kind, item, level + 1) for key, kind, item in self._members()}


def _explained(error: Exception) -> str:
    detail = error.args[0]
    text = detail.decode(errors="replace") if isinstance(detail, bytes) else str(detail)
    cause, *context = text.splitlines()
    if "premature EOF" in cause:
        return "the JSON ends too early. The file was cut short: copy or export it again."
    if context and re.search(r":\s*(NaN|-?Infinity)", context[0]):
        return "JSON has no NaN or Infinity. Write null for a missing value."
    near = f" near {context[0].strip()!r}" if context else ""
    return f"not valid JSON ({cause.rstrip('.')}){near}. Correct it, or export the file again."


def _mended(text: str) -> str:
    """Replace each escape of half a surrogate pair, which no encoder accepts, with U+FFFD."""
    return _SURROGATE_ESCAPE.sub(lambda match: r"\ufffd" if match[1] else match[0], text)


class _CheckedStream:
    """What the parser reads: UTF-8, with whole escapes, and no record much over the limit."""

    def __init__(self, stream: IO[str], path: Path) -> None:
        self._stream = stream
        self.is_blank = True
        self.begin_record(f"{path}, record 1")

    def begin_record(self, place: str) -> None:
        self.place, self._record_size = place, 0

    def read(self, size: int) -> bytes:
        if size:
            # The parser starts an unfinished string again at each chunk, so chunks must grow.
            grown = min(max(size, self._record_size), _LARGEST_CHUNK)
            size = min(grown, MOST_RECORD_BYTES - self._record_size)
            check_record_size(self._record_size + (size <= 0), self.place)
        parts = [self._stream.read(size)]
        # A chunk must not end inside an escape, or between the halves of a pair.
        while "\\" in parts[-1][-_LONGEST_ESCAPE:]:
            parts.append(self._stream.read(64))
            check_record_size(64 * len(parts), self.place)
        chunk = _mended("".join(parts)).encode()
        self._record_size += len(chunk)
        self.is_blank = self.is_blank and not chunk.strip()
        return chunk
