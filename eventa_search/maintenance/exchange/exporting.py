"""Write a stage's vectors, with their ids and what they were made from."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from eventa_search.archive.files import check_writable, replacing, write_atomically
from eventa_search.errors import InputError
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.raw import PROBE_KEY, VectorFile
from eventa_search.maintenance.exchange.items import Item, items_of, vector_stage
from eventa_search.maintenance.exchange.reading import (
    HASH,
    ID,
    ROWS_A_BLOCK,
    VECTOR,
    ids_beside,
    is_numpy,
)
from eventa_search.recipes.stages import VectorStage


def export_vectors(snapshot: Snapshot, name: str, path: Path) -> dict[str, int]:
    """Parquet also lists what has no vector yet, for another machine to encode."""
    as_numpy, (record, stage) = is_numpy(path), vector_stage(snapshot.manifest, name)
    check_writable(path)
    file = VectorFile(snapshot.store / str(record.vectors), record.vector_count)
    width = len(file.read([PROBE_KEY])[0]) if PROBE_KEY in file else 0
    items = items_of(snapshot.tables, stage)
    written, lacking = (
        _to_numpy(items, file, width, path) if as_numpy else _to_parquet(items, file, stage, path)
    )
    return {"exported": written, "without a vector": lacking}


def _to_numpy(items: Iterator[Item], file: VectorFile, width: int, path: Path) -> tuple[int, int]:
    every = [(item.id, item.key) for item in items]
    if not (encoded := [(id, key) for id, key in every if key in file]):
        raise InputError("the stage has no vectors yet. A .parquet file would list its inputs.")
    with replacing(path) as out:
        header = {"descr": "<f4", "fortran_order": False, "shape": (len(encoded), width)}
        np.lib.format.write_array_header_1_0(out, header)
        for start in range(0, len(encoded), ROWS_A_BLOCK):
            keys = [key for _, key in encoded[start : start + ROWS_A_BLOCK]]
            out.write(file.read(keys).astype("<f4").tobytes())
        write_atomically(ids_beside(path), "".join(f"{id}\n" for id, _ in encoded).encode())
    return len(encoded), len(every) - len(encoded)


def _to_parquet(
    items: Iterator[Item], file: VectorFile, stage: VectorStage, path: Path
) -> tuple[int, int]:
    texts = dict.fromkeys([ID, "path" if stage.unit == "photo" else "text", HASH], pa.string())
    schema = pa.schema(texts | {VECTOR: pa.list_(pa.float32())}, {"stage": stage.model_dump_json()})
    rows = lacking = 0
    with replacing(path) as out, ParquetWriter(out, schema) as writer:
        while block := list(islice(items, ROWS_A_BLOCK)):
            vectors = _vectors(block, file)
            described = [(item.id, _input(item, stage), item.key.hex()) for item in block]
            writer.write_batch(
                pa.record_batch([*zip(*described, strict=True), vectors], schema=schema)
            )
            rows, lacking = rows + len(block), lacking + vectors.null_count
    return rows - lacking, lacking


def _vectors(block: Sequence[Item], file: VectorFile) -> Any:
    has_one = np.array([item.key in file for item in block])
    vectors = file.read([item.key for item in block if item.key in file])
    offsets = np.append(0, np.cumsum(has_one * vectors.shape[1])).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, vectors.ravel(), mask=pa.array(~has_one))


def _input(item: Item, stage: VectorStage) -> str:
    if isinstance(item.input, str):
        return getattr(stage, "passage_prompt", "") + item.input
    return str(item.input.file()).encode(errors="replace").decode()
