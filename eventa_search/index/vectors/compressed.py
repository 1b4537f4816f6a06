"""A large part of a vector stage: one bit a dimension, in lists around centroids.

The bits (RaBitQ) choose a shortlist, and the stored vectors give it exact cosines. Product
quantisation scans faster, but FAISS can neither map those codes nor skip training them.
"""

import math
from pathlib import Path

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.index.folder import damaged
from eventa_search.index.vectors import gpu
from eventa_search.index.vectors.faiss_files import (
    Nearest,
    best,
    map_faiss,
    search_allowed,
    write_faiss,
)
from eventa_search.index.vectors.mapped_vectors import MappedVectors, blocks
from eventa_search.progress import progress

LENGTHS = "lengths.npy"

_MOST_LISTS, _FEWEST_ROWS_A_LIST = 1024, 100
_EXAMPLES_A_LIST, _TRAINING_ROUNDS = 40, 8
_FEWEST_SCANNED = 30_000
# For k results, so many are rescored, and more if a vector has fewer bits than usual.
_RESCORED_A_RESULT, _RESCORED_BESIDES, _USUAL_BITS = 2, 200, 384
# A filter that leaves no more than this is answered from the stored vectors alone.
_MOST_SCORED_DIRECTLY = 4096


def write_compressed(folder: Path, stored: MappedVectors) -> None:
    import faiss

    rows, dimension = np.flatnonzero(stored.slots >= 0), stored.dimension
    count = max(1, min(_MOST_LISTS, len(rows) // _FEWEST_ROWS_A_LIST))
    # Signs keep most when every dimension has the same variance, which a rotation sees to.
    rotation = faiss.RandomRotationMatrix(dimension, dimension)
    rotation.init(0)
    sample = np.sort(np.random.default_rng(0).permutation(rows)[: count * _EXAMPLES_A_LIST])
    examples = np.vstack([rotation.apply(stored.points(block)) for block in blocks(sample)])
    clusters = faiss.Kmeans(
        dimension, count, niter=_TRAINING_ROUNDS, spherical=True, gpu=gpu.is_available()
    )
    clusters.train(examples)
    centroids = faiss.IndexFlatIP(dimension)
    centroids.add(clusters.centroids)
    lists = faiss.IndexIVFRaBitQ(centroids, dimension, count, faiss.METRIC_INNER_PRODUCT)
    # With its centroids given, this only marks the index as trained.
    lists.train(examples[:count])
    index = faiss.IndexPreTransform(rotation, lists)
    lengths = np.ones(len(stored.slots), np.float32)
    with progress(label="Compressing", unit="vectors", total=len(rows)) as bar:
        for block in blocks(rows):
            projected = stored.projected(stored.raw(block))
            lengths[block] = np.maximum(np.linalg.norm(projected, axis=1), 1e-12)
            index.add_with_ids(projected / lengths[block, None], block)
            bar.update(len(block))
    np.save(folder / LENGTHS, lengths)
    write_faiss(folder, index)


class CompressedPart:
    def __init__(self, folder: Path, stored: MappedVectors) -> None:
        import faiss

        self._stored = stored
        self._index = map_faiss(folder)
        self._lists = faiss.extract_index_ivf(self._index).nlist
        try:
            self._lengths = np.asarray(np.load(folder / LENGTHS, mmap_mode="r"))
        except Exception as error:
            raise damaged(folder / LENGTHS) from error

    def search(self, points: Floats, k: int, allowed: Mask, breadth: float) -> list[Nearest]:
        """`breadth` is the share of the rows to scan."""
        count = int(np.count_nonzero(allowed))
        coarseness = math.ceil(_USUAL_BITS / self._stored.dimension)
        shortlist = (_RESCORED_A_RESULT * k + _RESCORED_BESIDES) * coarseness
        if count <= max(_MOST_SCORED_DIRECTLY, shortlist):
            return self._rescored(np.flatnonzero(allowed), points, k)
        # A filter thins out every list, and may leave only rows that lie far from the query.
        # Each of the two calls for more lists, and a row that is passed over costs little.
        total = self._index.ntotal
        share = max(breadth * total, _FEWEST_SCANNED, 4 * shortlist) / count * total / count
        found = self._scanned(points, shortlist, allowed, share)
        if share < 1 and (short := [n for n, rows in enumerate(found) if len(rows) < shortlist]):
            again = self._scanned(points[short], shortlist, allowed, 1)
            for number, rows in zip(short, again, strict=True):
                found[number] = rows
        return [self._rescored(rows, points[n : n + 1], k)[0] for n, rows in enumerate(found)]

    def _scanned(self, points: Floats, k: int, allowed: Mask, share: float) -> list[Ints]:
        import faiss

        params = faiss.SearchParametersIVF(nprobe=math.ceil(min(share, 1) * self._lists))
        return [rows for rows, _ in search_allowed(self._index, points, k, allowed, params)]

    def _rescored(self, rows: Ints, points: Floats, k: int) -> list[Nearest]:
        products = [self._stored.products(block, points) for block in blocks(rows)]
        cosines = np.hstack([points[:, :0], *products]) / self._lengths[rows]
        return [best(rows, scores, k) for scores in cosines]
