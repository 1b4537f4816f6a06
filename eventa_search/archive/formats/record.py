"""One entry of a user's file, whatever the file's format."""

from typing import Any, NamedTuple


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
