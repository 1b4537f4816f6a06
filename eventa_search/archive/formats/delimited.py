"""CSV and TSV as people save them, a row at a time."""

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from eventa_search.archive.formats.column_names import match_key
from eventa_search.archive.limits import check_record_size
from eventa_search.errors import InputError

_DELIMITERS = ",;\t|"
_MOST_ROWS_ABOVE_A_HEADER = 30
_LONGEST_HEADER = 200_000
_LONGEST_CELL = 2**31 - 1

_Cells = Iterator[tuple[str, list[str]]]


class _QuotingError(InputError):
    pass


class Delimited:
    """A table in text. Each call of `lines` starts again from the top."""

    def __init__(self, path: Path, lines: Callable[[], Iterator[str]]) -> None:
        self._path, self._lines = path, lines

    def rows(
        self, known: Sequence[str], *, headless: Sequence[str] = (), advice: str = ""
    ) -> Iterator[tuple[str, dict[str, str]]]:
        """The place and the cells of each row below a header that has one of the `known` names.

        A tab-separated file with no such header is read with the columns `headless`, if given.
        """
        header, below = self._header_and_rest(known, headless, advice)
        columns = self._column_names(header)
        has_rows = False
        for place, cells in below:
            if len(cells) > len(columns):
                raise InputError(
                    f"{place}: {len(cells)} cells under a header of {len(columns)}. "
                    "Put quotes round text that holds the separator."
                )
            if cells != header:
                has_rows = True
                padded = cells + [""] * (len(columns) - len(cells))
                yield place, dict(zip(columns, padded, strict=True))
        if not has_rows:
            raise InputError(f"{self._path} has a header but no rows.")

    def _header_and_rest(
        self, known: Sequence[str], headless: Sequence[str], advice: str
    ) -> tuple[list[str], _Cells]:
        top = [line[:_LONGEST_HEADER] for line in islice(self._lines(), _MOST_ROWS_ABOVE_A_HEADER)]
        if found := _find_header(top, set(map(match_key, known))):
            cells = self._split(*found)
            return next(cells)[1], cells
        first = next(filter(str.strip, self._lines()), None)
        if first is None:
            raise InputError(f"{self._path} is empty.")
        if headless and "\t" in first.lstrip():
            return list(headless), self._split("\t", 1)
        wanted = advice or f"with a column named {' or '.join(known)}."
        raise InputError(
            f"{self._path} has no header row {wanted} It begins {first.strip()[:200]!r}."
        )

    def _split(self, delimiter: str, first_line: int) -> _Cells:
        # A spreadsheet quotes the cells of a TSV file. Other programs leave quotes as plain text.
        if delimiter == "\t" and not self._is_quoted_tsv(first_line):
            return self._cells(first_line, delimiter=delimiter, quoting=csv.QUOTE_NONE)
        return self._cells(first_line, delimiter=delimiter)

    def _is_quoted_tsv(self, first_line: int) -> bool:
        try:
            for _ in self._cells(first_line, delimiter="\t"):
                pass
        except _QuotingError:
            return False
        return True

    def _cells(self, first_line: int, **dialect: Any) -> _Cells:
        """The rows that hold anything, from `first_line` on."""
        row = line = first_line
        size = 0

        def place() -> str:
            # A spreadsheet counts rows and an editor lines. A cell of several lines parts them.
            return f"{self._path}, " + f"row {row}, " * (row != line) + f"line {line}"

        def within_the_limit() -> Iterator[str]:
            nonlocal size
            for text in islice(self._lines(), first_line - 1, None):
                size += len(text.encode())
                check_record_size(size, place())
                yield text

        csv.field_size_limit(_LONGEST_CELL)
        reader = csv.reader(within_the_limit(), strict=True, skipinitialspace=True, **dialect)
        try:
            for raw in reader:
                cells = [cell.strip() for cell in raw]
                while cells and not cells[-1]:
                    cells.pop()
                if cells:
                    yield place(), cells
                row, line, size = row + 1, first_line + reader.line_num, 0
        except csv.Error as error:
            raise _QuotingError(
                f"{place()}: a quoted cell is not closed properly ({error}). Double each "
                "quote inside a quoted cell; if the file was cut short, copy it again."
            ) from error

    def _column_names(self, header: list[str]) -> tuple[str, ...]:
        columns = tuple(name or f"column {number}" for number, name in enumerate(header, 1))
        seen = set()
        for column in columns:
            if match_key(column) in seen:
                raise InputError(
                    f"{self._path} has two columns named {column!r}. Rename or delete one."
                )
            seen.add(match_key(column))
        return columns


def _find_header(top: list[str], known: set[str]) -> tuple[str, int] | None:
    """The delimiter and line that show most known names, so that a title is passed over."""
    best, most = None, (0, 0)
    for line, content in enumerate(top, 1):
        for delimiter in _DELIMITERS:
            names = {match_key(cell.strip().strip('"')) for cell in set(content.split(delimiter))}
            # A header of one column may be a title, such as "Query", above the real one.
            evidence = (len(names & known), min(len(names - {""}), 3))
            if evidence[0] and evidence > most:
                best, most = (delimiter, line), evidence
    return best
