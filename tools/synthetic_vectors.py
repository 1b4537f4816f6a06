"""Give a synthetic archive's index vectors that are derived from real ones, with no model.

    python tools/synthetic_vectors.py INDEX --passages REAL_INDEX [--photos REAL_INDEX]

INDEX has BM25 for the output of `synthetic_text.py`. A passage takes the real vector from the place
that its text came from, and is moved by differences between real vectors: one for its article and
one for itself. So the vectors cluster by subject and by article, and few are near-duplicates.
A source that REAL_INDEX lacks borrows another article's vectors. Photos get no files.
"""

import argparse
import time
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from eventa_search import Article
from eventa_search.arrays import Floats, Ints, unit_length
from eventa_search.index.catalogue.records import StoredPhoto, digest
from eventa_search.index.derive import derive
from eventa_search.index.draft import Draft
from eventa_search.index.folder import IndexFolder
from eventa_search.index.manifest import StageRecord
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.raw import PROBE_KEY, VectorFile, vector_file_name
from eventa_search.indexing.amending import amending
from eventa_search.indexing.fitting.adapters import fit_adapter
from eventa_search.indexing.stage_plan import take_in
from eventa_search.recipes.stages import ClipStage, TextStage, VisionStage

# How far a vector is moved, as a share of a difference between two real ones.
ARTICLE_SHIFT, PASSAGE_SHIFT, PHOTO_SHIFT = 0.35, 0.55, 0.45
VECTORS_A_WRITE = 16384

Keyed = tuple[bytes, Floats]


class RealPassages:
    def __init__(self, real: Snapshot, record: StageRecord) -> None:
        columns = real.tables.articles
        self._rows = {id: row for row, id in enumerate(columns.ids)}
        self._bounds = columns.passage_bounds
        self._vectors = real.vectors(record).vectors(np.arange(self._bounds[-1]))
        sums = np.add.reduceat(self._vectors, self._bounds[:-1])
        self._means = sums / np.diff(self._bounds)[:, None]
        self._residuals = self._vectors - self._means[columns.passage_article]
        self._rng = np.random.default_rng(0)

    def vectors_for(self, article: Article, count: int) -> Floats:
        own = self._passages(article.id)
        if article.id in self._rows and len(own) == count:
            return self._vectors[own]
        chosen = self._vectors[self._sources(article, count)]
        first, second = self._means[self._rng.integers(len(self._means), size=2)]
        plus, minus = self._residuals[self._rng.integers(len(self._residuals), size=(2, count))]
        return unit_length(
            chosen + ARTICLE_SHIFT * (first - second) + PASSAGE_SHIFT * (plus - minus)
        )

    def _sources(self, article: Article, count: int) -> list[int]:
        """For each of the article's passages, the real one nearest to where its text was cut."""
        sources = article.metadata.get("sources", [[article.id, 0, 1]])
        ends = np.cumsum([length + 1 for *_, length in sources]).tolist()
        rows = []
        for number in range(count):
            place = (number + 0.5) / count * ends[-1]
            (id, start, length), end = next(
                p for p in zip(sources, ends, strict=True) if place < p[1]
            )
            share = start + (1 - (end - place) / (length + 1)) / len(sources)
            passages = self._passages(id)
            rows.append(passages[min(int(share * len(passages)), len(passages) - 1)])
        return rows

    def _passages(self, id: str) -> range:
        row = self._rows.get(id, zlib.crc32(id.encode()) % len(self._rows))
        return range(self._bounds[row], self._bounds[row + 1])


def passage_vectors(draft: Draft, real: RealPassages) -> Iterator[Keyed]:
    tables = draft.snapshot().tables
    rows = np.flatnonzero(tables.articles.live)
    for given, stored in zip(
        tables.given_articles(rows), tables.stored_articles(rows), strict=True
    ):
        keys = [digest(text.encode()) for text in stored.titled_passages()]
        yield from zip(keys, real.vectors_for(given, len(keys)), strict=True)


def photo_vectors(photos: list[StoredPhoto], real: Floats) -> Iterator[Keyed]:
    rng = np.random.default_rng(0)
    for photo in photos:
        assert photo.digest
        base, plus, minus = real[rng.integers(len(real), size=3)]
        yield photo.digest, base + PHOTO_SHIFT * (plus - minus)


def add_stage(draft: Draft, real: Snapshot, source: StageRecord, made: Iterable[Keyed]) -> None:
    """Store the vectors, and derive the FAISS files as a build does."""
    assert isinstance(source.settings, TextStage | VisionStage | ClipStage)
    name = vector_file_name(source.settings)
    file, remaining = VectorFile(draft.store / name), iter(made)
    file.clear()
    file.append([PROBE_KEY], real.vectors(source).probe[None])
    while batch := list(islice(remaining, VECTORS_A_WRITE)):
        if new := {key: vector for key, vector in batch if key not in file}:
            file.append(list(new), np.stack(list(new.values())))
    projection = None
    if source.projection:
        projection = draft.new_path("projection.npz")
        real.projection(source.projection).save(draft.store / projection)
    record = StageRecord(
        name=source.name,
        settings=source.settings,
        vectors=name,
        vector_count=len(file),
        projection=projection,
    )
    take_in(draft, record)
    started, processor = time.perf_counter(), time.process_time()
    derive(draft, draft.snapshot(), record, file)
    print(
        f"{source.name}: {len(file) - 1:,} vectors, FAISS in {time.perf_counter() - started:.0f} s "
        f"({time.process_time() - processor:.0f} CPU s)",
        flush=True,
    )


def opened(index: Path, kind: type) -> tuple[Snapshot, StageRecord]:
    snapshot = Snapshot.newest(IndexFolder(index))
    for record in snapshot.manifest.stages:
        if isinstance(record.settings, kind):
            return snapshot, record
    raise SystemExit(f"{index} has no {kind.__name__}.")


def add_passages(index: Path, real_index: Path) -> None:
    real, record = opened(real_index, TextStage)
    with amending(index) as session:
        made = passage_vectors(session.draft, RealPassages(real, record))
        add_stage(session.draft, real, record, made)
        session.publish()


def add_photos(index: Path, real_index: Path) -> None:
    with amending(index) as session:
        draft = session.draft
        photos = [StoredPhoto(id, digest=digest(id.encode())) for id in draft.photos()]
        draft.put_photos(photos)
        for kind in (VisionStage, ClipStage):
            real, record = opened(real_index, kind)
            rows: Ints = np.flatnonzero(real.vectors(record).present)
            add_stage(draft, real, record, photo_vectors(photos, real.vectors(record).raw(rows)))
        fit_adapter(draft, refit=True)
        session.publish()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("index", type=Path)
    parser.add_argument("--passages", type=Path, help="an index with real passage vectors")
    parser.add_argument("--photos", type=Path, help="an index with real photos and clip vectors")
    arguments = parser.parse_args()
    if arguments.passages:
        add_passages(arguments.index, arguments.passages)
    if arguments.photos:
        add_photos(arguments.index, arguments.photos)


if __name__ == "__main__":
    main()
