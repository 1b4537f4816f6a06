"""Take in vectors that were made elsewhere, once a sample agrees with the stage's own model."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from eventa_search.arrays import Floats, unit_length
from eventa_search.encoding.encoders import LocalEncoder
from eventa_search.errors import InputError, StorageError
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.index.folder import IndexFolder, storage_errors
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.raw import PROBE_KEY, VectorFile
from eventa_search.maintenance.exchange.items import items_of, vector_stage
from eventa_search.maintenance.exchange.reading import Block, read_blocks
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.stages import VectorStage

_SAMPLE = 64
# Cosines between a given vector and ours. Another precision or way of resizing stays above them.
_LEAST_MEAN, _LEAST = 0.95, 0.8
# By how much it may be nearer to our vector of another input, as one of a near-duplicate can be.
_MOST_CONFUSION = 0.02
# Lengths that differ from the model's by more than this were scaled, as to unit length.
_SAME_SCALE = 1.1

Rows = Iterator[tuple[list[bytes], Floats]]


def import_vectors(
    folder: IndexFolder,
    name: str,
    path: Path,
    models: ModelPool,
    *,
    ids: Path | None,
    encoding: str | None,
) -> dict[str, int]:
    """The whole file is checked before any of it is stored. Nothing is published."""
    blocks, label = partial(read_blocks, path, ids, encoding), str(path)
    with (
        storage_errors(folder.path),
        folder.finishing_lock(),
        closing(Snapshot.newest(folder)) as snapshot,
    ):
        record, stage = vector_stage(snapshot.manifest, name)
        if not record.unfinished:
            raise InputError(
                f"stage {name} has all its vectors. Build or add with --defer, and then import."
            )
        file = VectorFile(snapshot.store / str(record.vectors), record.vector_count)
        keys = {item.id: item.key for item in items_of(snapshot.tables, stage)}
        probe = file.read([PROBE_KEY])[0]
        known, unknown = _survey(blocks(), keys, len(probe), label)
        models.use_commits(snapshot.manifest.commits())
        models.confirm(stage, probe)
        rows = partial(_known_rows, keys=keys)
        scale = _checked_scale(snapshot, stage, known, rows(blocks()), label, models)
        before = len(file)
        for some, vectors in rows(blocks()):
            if new := {key: place for place, key in enumerate(some) if key not in file}:
                file.append(list(new), scale * vectors[list(new.values())])
        if folder.current_store() != snapshot.store:
            raise StorageError("the index was compacted or replaced meanwhile. Import again.")
        lacking = sum(key not in file for key in keys.values())
        return {"imported": len(file) - before, "unknown": unknown, "without a vector": lacking}


def _keys_of(block: Block, keys: Mapping[str, bytes]) -> list[bytes | None]:
    """None for what the index lacks, or has only with other content."""
    found = zip(map(keys.get, block.ids), block.hashes, strict=True)
    return [key if key and said in (None, key.hex()) else None for key, said in found]


def _known_rows(blocks: Iterable[Block], keys: Mapping[str, bytes]) -> Rows:
    for block in blocks:
        found = _keys_of(block, keys)
        yield list(filter(None, found)), block.vectors[[key is not None for key in found]]


def _survey(
    blocks: Iterable[Block], keys: Mapping[str, bytes], width: int, label: str
) -> tuple[list[bytes], int]:
    """The keys that the file has vectors for, in its order, and the number of its other rows."""
    seen: dict[str, bytes | None] = {}
    for block in blocks:
        if (given := block.vectors.shape[1]) != width:
            raise InputError(f"{label}: its vectors have {given} numbers, and the stage's {width}.")
        is_sound = np.ravel(np.isfinite(block.vectors).all(axis=1) & block.vectors.any(axis=1))
        for id, key, sound in zip(block.ids, _keys_of(block, keys), is_sound, strict=True):
            if id in seen or not sound:
                fault = "is given twice" if sound else "is all zeros, or not finite"
                raise InputError(f"{label}: the vector of {id!r} {fault}. Nothing was imported.")
            seen[id] = key
    if not seen:
        raise InputError(f"{label} holds no vectors.")
    known = list(filter(None, seen.values()))
    if not known and not keys.keys().isdisjoint(seen):
        raise InputError(f"{label}: by its hashes, every vector was made from other content.")
    if not known:
        raise InputError(
            f"{label} names nothing that the stage encodes. Its ids look like "
            f"{next(iter(seen))!r}, and the index's like {next(iter(keys), '')!r}. "
            "`vectors export` lists them."
        )
    return known, len(seen) - len(known)


def _checked_scale(
    snapshot: Snapshot,
    stage: VectorStage,
    known: list[bytes],
    rows: Rows,
    label: str,
    models: ModelPool,
) -> float:
    """What the given vectors must be multiplied by, if a sample of them is the model's."""
    # An even spread meets every shard of a file that was made in pieces.
    sample = {known[n] for n in np.linspace(0, len(known) - 1, _SAMPLE).astype(int)}
    theirs = {
        key: vector.copy()
        for some, vectors in rows
        for key, vector in zip(some, vectors, strict=True)
        if key in sample
    }
    items = {item.key: item for item in items_of(snapshot.tables, stage) if item.key in sample}
    ours = _encoded(stage, {key: item.input for key, item in items.items()}, models)
    if not ours:
        raise InputError("the vectors cannot be checked, since the photos' files cannot be read.")
    given, made = np.stack([theirs[key] for key in ours]), np.stack([*ours.values()])
    table = unit_length(given) @ unit_length(made).T
    cosines, confusion = table.diagonal(), table.max(axis=1) - table.diagonal()
    if cosines.mean() < _LEAST_MEAN or cosines.min() < _LEAST or confusion.max() > _MOST_CONFUSION:
        worst = int((cosines - confusion).argmin())
        raise InputError(
            f"{label} does not hold {stage.model}'s vectors for these ids. On {len(ours)} samples "
            f"the mean cosine is {cosines.mean():.2f}, and for {items[[*ours][worst]].id!r} it is "
            f"{cosines[worst]:.2f}. Check the model, its pooling, and the order of the ids. "
            "Nothing was imported."
        )
    ratio = float(np.median(np.linalg.norm(made, axis=1) / np.linalg.norm(given, axis=1)))
    return 1.0 if 1 / _SAME_SCALE < ratio < _SAME_SCALE else ratio


def _encoded(
    stage: VectorStage, inputs: Mapping[bytes, str | StoredPhoto], models: ModelPool
) -> dict[bytes, Floats]:
    encoder = LocalEncoder(models)
    if photos := [each for each in inputs.values() if isinstance(each, StoredPhoto)]:
        found = encoder.photos({stage: inputs.keys()}, photos)
        batches = [encoded for batch in found for encoded in batch.vectors.values()]
    else:
        batches = [*encoder.passages(stage, ((key, str(text)) for key, text in inputs.items()))]
    return {key: row for keys, vectors in batches for key, row in zip(keys, vectors, strict=True)}
