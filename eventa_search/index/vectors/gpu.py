"""Exact search of a batch of queries on a GPU, over a float16 copy of a part's vectors."""

import logging
import threading
from functools import cache
from typing import Any

import numpy as np

from eventa_search.arrays import Floats, Mask
from eventa_search.index.vectors.faiss_files import Nearest, best
from eventa_search.index.vectors.mapped_vectors import MappedVectors, blocks

logger = logging.getLogger(__name__)

# Copying the vectors takes seconds, which only a long batch repays.
FEWEST_QUERIES = 128
# FAISS's limit on a GPU.
_MOST_RESULTS = 2048
# FAISS's resources for a GPU serve one thread at a time.
_turn = threading.Lock()


@cache
def is_available() -> bool:
    import faiss

    return bool(faiss.get_num_gpus())


class GpuPart:
    def __init__(self, stored: MappedVectors) -> None:
        self._stored = stored
        self._index: Any = None
        self._has_failed = False

    def search(self, points: Floats, k: int, allowed: Mask) -> list[Nearest | None]:
        """None for each query that the CPU must answer.

        The GPU takes no filter, so it fetches more than is wanted, and that may not be enough.
        """
        count = int(np.count_nonzero(allowed))
        wanted = min(k, count)
        fetch = wanted if count == len(allowed) else 2 * k * len(allowed) // max(count, 1)
        if self._has_failed or not 0 < fetch <= _MOST_RESULTS:
            return [None] * len(points)
        try:
            with _turn:
                scores, rows = self._copy().search(points, min(fetch, len(allowed)))
        except (RuntimeError, MemoryError) as error:
            self._index, self._has_failed = None, True
            logger.warning("FAISS goes on without the GPU: %s", str(error).partition("\n")[0])
            return [None] * len(points)
        kept = (rows >= 0) & allowed[rows]
        return [
            best(r[keep], s[keep], k) if keep.sum() >= wanted else None
            for r, s, keep in zip(rows, scores, kept, strict=True)
        ]

    def _copy(self) -> Any:
        if self._index is None:
            index = _empty_index(self._stored.dimension)
            for block in blocks(np.arange(len(self._stored.slots))):
                index.add(self._stored.points(block))
            self._index = index
        return self._index


def _empty_index(dimension: int) -> Any:
    import faiss

    config = faiss.GpuIndexFlatConfig()
    config.useFloat16 = True
    return faiss.GpuIndexFlatIP(_resources(), dimension, config)


@cache
def _resources() -> Any:
    import faiss

    return faiss.StandardGpuResources()
