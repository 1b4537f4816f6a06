"""Records from the sheets of an Excel workbook, with each cell as the text that it shows."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, time
from itertools import chain, islice
from typing import Any

from eventa_search.archive.formats import grid
from eventa_search.archive.formats.column_names import match_key
from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.formats.record import Record, number_text
from eventa_search.archive.limits import MOST_SHEET_ROWS, check_record_size
from eventa_search.errors import InputError

_log = logging.getLogger(__name__)


def read_workbook(file: InputFile, known: Sequence[str], advice: str) -> Iterator[Record]:
    """The visible sheet with the best header, and any other with the same columns."""
    from openpyxl import load_workbook

    with file.seekable() as stream:
        try:
            # It warns of styles and extensions that it could not write back.
            with warnings.catch_warnings(action="ignore"):
                book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                yield from _records(book, file, known, advice)
        # What openpyxl and its XML parsers raise for a damaged part.
        except (ValueError, TypeError, LookupError, OverflowError, SyntaxError, OSError) as error:
            raise InputError(
                f"{file.path} is damaged or not an Excel workbook ({error.__cause__ or error}). "
                "Save it again as .xlsx or CSV."
            ) from error


def _records(book: Any, file: InputFile, known: Sequence[str], advice: str) -> Iterator[Record]:
    tops = {
        sheet: [cells for _, cells in islice(_rows(sheet, file), grid.MOST_ROWS_ABOVE_A_HEADER)]
        for sheet in book.worksheets
    }
    shown = [row for sheet, top in tops.items() if sheet.sheet_state == "visible" for row in top]
    best = grid.header_number(shown, known)
    if best is None:
        raise grid.no_header(file.path, next((",".join(row) for row in shown if row), None), advice)
    columns = set(map(match_key, shown[best]))
    tables = []
    for sheet, top in tops.items():
        number = next((n for n, row in enumerate(top) if set(map(match_key, row)) == columns), None)
        if number is not None and sheet.sheet_state == "visible":
            below = islice(_rows(sheet, file), number + 1, None)
            tables.append(grid.records_under(top[number], below, file.path))
        elif any(top):
            _log.warning(
                "%s: sheet %r is left out, since it is hidden or has other columns.",
                *(file.path, sheet.title),
            )
    yield from chain.from_iterable(tables)


def _rows(sheet: Any, file: InputFile) -> Iterator[grid.Cells]:
    # Some programs state too small a range, and the rows outside it would be lost.
    sheet.reset_dimensions()
    unpacked = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        place = f"{file.path}, sheet {sheet.title!r}, row {number}"
        if number > MOST_SHEET_ROWS:
            raise InputError(f"{place}: a sheet has at most {MOST_SHEET_ROWS:,} rows.")
        # A text that many cells repeat is stored once, and an empty cell not at all.
        size = sum(len(cell.value) if isinstance(cell.value, str) else 1 for cell in row)
        check_record_size(size, place)
        file.check_size(unpacked := unpacked + size)
        yield place, grid.trimmed("" if cell.value is None else _text(cell) for cell in row)


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value, shown_as = cell.value, cell.number_format.lower()
    if isinstance(value, str):
        # Excel stores a carriage return as _x000D_.
        text = unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return text.replace("\r\n", "\n")
    if isinstance(value, date) and "y" in shown_as and "d" not in shown_as:
        # Excel stores a typed "March 2021" as the first of that month.
        return value.isoformat()[: 7 if "m" in shown_as else 4]
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        # Excel holds every number as a float, so a long id has lost its last digits.
        return number_text(float(value)).zfill(len(shown_as) * (not shown_as.strip("0")))
    return str(value)
