"""A vector stage's rows, read from the mapped file of raw vectors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eventa_search.arrays import Floats, Ints, unit_length
from eventa_search.index.vectors.projection import Projection

_ROWS_A_BLOCK = 8192


@dataclass(frozen=True)
class MappedVectors:
    """Row r is `vectors[slots[r]]`, in float16. A slot of -1 means that it has no vector."""

    vectors: Floats
    slots: Ints
    projection: Projection | None

    @property
    def dimension(self) -> int:
        return int((self.projection.matrix if self.projection else self.vectors).shape[1])

    def raw(self, rows: Ints) -> Floats:
        """The model's own output; zeros where there is none."""
        import faiss

        slots = self.slots[rows]
        # FAISS widens float16 several times as fast as numpy does.
        codec = faiss.ScalarQuantizer(self.vectors.shape[1], faiss.ScalarQuantizer.QT_fp16)
        raw = codec.decode(self.vectors[slots].astype(np.float16, copy=False).view(np.uint8))
        raw[slots < 0] = 0
        return raw

    def projected(self, raw: Floats) -> Floats:
        return self.projection.apply(raw) if self.projection else raw

    def points(self, rows: Ints) -> Floats:
        """The rows as they are searched: projected, and of unit length."""
        return unit_length(self.projected(self.raw(rows)))

    def products(self, rows: Ints, queries: Floats) -> Floats:
        """Each query's inner product with each projected row, before that is given unit length."""
        if self.projection is None:
            return queries @ self.raw(rows).T
        # Taking a few queries back through the projection is far cheaper than projecting rows.
        return (queries @ self.projection.matrix.T) @ (self.raw(rows) - self.projection.mean).T


def blocks(rows: Ints) -> Iterator[Ints]:
    """Pieces whose vectors fit in a little memory."""
    return (rows[start : start + _ROWS_A_BLOCK] for start in range(0, len(rows), _ROWS_A_BLOCK))
