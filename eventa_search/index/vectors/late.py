"""An unfinished stage's vectors: its published parts, and whatever has been encoded since."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eventa_search.arrays import Floats, Ints, Mask, unit_length
from eventa_search.index.catalogue.records import DIGEST_BYTES
from eventa_search.index.manifest import StageRecord
from eventa_search.index.vectors.faiss_files import Nearest, best
from eventa_search.index.vectors.growing import GrowingFile, add_to_cache, late_cache
from eventa_search.index.vectors.mapped_vectors import MappedVectors, blocks
from eventa_search.index.vectors.nearest import VectorIndex
from eventa_search.index.vectors.projection import Projection
from eventa_search.index.vectors.raw import Records, as_records

# A vector's place is its source's number, shifted by this many bits, plus its slot there.
_SLOT_BITS = 40
_IN_MEMORY = 0


class LateVectors(VectorIndex):
    """A row past the parts has a vector once `expect` has told its key and any source holds that.

    `present` only ever gains rows. `encoding` is for whoever encodes, so that no two do the same.
    """

    def __init__(
        self,
        store: Path,
        record: StageRecord,
        published: Records,
        projection: Projection | None,
        rows: int,
    ) -> None:
        super().__init__(store, record.parts, published, projection)
        assert record.vectors
        self.encoding = threading.Lock()
        self.failed = np.zeros(rows, bool)
        self._first, self._published = record.rows, len(published)
        self.present = np.append(self.present, np.zeros(rows - self._first, bool))
        self._keys, self._places = np.zeros(rows, np.uint64), np.full(rows, -1)
        self._known_keys, self._known_places = np.empty(0, np.uint64), np.empty(0, np.int64)
        self._sources = [published[:0]]
        paths = store / record.vectors, late_cache(store, record.vectors)
        self._files = [self._followed(path) for path in paths]
        self._lock = threading.RLock()
        self.catch_up()

    @property
    def encoded_since(self) -> int:
        """How many distinct inputs have been encoded since the stage was last published."""
        return len(self._known_keys) - self._published

    def expect(self, rows: Sequence[int] | Ints, keys: Sequence[bytes]) -> None:
        """Tell the keys of some rows."""
        with self._lock:
            self._keys[rows] = _short(b"".join(keys))
            self._find(np.asarray(rows, np.int64))

    def catch_up(self) -> None:
        """Take in what `finish` and other searches have encoded."""
        with self._lock:
            for place, (source, file) in enumerate(self._files):
                if file.is_replaced():
                    source, file = self._files[place] = self._followed(file.path)
                self._learn(source, file.read_on(), file.records)

    def keep(self, keys: Sequence[bytes], vectors: Floats) -> None:
        records = as_records(keys, vectors)
        with self._lock:
            try:
                add_to_cache(self._files[-1][1], records)
            except OSError:
                self._learn(_IN_MEMORY, records, np.append(self._sources[_IN_MEMORY], records))
            self.catch_up()

    def raw(self, rows: Ints) -> Floats:
        raw = np.zeros((len(rows), len(self.probe)), np.float32)
        early = rows < self._first
        raw[early] = super().raw(rows[early])
        sources, slots = np.divmod(self._places[rows], 1 << _SLOT_BITS)
        for source in np.unique(sources[sources >= 0]).tolist():
            stored = MappedVectors(self._sources[source]["vector"], slots, None)
            chosen = np.flatnonzero(sources == source)
            raw[chosen] = stored.raw(chosen)
        return raw

    def vectors(self, rows: Ints) -> Floats:
        return self.present[rows, None] * unit_length(self._stored.projected(self.raw(rows)))

    def awaited(self, rows: Ints) -> Mask:
        return (rows >= self._first) & ~self.present[rows]

    def search(
        self, queries: Floats, k: int, allowed: Mask, *, breadth: float | None = None
    ) -> list[Nearest]:
        """The rows past the parts are all compared with each query."""
        found = super().search(queries, k, allowed, breadth=breadth)
        points = self.comparable(queries)
        for rows in blocks(np.flatnonzero(allowed & (self._places >= 0))):
            found = [
                best(np.append(so_far, rows), np.append(scores, cosines), k)
                for (so_far, scores), cosines in zip(
                    found, points @ self.vectors(rows).T, strict=True
                )
            ]
        return found

    def _followed(self, path: Path) -> tuple[int, GrowingFile]:
        self._sources.append(self._sources[_IN_MEMORY][:0])
        return len(self._sources) - 1, GrowingFile(path, self._sources[-1])

    def _learn(self, source: int, new: Records, whole: Records) -> None:
        """`new` is the end of `whole`, which is now all that the source holds."""
        if not len(new):
            return
        self._sources[source] = whole
        keys, firsts = np.unique(_short(new["key"].tobytes()), return_index=True)
        places = (source << _SLOT_BITS) + len(whole) - len(new) + firsts
        at, is_known = self._look_up(keys)
        self._known_keys = np.insert(self._known_keys, at[~is_known], keys[~is_known])
        self._known_places = np.insert(self._known_places, at[~is_known], places[~is_known])
        self._find(np.flatnonzero((self._keys != 0) & ~self.present))

    def _find(self, rows: Ints) -> None:
        rows = rows[rows >= self._first]
        at, is_known = self._look_up(self._keys[rows])
        self._places[rows[is_known]] = self._known_places[at[is_known]]
        self.present[rows[is_known]] = True

    def _look_up(self, keys: NDArray[np.uint64]) -> tuple[Ints, Mask]:
        left, right = (self._known_keys.searchsorted(keys, side) for side in ("left", "right"))
        return left, right > left


def _short(keys: bytes) -> NDArray[np.uint64]:
    """The first half of each key, which tells a billion inputs apart and sorts as a number."""
    return np.frombuffer(keys, np.uint64)[:: DIGEST_BYTES // 8]
