"""Raw model output: an append-only file of vectors, each found by the hash of its input."""

import json
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eventa_search.arrays import Floats, Ints
from eventa_search.index.catalogue.records import DIGEST_BYTES, digest
from eventa_search.index.folder import damaged, sync
from eventa_search.recipes.stages import EncoderStage

# The vector of a fixed input, by which a model is later recognised. It is always the first.
PROBE_KEY = bytes(DIGEST_BYTES)
_HEADER_BYTES = 4
_MOST_DIMENSIONS = 2**16
_VECTORS_A_COPY = 16384

Records = NDArray[Any]


def vector_file_name(stage: EncoderStage) -> str:
    """Stages with one fingerprint (model, revision, prompts, preprocessing) share a file."""
    fingerprint = stage.model_dump(exclude=set(stage.after_encoding), exclude_defaults=True)
    text = json.dumps([stage.model_dump()["kind"], fingerprint], sort_keys=True)
    return f"vectors/{digest(text.encode()).hex()}.vec"


def map_records(path: Path, count: int | None = None) -> Records:
    """Map the first `count` records, or all the whole ones. A missing file has none."""
    dimension = whole = 0
    if path.exists():
        with path.open("rb") as file:
            dimension = int.from_bytes(file.read(_HEADER_BYTES), "little")
    if 0 < dimension < _MOST_DIMENSIONS:
        whole = (path.stat().st_size - _HEADER_BYTES) // _layout(dimension).itemsize
    count = max(whole, 0) if count is None else count
    if not count:
        return np.empty(0, _layout(0))
    if whole < count:
        raise damaged(path)
    layout = _layout(dimension)
    return np.asarray(np.memmap(path, layout, "r", offset=_HEADER_BYTES, shape=(count,)))


def stored_probe(path: Path) -> Floats | None:
    """None if the file has no sound probe, and so nothing to tell which weights made the rest."""
    first = map_records(path)[:1]
    if first["key"].tolist() != [PROBE_KEY] or damaged_records(first):
        return None
    return first["vector"][0].astype(np.float32)


def damaged_records(records: Records) -> list[int]:
    return [slot for slot, record in enumerate(records) if record["check"] != _checksum(record)]


def as_records(keys: Sequence[bytes], vectors: Floats) -> Records:
    """A vector that is not finite is left out."""
    records = np.zeros(len(keys), _layout(vectors.shape[1]))
    records["key"] = [np.void(key) for key in keys]
    with np.errstate(over="ignore"):
        records["vector"] = vectors
    records = records[np.isfinite(records["vector"]).all(axis=1)]
    records["check"] = [_checksum(record) for record in records]
    return records


def append_records(path: Path, records: Records) -> None:
    with path.open("ab") as file:
        if file.tell() == 0:
            file.write(records["vector"].shape[1].to_bytes(_HEADER_BYTES, "little"))
            sync(path.parent)
        file.write(records.tobytes())
        file.flush()
        os.fsync(file.fileno())


def length_of(records: Records) -> int:
    """The size of a file that holds these records and nothing else."""
    return _HEADER_BYTES + records.nbytes if len(records) else 0


class VectorFile:
    """The writer's view. Its first append cuts off whatever a crash left half-written."""

    def __init__(self, path: Path, published: int = 0) -> None:
        self.path = path
        self._slots: dict[bytes, int] = {}
        self._count = 0
        self._records: Records | None = None
        self._sound_length: int | None = None
        self._recover(published)

    def __len__(self) -> int:
        return self._count

    def __contains__(self, key: bytes) -> bool:
        return key in self._slots

    def slots(self, keys: Sequence[bytes | None]) -> Ints:
        """Where each key's vector is, or -1."""
        return np.array([self._slots.get(key or b"", -1) for key in keys], dtype=np.int64)

    def read(self, keys: Sequence[bytes]) -> Floats:
        if self._records is None:
            self._records = map_records(self.path)
        return self._records["vector"][self.slots(keys)].astype(np.float32)

    def append(self, keys: Sequence[bytes], vectors: Floats) -> None:
        """Store vectors under new, distinct keys. One that is not finite is left out."""
        records = as_records(keys, vectors)
        self.path.parent.mkdir(exist_ok=True)
        if self._sound_length is not None and self.path.exists():
            os.truncate(self.path, self._sound_length)
        self._sound_length = None
        append_records(self.path, records)
        self._remember(records)

    def copy_from(self, other: Path, keys: Sequence[bytes]) -> None:
        """Take the undamaged vectors for these new keys from a file of the same weights."""
        records = map_records(other)
        # A zeroed record has the probe's key, and must not hide the probe.
        slots = {key: slot for slot, key in enumerate(records["key"].tolist())} | {PROBE_KEY: 0}
        wanted = [slots[key] for key in keys if key in slots]
        for start in range(0, len(wanted), _VECTORS_A_COPY):
            self.take(records[wanted[start : start + _VECTORS_A_COPY]])

    def take(self, records: Records) -> None:
        """Append those of these records that are undamaged."""
        if len(sound := np.delete(records, damaged_records(records))):
            self.append(sound["key"].tolist(), sound["vector"])

    def clear(self) -> None:
        self._slots, self._count, self._records, self._sound_length = {}, 0, None, None
        self.path.unlink(missing_ok=True)

    def _recover(self, published: int) -> None:
        records = map_records(self.path)
        # Cutting the file by a layout that is wrong would lose published vectors.
        if published and (len(records) < published or stored_probe(self.path) is None):
            raise damaged(self.path)
        good = published + min(damaged_records(records[published:]), default=len(records))
        self._remember(records[:good])
        self._sound_length = length_of(records[:good])

    def _remember(self, records: Records) -> None:
        for slot, key in enumerate(records["key"].tolist(), self._count):
            self._slots.setdefault(key, slot)
        self._count += len(records)
        self._records = None


def _layout(dimension: int) -> np.dtype[Any]:
    return np.dtype(
        [("check", "<u4"), ("key", f"V{DIGEST_BYTES}"), ("vector", "<f2", (dimension,))]
    )


def _checksum(record: np.void) -> int:
    return zlib.crc32(record.tobytes()[4:])
