"""Have an encoder encode whatever has no vector yet, and save each batch as it comes."""

import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from eventa_search.encoding.encoders import BatchEncoder, Encoded
from eventa_search.encoding.photo_reading import with_problem
from eventa_search.errors import PhotoError
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.completion import note_rates
from eventa_search.index.manifest import StageRecord
from eventa_search.index.vectors.growing import GrowingFile, late_cache
from eventa_search.index.vectors.inputs import passage_inputs, photo_inputs
from eventa_search.index.vectors.raw import VectorFile, map_records
from eventa_search.progress import progress
from eventa_search.recipes.stages import VectorStage


class Work:
    """The keys that a stage's file lacks, all of them in the rows from `start` on."""

    def __init__(
        self, store: Path, record: StageRecord, keys: set[bytes], file: VectorFile
    ) -> None:
        self.name, self.start, self.keys, self.file = record.name, record.rows, keys, file
        self._store, self._is_watched = store, record.unfinished
        self._late = GrowingFile(late_cache(store, file.path.name), map_records(file.path))
        self._started, self._encoded = time.monotonic(), 0

    def store(self, encoded: Encoded) -> list[bytes]:
        """Save a batch, and what searches have encoded meanwhile. Returns the keys gained."""
        # Two workers may each be given a copy of one photo.
        new = {key: place for place, key in enumerate(encoded.keys) if key not in self.file}
        if new:
            self.file.append(list(new), encoded.vectors[list(new.values())])
        if not self._is_watched:
            return list(new)
        late = self._late.read_on()
        places = enumerate(late["key"].tolist())
        taken = {key: place for place, key in places if key in self.keys and key not in self.file}
        self.file.take(late[list(taken.values())])
        self._encoded += len(encoded.keys)
        note_rates(self._store, {self.name: self._encoded / (time.monotonic() - self._started)})
        return [*new, *taken]


def encode_passages(
    tables: Tables, stage: VectorStage, work: Work, encoder: BatchEncoder
) -> list[str]:
    """Returns the articles that got a vector with NaN."""

    def each_once() -> Iterator[tuple[bytes, str]]:
        unsent = set(work.keys)
        for _, key, text in passage_inputs(tables, work.start, stage):
            if key in unsent and key not in work.file:
                unsent.remove(key)
                yield key, text

    with progress(label="Encoding passages", unit="passages", total=len(work.keys)) as bar:
        for encoded in encoder.passages(stage, each_once()):
            bar.update(len(work.store(encoded)))
    failed = {key for key in work.keys if key not in work.file}
    inputs = passage_inputs(tables, work.start, stage) if failed else ()
    columns = tables.articles
    rows = (row for row, key, _ in inputs if key in failed)
    return sorted({columns.ids[columns.passage_article[row]] for row in rows})


def encode_photos(
    tables: Tables, stages: Mapping[VectorStage, Work], encoder: BatchEncoder
) -> list[StoredPhoto]:
    """Decode each photo once for all stages. Returns those to be skipped."""
    lacking = {stage: set(work.keys) for stage, work in stages.items()}
    wanted = set().union(*lacking.values())
    start = min(work.start for work in stages.values())
    photos = [photo for _, key, photo in photo_inputs(tables, start) if key in wanted]
    skipped: list[StoredPhoto] = []
    with progress(label="Encoding photos", unit="photos", total=len(photos)) as bar:
        for batch in encoder.photos(lacking, photos):
            for stage, encoded in batch.vectors.items():
                lacking[stage].difference_update(encoded.keys, stages[stage].store(encoded))
            skipped += filter(None, (_failure(photo, stages) for photo in batch.photos))
            bar.update(len(batch.photos))
    return skipped


def _failure(photo: StoredPhoto, stages: Mapping[VectorStage, Work]) -> StoredPhoto | None:
    if photo.problem:
        return photo
    for stage, work in stages.items():
        if photo.digest in work.keys and photo.digest not in work.file:
            fault = f"stage {work.name} ({stage.model}) gave a vector with NaN"
            return with_problem(photo, PhotoError(fault))
    return None
