"""The systems whose queries are timed. Each runs in a process of its own, so memory is its own."""

import multiprocessing
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.support import speed_peers as peers
from benchmarks.support.speed_meter import PeakMemory
from eventa_search import Searcher
from eventa_search.index.folder import IndexFolder
from eventa_search.index.manifest import StageRecord
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.mapped_vectors import blocks
from eventa_search.index.vectors.nearest import NARROW
from eventa_search.models.hub.clip_files import load_open_clip
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.stages import ClipStage, TextStage
from eventa_search.search.articles.query import read_queries
from eventa_search.search.context import SearchContext

# A query is a text or, for dense search, its vector.
Search = Callable[[Any], Sequence[Any]]

BM25_ALONE = {"articles.rankers.passages": 0, "articles.rescore": 0}


@dataclass(frozen=True)
class Places:
    work: Path
    index: Path

    def stage(self, kind: type = TextStage) -> tuple[Snapshot, StageRecord]:
        snapshot = Snapshot.newest(IndexFolder(self.index))
        stages = snapshot.manifest.stages
        return snapshot, next(stage for stage in stages if isinstance(stage.settings, kind))


@dataclass(frozen=True)
class Answer:
    found: Sequence[Any]
    seconds: float
    processor_seconds: float


def query_vectors(places: Places, texts: Sequence[str]) -> list[Any]:
    stage = places.stage()[1].settings
    assert isinstance(stage, TextStage)
    return list(ModelPool().encoder(stage).encode_queries(texts))


def _exact_index(places: Places, kind: type = TextStage) -> Any:
    """Our own vectors, in memory and in float32."""
    import faiss

    snapshot, record = places.stage(kind)
    vectors = snapshot.vectors(record)
    index = faiss.IndexFlatIP(len(vectors.probe))
    # Sized once, since growing would count up to twice the memory against the peer.
    index.codes.resize(len(vectors.slots) * index.code_size)
    index.codes.resize(0)
    for block in blocks(np.arange(len(vectors.slots))):
        index.add(vectors.vectors(block))
    return index


def _exact_dense(places: Places) -> Search:
    index = _exact_index(places)
    return lambda vector: index.search(vector[None], 10)[1][0].tolist()


def _our_dense(places: Places) -> Search:
    snapshot, record = places.stage()
    index = snapshot.vectors(record)
    return lambda vector: index.search(vector[None], 10, index.present, breadth=NARROW)[0][
        0
    ].tolist()


def _pyserini(places: Places) -> Search:
    return peers.pyserini_searcher(places.work / "pyserini")


def _bm25s(places: Places) -> Search:
    return peers.bm25s_searcher(places.work / "bm25s")


def _peer_hybrid(lexical: Callable[[Places], Search], places: Places) -> Search:
    snapshot, record = places.stage()
    assert isinstance(record.settings, TextStage)
    columns = snapshot.tables.articles
    ids = [columns.ids[row] for row in columns.passage_article.tolist()]
    return peers.hybrid_searcher(lexical(places), record.settings.model, _exact_index(places), ids)


def _peer_photos(places: Places) -> Search:
    snapshot, record = places.stage(ClipStage)
    assert isinstance(record.settings, ClipStage)
    ids, links = snapshot.tables.articles.ids, snapshot.tables.links
    rows = {id: row for row, id in enumerate(ids)}
    owners = np.zeros(len(snapshot.tables.usable_photos), np.int64)
    owners[links.photo] = links.article
    search = peers.photo_searcher(
        _peer_hybrid(_pyserini, places),
        load_open_clip(record.settings.model, record.settings.pretrained),
        _exact_index(places, ClipStage),
        lambda id: links.photo[links.of_articles(np.array([rows[id]]))].tolist(),
    )
    return lambda text: [ids[owners[row]] for row in search(text)]


def _our_bm25(prune: bool, places: Places) -> Search:
    """From a text to 100 ids and scores, which is what the peers give."""
    settings = BM25_ALONE | {"bm25.prune": prune}
    context = SearchContext(
        Snapshot.newest(IndexFolder(places.index)), ModelPool(), settings=settings
    )
    columns = context.tables.articles

    def search(text: str) -> list[str]:
        [query] = read_queries(context, [text], peers.DEPTH, columns.live)
        return [columns.ids[row] for row in query.readings["bm25"].rows.tolist()]

    return search


def _our_articles(k: int, settings: dict[str, Any], places: Places) -> Search:
    searcher = Searcher(places.index, settings=settings)
    return lambda text: [hit.article_id for hit in searcher.search_articles(text, k)]


def _our_photos(places: Places) -> Search:
    searcher = Searcher(places.index)
    return lambda text: [hit.article_id for hit in searcher.search_images(text)]


# The first of each group is the one that the others' ratios and overlaps refer to.
GROUPS: dict[str, dict[str, Callable[[Places], Search]]] = {
    "bm25": {
        "pyserini": _pyserini,
        "bm25s-numba": _bm25s,
        "ours": partial(_our_bm25, True),
        "ours-unpruned": partial(_our_bm25, False),
        "ours-described": partial(_our_articles, peers.DEPTH, BM25_ALONE),
    },
    "dense": {"exact-faiss": _exact_dense, "ours": _our_dense},
    "hybrid": {
        "pyserini-hybrid": partial(_peer_hybrid, _pyserini),
        "bm25s-hybrid": partial(_peer_hybrid, _bm25s),
        "ours": partial(_our_articles, 10, {}),
        "ours-unpruned": partial(_our_articles, 10, {"bm25.prune": False}),
    },
    "photos": {"peers": _peer_photos, "ours": _our_photos},
}


class Contestant:
    def __init__(self, group: str, name: str, places: Places) -> None:
        self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self._memory = PeakMemory(self._process.submit(os.getpid).result())
        self._process.submit(_start, group, name, places).result()

    def ask(self, queries: Sequence[Any]) -> list[Answer]:
        return self._process.submit(_ask, queries).result()

    def finish(self) -> int:
        """End the process, and return its peak memory in MB."""
        peak = self._memory.stop()
        self._process.shutdown()
        return peak


_search: Search


def _start(group: str, name: str, places: Places) -> None:
    global _search
    _search = GROUPS[group][name](places)


def _ask(queries: Sequence[Any]) -> list[Answer]:
    answers = []
    for query in queries:
        started, processor = time.perf_counter(), time.process_time()
        found = _search(query)
        answers.append(
            Answer(found, time.perf_counter() - started, time.process_time() - processor)
        )
    return answers
