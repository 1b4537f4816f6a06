"""Tables held in memory, and CSV that is safe to open in a spreadsheet."""

import csv
import io
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

from eventa_search.archive.files import PathLike, write_atomically
from eventa_search.archive.formats.column_names import match_key
from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.formats.record import number_text
from eventa_search.archive.formats.records import read_records
from eventa_search.errors import InputError

_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_REFORMATTED_NUMBER = re.compile(r"\d+[.,]0+|[1-9]\d{0,2}(([,\s]\d{3})+|(\.\d{3}){2,})")
_FORMULA_ERRORS = ("#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!")
_ID_COLUMN = re.compile(r".*(id|index)\d*")
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@＝＋－＠]")
# A spreadsheet drops leading zeros, shows 12 digits or more as 1.2E+11, and reads 12e4 as 120000.
_ALTERED_AS_A_NUMBER = re.compile(r"0\d+|\d{12,}|\d+[eE]\d+")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Row:
    """`place` names the file and the line. `cells` holds every column, as the user named it."""

    place: str
    cells: dict[str, str]

    def id_in(self, column: str | None) -> str | None:
        """The id in a column, or None if the cell is empty or there is no such column."""
        value = self.cells[column] if column else ""
        check_id_intact(value, f"{self.place}: {column}")
        return as_written(value) or None

    def required_id_in(self, column: str) -> str:
        value = self.id_in(column)
        if value is None:
            raise InputError(f"{self.place}: {column} is empty. Fill it in, or delete the row.")
        return value


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]
    rows: tuple[Row, ...]

    def column(self, names: Iterable[str]) -> str | None:
        """The user's spelling of the first of `names` that the table has."""
        spelled = {match_key(column): column for column in self.columns}
        return next((spelled[name] for name in map(match_key, names) if name in spelled), None)

    def required_column(self, names: Sequence[str]) -> str:
        column = self.column(names)
        if column is None:
            raise InputError(
                f"{self.path} has no column named {' or '.join(names)}. "
                f"Its columns are {', '.join(map(repr, self.columns))}."
            )
        return column

    def by_id(self, column: str) -> dict[str, Row]:
        """The rows in order, by a column that must be filled and unique."""
        rows: dict[str, Row] = {}
        for row in self.rows:
            key = row.required_id_in(column)
            if (first := rows.setdefault(key, row)) is not row:
                raise InputError(
                    f"{row.place}: duplicate {column} {key!r}, also at {first.place}. "
                    "Keep one of the two rows, or give each its own id."
                )
        return rows

    def by_id_or_number(self, names: Sequence[str]) -> dict[str, Row]:
        """With no such column, a row's id is its number."""
        column = self.column(names)
        return self.by_id(column) if column else {str(n): row for n, row in enumerate(self.rows, 1)}


def read_table(
    path: PathLike,
    known: Sequence[str],
    *,
    headless: Sequence[str] = (),
    encoding: str | None = None,
) -> Table:
    return table_in(InputFile(path, encoding, is_held=True), known, headless=headless)


def table_in(file: InputFile, known: Sequence[str], *, headless: Sequence[str] = ()) -> Table:
    """All of a file's records, as text. The arguments are those of `read_records`."""
    names: dict[str, str] = {}
    spelled = cache(lambda key: names.setdefault(match_key(key), key))
    records = []
    for record in read_records(file, known, headless=headless):
        fields = {"id": record.key, **record.fields} if record.key else record.fields
        filled = {spelled(key): _cell(value) for key, value in fields.items()}
        records.append((record.place, filled))
    if not records:
        raise InputError(f"{file.path} is empty: it has no rows.")
    blank = dict.fromkeys(names.values(), "")
    rows = tuple(Row(place, blank | cells) for place, cells in records)
    table = Table(file.path, tuple(blank), rows)
    id_columns = [column for column in table.columns if _ID_COLUMN.fullmatch(match_key(column))]
    for row, column in product(rows, id_columns):
        if warn_if_reformatted(row.cells[column], row.place):
            break
    return table


def write_table(path: PathLike, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV for a spreadsheet: with a BOM, and an apostrophe before text it would alter."""
    write_atomically(Path(path), table_text(columns, rows).encode("utf-8-sig", errors="replace"))


def table_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in (columns, *rows))
    return text.getvalue()


def as_written(cell: str) -> str:
    """A cell without the apostrophe that `write_table` gave it."""
    return cell[1:] if cell.startswith("'") and _as_text(cell[1:]) == cell else cell


def check_id_intact(value: str, column: str) -> None:
    if _ROUNDED_NUMBER.fullmatch(value):
        raise InputError(
            f"{column} {value!r} is an id that a spreadsheet rounded as a number. Import the "
            "original file with that column as text, and save it again."
        )
    if value in _FORMULA_ERRORS:
        raise InputError(
            f"{column} {value!r} is a spreadsheet's error, not an id. Mend the formula, or put "
            "the id in its place."
        )


def warn_if_reformatted(key: str, place: str) -> bool:
    """1001.0 and 1,001 may be true ids, so they are kept. More often, they were 1001."""
    if is_suspect := bool(_REFORMATTED_NUMBER.fullmatch(key)):
        _log.warning(
            "%s: the id %r looks like a number that a spreadsheet or a data frame reformatted. It "
            "is taken as written; if that is wrong, export the column again as text.",
            place,
            key,
        )
    return is_suspect


def _cell(value: object) -> str:
    # A data frame turns a column of numbers into floats as soon as one is missing.
    if isinstance(value, float):
        return number_text(value)
    return "" if value is None else str(value).strip()


def _as_text(cell: object) -> object:
    is_at_risk = isinstance(cell, str) and (
        _FORMULA.match(cell) or _ALTERED_AS_A_NUMBER.fullmatch(cell)
    )
    return f"'{cell}" if is_at_risk else cell
