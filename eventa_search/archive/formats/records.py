"""The one reader of archives, queries, truth, pairs, claims and submissions."""

from collections.abc import Iterator, Sequence

from eventa_search.archive.formats.delimited import read_delimited
from eventa_search.archive.formats.feeds import read_feed
from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.formats.json_records import read_json_records
from eventa_search.archive.formats.parquet_records import PARQUET_MARK, read_parquet_records
from eventa_search.archive.formats.record import Record
from eventa_search.archive.formats.workbook import read_workbook
from eventa_search.errors import InputError

_BY_SUFFIX = {
    ".csv": "table",
    ".tsv": "table",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
}
_BY_FIRST_CHARACTER = {"{": "json", "[": "json", "<": "xml"}


def format_of(file: InputFile) -> str:
    if file.start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{file.path} is an old .xls workbook, or has a password. Save it as .xlsx with none."
        )
    if file.suffix == ".parquet" or file.start.startswith(PARQUET_MARK):
        return "parquet"
    if file.suffix in (".xlsx", ".xlsm") or file.start.startswith(b"PK\x03\x04"):
        return "workbook"
    return _BY_SUFFIX.get(file.suffix) or _BY_FIRST_CHARACTER.get(file.first_character, "table")


def read_records(
    file: InputFile, known: Sequence[str], *, headless: Sequence[str] = (), advice: str = ""
) -> Iterator[Record]:
    """A table's header has one of the `known` names. `advice` ends the error if no row does.

    A tab-separated file with no such header is read with the columns `headless`, if given.
    """
    advice = advice or f"with a column named {' or '.join(known)}."
    match format_of(file):
        case "parquet":
            return read_parquet_records(file)
        case "json":
            return read_json_records(file)
        case "workbook":
            return read_workbook(file, known, advice)
        case "xml":
            return read_feed(file)
    return read_delimited(file, known, headless, advice)
