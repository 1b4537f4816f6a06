"""Short names for the array types that cross package boundaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]


def unit_length(vectors: Floats) -> Floats:
    """Scale along the last axis so that inner products are cosines. A zero vector stays zero."""
    vectors = np.asarray(vectors, dtype=np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))


def ranges(bounds: Ints, chosen: Ints) -> Ints:
    """Join the ranges from bounds[c] up to bounds[c + 1], for each c."""
    lengths = bounds[chosen + 1] - bounds[chosen]
    starts = np.repeat(bounds[chosen] - (np.cumsum(lengths) - lengths), lengths)
    return starts + np.arange(lengths.sum())


def mask_of(rows: Ints, size: int) -> Mask:
    mask = np.zeros(size, bool)
    mask[rows] = True
    return mask
