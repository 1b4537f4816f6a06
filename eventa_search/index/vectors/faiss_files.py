"""What the exact and the compressed FAISS index share: their files, and their filters."""

import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.index.folder import damaged

# Rows and their cosines, best first.
Nearest = tuple[Ints, Floats]

_FAISS = "vectors.faiss"


def write_faiss(folder: Path, index: Any) -> None:
    import faiss

    # Through Python's file, so that a full disk is an OSError and is noticed at all on closing.
    with (folder / _FAISS).open("wb") as file:
        faiss.write_index(index, faiss.PyCallbackIOWriter(file.write))


def map_faiss(folder: Path) -> Any:
    import faiss

    try:
        return faiss.read_index(str(folder / _FAISS), faiss.IO_FLAG_MMAP_IFC)
    except RuntimeError as error:
        raise damaged(folder / _FAISS) from error


def search_allowed(index: Any, points: Floats, k: int, allowed: Mask, params: Any) -> list[Nearest]:
    import faiss

    # FAISS holds only pointers to these two, so they need names until the search is over.
    bitmap = np.packbits(allowed, bitorder="little")
    selector = None if allowed.all() else faiss.IDSelectorBitmap(bitmap)
    params.sel = selector
    # One query gains little from more threads, which then spin on the cores that Java needs.
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1 if len(points) == 1 else threads)
    try:
        scores, rows = index.search(points, min(k, len(allowed)), params=params)
    finally:
        faiss.omp_set_num_threads(threads)
    # FAISS pads a short result with -1, which must not become a row.
    return [(r[r >= 0], s[r >= 0]) for r, s in zip(rows, scores, strict=True)]


def best(rows: Ints, scores: Floats, k: int) -> Nearest:
    order = np.lexsort((rows, -scores))[:k]
    return rows[order], scores[order]


def _use_one_thread() -> None:
    if faiss := sys.modules.get("faiss"):
        faiss.omp_set_num_threads(1)


# OpenMP's threads do not survive a fork, and a child that waited for them would hang.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_use_one_thread)
