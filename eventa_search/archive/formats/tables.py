"""Tables held in memory, and CSV that is safe to open in a spreadsheet."""

import csv
import io
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from eventa_search.archive.files import PathLike, read_text, write_atomically
from eventa_search.archive.formats.column_names import match_key
from eventa_search.archive.formats.delimited import Delimited
from eventa_search.errors import InputError

_LINE = re.compile(r".*\n|.+")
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


def read_table(path: PathLike, known: Sequence[str], *, headless: Sequence[str] = ()) -> Table:
    """Read a table whose header has at least one of the `known` names.

    A tab-separated file with no such header is read with the columns `headless`, if given.
    """
    return parse_table(read_text(Path(path)), Path(path), known, headless=headless)


def parse_table(
    text: str, path: Path, known: Sequence[str], *, headless: Sequence[str] = ()
) -> Table:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    source = Delimited(path, lambda: (line[0] for line in _LINE.finditer(text)))
    rows = tuple(Row(*row) for row in source.rows(known, headless=headless))
    table = Table(path, tuple(rows[0].cells), rows)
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


def _as_text(cell: object) -> object:
    is_at_risk = isinstance(cell, str) and (
        _FORMULA.match(cell) or _ALTERED_AS_A_NUMBER.fullmatch(cell)
    )
    return f"'{cell}" if is_at_risk else cell
