"""CSV and TSV as people save them, a row at a time."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import Any

from eventa_search.archive.formats import grid
from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.formats.record import Record
from eventa_search.archive.limits import check_record_size
from eventa_search.errors import InputError

_SEPARATORS = ",;\t|"
_BETWEEN_NAMES = re.compile(f'["{_SEPARATORS}]')
_FENCE = re.compile(r"\s*(?:```|~~~)[`~]*+ ?\w*\s*")
_LONGEST_HEADER, _LONGEST_SAMPLE = 200_000, 2000
_LONGEST_CELL = 2**31 - 1


class _QuotingError(InputError):
    pass


def read_delimited(
    file: InputFile, known: Sequence[str], headless: Sequence[str], advice: str
) -> Iterator[Record]:
    top = [line[:_LONGEST_HEADER] for line in islice(file.lines(), grid.MOST_ROWS_ABOVE_A_HEADER)]
    names = _BETWEEN_NAMES.split(",".join(known))
    number = grid.header_number(map(_BETWEEN_NAMES.split, top), names)
    first = next(filter(str.strip, file.lines()), None)
    if number is not None:
        separator, is_fenced = _separator(top[number]), any(map(_FENCE.fullmatch, top[:number]))
        rows = _rows(file, number + 1, separator, is_fenced)
        return grid.records_under(next(rows)[1], rows, file.path)
    start = _headless_start(top)
    if headless and "\t" in next(filter(str.strip, islice(file.lines(), start, None)), "").lstrip():
        rows = _rows(file, start + 1, "\t", any(map(_FENCE.fullmatch, top[:start])))
        return grid.records_under(list(headless), rows, file.path)
    raise grid.no_header(file.path, first, advice)


def _headless_start(top: list[str]) -> int:
    """How many lines are a title: up to a blank line or a fence, above any row of two cells."""
    above = takewhile(lambda line: "\t" not in line.strip(), top)
    ends = (n for n, line in enumerate(above, 1) if line.isspace() or _FENCE.fullmatch(line))
    return max(ends, default=0)


def _separator(header: str) -> str:
    """The header alone is shown to the sniffer, since prose is full of commas."""
    from clevercsv import Sniffer

    dialect = Sniffer().sniff(header[:_LONGEST_SAMPLE], delimiters=list(_SEPARATORS))
    return (dialect and dialect.delimiter) or ","


def _rows(
    file: InputFile, first_line: int, separator: str, is_fenced: bool
) -> Iterator[grid.Cells]:
    if separator == "\t":
        # A spreadsheet quotes the cells of a TSV file. Other programs leave quotes as plain text,
        # and the line that shows it may be the last, which no sample would hold.
        has_quoted_lines = False
        try:
            for _, cells in _cells(file, first_line, is_fenced, delimiter=separator):
                has_quoted_lines = has_quoted_lines or any("\n" in cell for cell in cells)
        except _QuotingError:
            if has_quoted_lines:
                raise
            return _cells(file, first_line, is_fenced, delimiter=separator, quoting=csv.QUOTE_NONE)
    return _cells(file, first_line, is_fenced, delimiter=separator)


def _cells(
    file: InputFile, first_line: int, is_fenced: bool, **dialect: Any
) -> Iterator[grid.Cells]:
    """With `is_fenced`, the table is in a Markdown fence, and what lies outside is not read."""
    row = line = first_line
    size = 0

    def place() -> str:
        # A spreadsheet counts rows and an editor lines. A cell of several lines parts them.
        return f"{file.path}, " + f"row {row}, " * (row != line) + f"line {line}"

    def within_the_limit() -> Iterator[str]:
        nonlocal size
        is_outside = False
        for text in islice(file.lines(), first_line - 1, None):
            is_fence = is_fenced and not size and bool(_FENCE.fullmatch(text))
            is_outside ^= is_fence
            size += len(text.encode())
            check_record_size(size, place())
            yield "\n" if is_fence or is_outside else text

    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(within_the_limit(), strict=True, skipinitialspace=True, **dialect)
    try:
        for raw in reader:
            yield place(), grid.trimmed(raw)
            row, line, size = row + 1, first_line + reader.line_num, 0
    except csv.Error as error:
        raise _QuotingError(
            f"{place()}: a quoted cell is not closed properly ({error}). Double each "
            "quote inside a quoted cell; if the file was cut short, copy it again."
        ) from error
