"""Records streamed from Parquet, as the values that JSON would give."""

import math
from collections.abc import Iterator
from datetime import date, time
from typing import IO, Any

from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.formats.record import Record, is_blank
from eventa_search.archive.limits import (
    MOST_RECORD_BYTES,
    check_record_size,
    too_deep,
)
from eventa_search.errors import InputError

PARQUET_MARK = b"PAR1"

_MOST_ROWS_A_BATCH = 256
_MOST_BYTES_A_BATCH = 4 * MOST_RECORD_BYTES
_BUFFER_BYTES = 2**20


def read_parquet_records(file: InputFile) -> Iterator[Record]:
    import pyarrow

    number = unpacked = 0
    path = file.path
    with file.seekable() as stream:
        try:
            for batch in _batches(stream, file):
                # A value that many rows repeat is stored once, so the footer's sizes leave it out.
                unpacked += batch.nbytes
                file.check_size(unpacked)
                for offset in range(batch.num_rows):
                    number += 1
                    if record := _record(batch.slice(offset, 1), f"{path}, row {number}"):
                        yield record
        except (pyarrow.ArrowException, OSError) as error:
            if "too deeply nested" in str(error):
                raise too_deep(str(path)) from error
            raise InputError(
                f"{path} is cut short, damaged or not Parquet ({' '.join(str(error).split())}). "
                "Copy or export it again."
            ) from error


def _batches(stream: IO[bytes], file: InputFile) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    parquet = ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    groups = [parquet.metadata.row_group(number) for number in range(parquet.num_row_groups)]
    columns = [group.column(number) for group in groups for number in range(group.num_columns)]
    declared = sum(max(column.total_uncompressed_size, column.num_values) for column in columns)
    file.check_size(declared)
    for number, group in enumerate(groups):
        # Every row could repeat one value that is nearly as large as its whole group.
        rows = _MOST_BYTES_A_BATCH // max(group.total_byte_size, 1)
        size = max(1, min(rows, _MOST_ROWS_A_BATCH))
        yield from parquet.iter_batches(size, row_groups=[number], use_threads=False)


def _record(row: Any, place: str) -> Record | None:
    check_record_size(row.nbytes, place)
    try:
        fields = _as_json(row.to_pylist(maps_as_pydicts="lossy")[0])
    except UnicodeDecodeError as error:
        raise InputError(f"{place}: the text is not UTF-8. Export it again as UTF-8.") from error
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{place}: a value cannot be read ({error}). Export it as text."
        ) from error
    fields.pop("__index_level_0__", None)  # pandas stores its row numbers so.
    return None if all(map(is_blank, fields.values())) else Record(place, fields, is_row=True)


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        # Some writers store text as bytes. With a zero byte, it is a thumbnail or the like.
        return None if b"\0" in value else value.decode()
    return value if isinstance(value, str | int | None) else str(value)
