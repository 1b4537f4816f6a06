"""Have a encoder encode whatever has no vector yet, and save each batch as it comes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from eventa_search.encoding.encoders import BatchEncoder, Encoded
from eventa_search.encoding.photo_reading import with_problem
from eventa_search.errors import PhotoError
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.vectors.inputs import passage_inputs, photo_inputs
from eventa_search.index.vectors.raw import VectorFile
from eventa_search.progress import progress
from eventa_search.recipes.stages import VectorStage


@dataclass(frozen=True)
class Work:
    """The keys that a stage's file lacks, all of them in the rows from `start` on."""

    name: str
    start: int
    keys: set[bytes]
    file: VectorFile


def encode_passages(
    tables: Tables, stage: VectorStage, work: Work, encoder: BatchEncoder
) -> list[str]:
    """Returns the articles that got a vector with NaN."""

    def each_once() -> Iterator[tuple[bytes, str]]:
        unsent = set(work.keys)
        for _, key, text in passage_inputs(tables, work.start, stage):
            if key in unsent:
                unsent.remove(key)
                yield key, text

    with progress(label="Encoding passages", unit="passages", total=len(work.keys)) as bar:
        for encoded in encoder.passages(stage, each_once()):
            _store(work.file, encoded)
            bar.update(len(encoded.keys))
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
                _store(stages[stage].file, encoded)
                lacking[stage].difference_update(encoded.keys)
            skipped += filter(None, (_failure(photo, stages) for photo in batch.photos))
            bar.update(len(batch.photos))
    return skipped


def _store(file: VectorFile, encoded: Encoded) -> None:
    # Two workers may each be given a copy of one photo.
    new = [place for place, key in enumerate(encoded.keys) if key not in file]
    if new:
        file.append([encoded.keys[place] for place in new], encoded.vectors[new])


def _failure(photo: StoredPhoto, stages: Mapping[VectorStage, Work]) -> StoredPhoto | None:
    if photo.problem:
        return photo
    for stage, work in stages.items():
        if photo.digest in work.keys and photo.digest not in work.file:
            fault = f"stage {work.name} ({stage.model}) gave a vector with NaN"
            return with_problem(photo, PhotoError(fault))
    return None
