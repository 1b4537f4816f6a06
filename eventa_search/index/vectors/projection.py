"""A fitted affine map, applied on top of raw vectors."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eventa_search.arrays import Floats


@dataclass(frozen=True)
class Projection:
    """Maps a row vector v to (v - mean) @ matrix."""

    mean: Floats
    matrix: Floats

    def apply(self, vectors: Floats) -> Floats:
        return (np.asarray(vectors, dtype=np.float32) - self.mean) @ self.matrix

    def save(self, path: Path) -> None:
        np.savez(path, mean=self.mean.astype(np.float32), matrix=self.matrix.astype(np.float32))
