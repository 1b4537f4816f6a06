"""A user's vectors: Parquet with the columns `id` and `vector`, or `.npy` with a file of ids."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from eventa_search.archive.formats.column_names import match_key
from eventa_search.archive.formats.input_file import InputFile
from eventa_search.arrays import Floats
from eventa_search.errors import InputError

ID, VECTOR, HASH = "id", "vector", "hash"
_NAMES = {ID: (ID, "image_id"), VECTOR: (VECTOR, "embedding"), HASH: (HASH,)}
ROWS_A_BLOCK = 4096


class Block(NamedTuple):
    """`hashes` are those of the inputs that the vectors were made from, where the file says."""

    ids: list[str]
    hashes: list[str | None]
    vectors: Floats


def is_numpy(path: Path) -> bool:
    if path.suffix.lower() not in (".npy", ".parquet"):
        raise InputError(f"{path}: end the name in .parquet or .npy.")
    return path.suffix.lower() == ".npy"


def ids_beside(path: Path) -> Path:
    return path.with_suffix(".ids.txt")


def read_blocks(path: Path, ids: Path | None, encoding: str | None) -> Iterator[Block]:
    """A row with no vector is left out."""
    with _reading(path):
        if is_numpy(path):
            yield from _from_numpy(path, ids or ids_beside(path), encoding)
        elif ids:
            raise InputError(f"{path} holds its own ids. --ids is for a .npy file.")
        else:
            yield from _from_parquet(path)


def _from_numpy(path: Path, id_file: Path, encoding: str | None) -> Iterator[Block]:
    vectors = np.lib.format.open_memmap(path, mode="r")
    if vectors.ndim != 2 or vectors.dtype.kind != "f":
        raise InputError(
            f"{path} holds {vectors.dtype} of shape {vectors.shape}, not rows of floats."
        )
    ids = [id for line in InputFile(id_file, encoding).lines() if (id := line.strip())]
    if len(ids) == len(vectors) + 1 and match_key(ids[0]) in map(match_key, _NAMES[ID]):
        del ids[0]
    if len(ids) != len(vectors):
        raise InputError(f"{path} has {len(vectors):,} vectors, and {id_file} {len(ids):,} ids.")
    for start in range(0, len(ids), ROWS_A_BLOCK):
        some = ids[start : start + ROWS_A_BLOCK]
        yield Block(some, [None] * len(some), np.array(vectors[start:][: len(some)], np.float32))


def _from_parquet(path: Path) -> Iterator[Block]:
    with ParquetFile(path) as file:
        columns = _columns(path, file.schema_arrow.names)
        for batch in file.iter_batches(ROWS_A_BLOCK, columns=[*columns.values()]):
            batch = batch.filter(batch[columns[VECTOR]].is_valid())
            if not (count := batch.num_rows):
                continue
            lists = batch[columns[VECTOR]].cast(pa.large_list(pa.float32()), safe=False)
            if len(lists.value_lengths().unique()) > 1:
                raise InputError(f"{path}: its vectors differ in length.")
            ids, hashes = (
                batch[columns[name]].cast(pa.string()).to_pylist() if name in columns else None
                for name in (ID, HASH)
            )
            if not ids or None in ids:
                raise InputError(f"{path}: a vector has no id.")
            vectors = lists.flatten().to_numpy(zero_copy_only=False).reshape(count, -1)
            yield Block(ids, hashes or [None] * count, vectors)


def _columns(path: Path, present: list[str]) -> dict[str, str]:
    keys = {match_key(name): name for name in present}
    columns: dict[str, Any] = {
        field: next((keys[key] for key in map(match_key, names) if key in keys), None)
        for field, names in _NAMES.items()
    }
    for field in (ID, VECTOR):
        if columns[field] is None:
            raise InputError(f"{path} has no column {field}. It has {', '.join(present)}.")
    return {field: name for field, name in columns.items() if name}


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, EOFError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise InputError(f"{path} cannot be read as vectors: {cause.rstrip('.')}.") from error
