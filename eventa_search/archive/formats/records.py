"""Choosing the reader for a file of records."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from eventa_search.archive.files import check_size, format_suffix, opened, text_lines
from eventa_search.archive.formats.delimited import Delimited
from eventa_search.archive.formats.json_records import read_json_records
from eventa_search.archive.formats.parquet_records import PARQUET_MARK, read_parquet_records
from eventa_search.archive.formats.record import Record
from eventa_search.errors import InputError


def read_records(path: Path, known: Sequence[str], *, advice: str = "") -> Iterator[Record]:
    """Stream JSON, CSV, TSV or Parquet.

    A table's header has one of the `known` names. `advice` ends the error if no line does.
    """
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110 (a name may be too long)
        raise InputError(f"{path} is not an ordinary file. Save the export, and name its file.")
    # pandas suggests the name .parquet.gz for a file that is only packed on the inside.
    with opened(path, unpack=False) as stream:
        is_bare_parquet = stream.read(4) == PARQUET_MARK
    if is_bare_parquet:
        return read_parquet_records(path, unpack=False)
    check_size(path)
    with opened(path) as stream:
        start = stream.read(4096)
    suffix = format_suffix(path)
    if suffix == ".parquet" or start.startswith(PARQUET_MARK):
        return read_parquet_records(path, unpack=True)
    first = start.decode("utf-8-sig", errors="ignore").lstrip()[:1]
    if suffix in (".json", ".jsonl", ".ndjson") or (
        suffix not in (".csv", ".tsv") and first in ("{", "[")
    ):
        return read_json_records(path)
    if first == "<" and suffix not in (".csv", ".tsv"):
        raise InputError(f"{path} is XML or HTML. Export it as CSV, JSON or Parquet.")
    rows = Delimited(path, lambda: text_lines(path)).rows(known, advice=advice)
    return (Record(place, cells, is_row=True) for place, cells in rows)
