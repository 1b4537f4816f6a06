"""One entry of a user's file, whatever the file's format."""

from typing import Any, NamedTuple

_FIRST_INEXACT = 1e15


class Record(NamedTuple):
    """`place` names the file and the row. `key` is the record's key in an object keyed by id.

    A row of a table has every column of the file, where JSON may leave some out.
    """

    place: str
    fields: dict[str, Any]
    key: str | None = None
    is_row: bool = False


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def number_text(number: float) -> str:
    """`1001` for 1001.0. A whole number too long for a float to hold is written as rounded."""
    if number.is_integer():
        return str(int(number)) if abs(number) < _FIRST_INEXACT else f"{number:.5E}"
    return repr(number)
