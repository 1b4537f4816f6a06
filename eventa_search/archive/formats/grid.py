"""Rows of cells as people lay them out: a header, perhaps under a title, and the rows below it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from eventa_search.archive.formats.column_names import match_key
from eventa_search.archive.formats.record import Record
from eventa_search.errors import InputError

MOST_ROWS_ABOVE_A_HEADER = 30
# An empty row, or the line that Markdown draws under a header.
_RULE = re.compile(r"(?:[-:]{3,})?")

# A row's place, and its cells up to the last that holds anything.
Cells = tuple[str, list[str]]


def trimmed(raw: Iterable[str]) -> list[str]:
    cells = [cell.strip() for cell in raw]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def header_number(top: Iterable[Iterable[str]], known: Iterable[str]) -> int | None:
    """Which row shows most known names, so that a title is passed over."""
    wanted = set(map(match_key, known))
    names = [set(map(match_key, set(row))) - {""} for row in top]
    # A header of one column may be a title, such as "Query", above the real one.
    evidence = [(len(row & wanted), min(len(row), 3)) for row in names]
    return evidence.index(max(evidence)) if evidence and max(evidence)[0] else None


def no_header(path: Path, first_row: str | None, advice: str) -> InputError:
    if first_row is None:
        return InputError(f"{path} is empty.")
    return InputError(f"{path} has no header row {advice} It begins {first_row.strip()[:200]!r}.")


def records_under(header: Sequence[str], below: Iterable[Cells], path: Path) -> Iterator[Record]:
    columns: dict[str, str] = {}
    for number, name in enumerate(header, 1):
        column = name or f"column {number}"
        if match_key(column) in columns:
            raise InputError(f"{path} has two columns named {column!r}. Rename or delete one.")
        columns[match_key(column)] = column
    for place, cells in below:
        if len(cells) > len(columns):
            raise InputError(
                f"{place}: {len(cells)} cells under a header of {len(columns)}. "
                "Name each column, and put quotes round text that holds the separator."
            )
        if cells != header and not _RULE.fullmatch("".join(cells)):
            padded = cells + [""] * (len(columns) - len(cells))
            yield Record(place, dict(zip(columns.values(), padded, strict=True)), is_row=True)
