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
                size = _decoded_size(batch.to_struct_array())
                for offset in range(batch.num_rows if size > MOST_RECORD_BYTES else 0):
                    row = batch.slice(offset, 1).to_struct_array()
                    check_record_size(_decoded_size(row), f"{path}, row {number + offset + 1}")
                file.check_size(unpacked := unpacked + size)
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

    footer = ParquetFile(stream).metadata
    groups = [footer.row_group(number) for number in range(footer.num_row_groups)]
    leaves = [footer.schema.column(number) for number in range(footer.num_columns)]
    chunks = [(leaf, group.column(n)) for group in groups for n, leaf in enumerate(leaves)]
    file.check_size(
        sum(
            max(c.total_uncompressed_size, c.num_values * max(leaf.length, 1)) for leaf, c in chunks
        )
    )
    # One row's list can repeat a long text any number of times. Kept as a dictionary, it can be
    # measured before it is written out.
    in_lists = {
        leaf.path
        for leaf in leaves
        if leaf.max_repetition_level and leaf.physical_type == "BYTE_ARRAY"
    }
    in_lists -= {leaf.path for leaf, chunk in chunks if "DELTA" in " ".join(chunk.encodings)}
    parquet = ParquetFile(
        stream,
        metadata=footer,
        read_dictionary=in_lists,
        buffer_size=_BUFFER_BYTES,
        pre_buffer=False,
    )
    for number, group in enumerate(groups):
        # Every row could repeat one value that is nearly as large as its whole group.
        rows = _MOST_BYTES_A_BATCH // max(group.total_byte_size, 1)
        size = max(1, min(rows, _MOST_ROWS_A_BATCH))
        yield from parquet.iter_batches(size, row_groups=[number], use_threads=False)


def _decoded_size(array: Any) -> int:
    from pyarrow import compute, types

    if types.is_dictionary(array.type) and not types.is_primitive(array.type.value_type):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return int(compute.sum(lengths, min_count=0).as_py() + array.indices.nbytes)
    if types.is_struct(array.type):
        return sum(map(_decoded_size, array.flatten()))
    if types.is_map(array.type):
        return _decoded_size(array.values[array.offsets[0].as_py() : array.offsets[-1].as_py()])
    return _decoded_size(array.flatten()) if types.is_nested(array.type) else int(array.nbytes)


def _record(row: Any, place: str) -> Record | None:
    try:
        fields = as_json(row.to_pylist(maps_as_pydicts="lossy")[0])
    except UnicodeDecodeError as error:
        raise InputError(f"{place}: the text is not UTF-8. Export it again as UTF-8.") from error
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{place}: a value cannot be read ({error}). Export it as text."
        ) from error
    fields.pop("__index_level_0__", None)  # pandas stores its row numbers so.
    return None if all(map(is_blank, fields.values())) else Record(place, fields, is_row=True)


def as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        # Some writers store text as bytes. With a zero byte, it is a thumbnail or the like.
        return None if b"\0" in value else value.decode()
    return value if isinstance(value, str | int | None) else str(value)
