"""The one reader of archives, queries, truth, pairs, claims and submissions."""

from collections.abc import Iterator, Sequence

from eventa_search.archive.formats.delimited import read_delimited
from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.formats.json_records import read_json_records
from eventa_search.archive.formats.parquet_records import PARQUET_MARK, read_parquet_records
from eventa_search.archive.formats.record import Record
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
    if file.suffix == ".parquet" or file.start.startswith(PARQUET_MARK):
        return "parquet"
    if file.start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f'{file.path} is a workbook or a zip. Save the sheet as "CSV UTF-8".')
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
        case "xml":
            raise InputError(f"{file.path} is XML or HTML. Export it as CSV, JSON or Parquet.")
    return read_delimited(file, known, headless, advice)
