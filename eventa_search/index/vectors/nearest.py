"""Nearest neighbours in a vector stage: FAISS files derived from the raw vectors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask, unit_length
from eventa_search.index.folder import damaged
from eventa_search.index.manifest import Part
from eventa_search.index.vectors import gpu
from eventa_search.index.vectors.compressed import LENGTHS, CompressedPart, write_compressed
from eventa_search.index.vectors.faiss_files import (
    Nearest,
    best,
    map_faiss,
    search_allowed,
    write_faiss,
)
from eventa_search.index.vectors.mapped_vectors import MappedVectors, blocks
from eventa_search.index.vectors.projection import Projection
from eventa_search.index.vectors.raw import Records

# A part with more vectors than this is compressed.
MOST_EXACT = 30_000
# The share of a compressed part that a search scans. A text lies among the passages that match it.
# A text or an edited copy may lie far from every photo, so for photos the nearest lists say less.
NARROW, WIDE = 0.08, 0.5

_SLOTS = "slots.npy"


class VectorIndex:
    """Cosine search over a stage's rows, which are passages or photos."""

    def __init__(
        self, store: Path, parts: Sequence[Part], records: Records, projection: Projection | None
    ) -> None:
        self._store = store
        self._parts = parts
        self.slots: Ints = np.concatenate(
            [np.empty(0, np.int64), *(_read_slots(store, part, len(records)) for part in parts)]
        )
        self.present: Mask = self.slots >= 0
        self._stored = MappedVectors(records["vector"], self.slots, projection)

    @property
    def probe(self) -> Floats:
        return self._stored.vectors[0].astype(np.float32)

    def raw(self, rows: Ints) -> Floats:
        """The model's own output for these rows; zeros where there is none."""
        return self._stored.raw(rows)

    def vectors(self, rows: Ints) -> Floats:
        """The rows as they are searched; zeros where there is no vector."""
        return self._stored.points(rows) * self.present[rows, None]

    def awaited(self, rows: Ints) -> Mask:
        """Which rows have no vector only because their stage is unfinished."""
        return np.zeros(len(rows), bool)

    def comparable(self, raw: Floats) -> Floats:
        """Turn a model's output into unit vectors of the searched space."""
        return unit_length(self._stored.projected(raw))

    def search(
        self, queries: Floats, k: int, allowed: Mask, *, breadth: float | None = None
    ) -> list[Nearest]:
        """For each raw query vector, the k nearest allowed rows and their cosines, best first."""
        points, allowed = self.comparable(queries), allowed & self.present
        rows = [[np.empty(0, np.int64)] for _ in points]
        scores = [[np.empty(0, np.float32)] for _ in points]
        for part, opened in zip(self._parts, self._opened, strict=True):
            found = opened.search(points, k, allowed[part.start : part.end], breadth or WIDE)
            for number, (part_rows, part_scores) in enumerate(found):
                rows[number].append(part_rows + part.start)
                scores[number].append(part_scores)
        return [best(np.hstack(r), np.hstack(s), k) for r, s in zip(rows, scores, strict=True)]

    @cached_property
    def _opened(self) -> list["_ExactPart | _LargePart"]:
        return [self._open(part) for part in self._parts]

    def _open(self, part: Part) -> "_ExactPart | _LargePart":
        folder = self._store / part.folder
        if not (folder / LENGTHS).exists():
            return _ExactPart(folder)
        return _LargePart(folder, replace(self._stored, slots=self.slots[part.start : part.end]))


def write_vector_part(
    folder: Path, slots: Ints, records: Records, projection: Projection | None
) -> None:
    import faiss

    stored = MappedVectors(records["vector"], slots, projection)
    folder.mkdir()
    np.save(folder / _SLOTS, slots)
    if np.count_nonzero(slots >= 0) > MOST_EXACT:
        write_compressed(folder, stored)
        return
    index = faiss.IndexFlatIP(stored.dimension)
    for block in blocks(np.arange(len(slots))):
        index.add(stored.points(block))
    write_faiss(folder, index)


class _ExactPart:
    def __init__(self, folder: Path) -> None:
        self._index = map_faiss(folder)

    def search(self, points: Floats, k: int, allowed: Mask, breadth: float) -> list[Nearest]:
        import faiss

        return search_allowed(self._index, points, k, allowed, faiss.SearchParameters())


class _LargePart:
    """A long batch goes to the GPU if there is one, and the rest to the compressed index."""

    def __init__(self, folder: Path, stored: MappedVectors) -> None:
        self._compressed = CompressedPart(folder, stored)
        self._gpu = gpu.GpuPart(stored)

    def search(self, points: Floats, k: int, allowed: Mask, breadth: float) -> list[Nearest]:
        if len(points) < gpu.FEWEST_QUERIES or not gpu.is_available():
            return self._compressed.search(points, k, allowed, breadth)
        found = self._gpu.search(points, k, allowed)
        left = [number for number, nearest in enumerate(found) if nearest is None]
        rest = iter(self._compressed.search(points[left], k, allowed, breadth) if left else ())
        return [nearest or next(rest) for nearest in found]


def _read_slots(store: Path, part: Part, vectors: int) -> Ints:
    path = store / part.folder / _SLOTS
    try:
        slots = np.load(path)
    except Exception as error:
        raise damaged(path) from error
    if not ((slots >= -1) & (slots < vectors)).all():
        raise damaged(path)
    return slots
