"""Bring a stage's Lucene or FAISS files up to date. This needs no model."""

from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from eventa_search.arrays import Ints
from eventa_search.index.lucene.analysis import Analyser
from eventa_search.index.lucene.documents import write_lexical_part
from eventa_search.index.lucene.opened import is_readable
from eventa_search.index.lucene.writing import lucene_version
from eventa_search.index.manifest import Part, StageRecord
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.inputs import input_keys, row_count
from eventa_search.index.vectors.nearest import write_vector_part
from eventa_search.index.vectors.raw import VectorFile
from eventa_search.index.vectors.sparse_index import write_sparse_part
from eventa_search.index.workbench import Workbench
from eventa_search.recipes.base import implementation
from eventa_search.recipes.stages import AttentionStage, LuceneStage, Stage


def derive(
    draft: Workbench, snapshot: Snapshot, record: StageRecord, vectors: VectorFile | None
) -> None:
    """Give the stage a part for the rows that it does not cover yet."""
    stage, tables = record.settings, snapshot.tables
    end = row_count(tables, stage.unit)
    if any(_is_outdated(part, stage) for part in record.parts):
        record = record.model_copy(update={"parts": ()})
    if end == record.rows:
        return
    kept = _parts_to_keep(record, end)
    part = Part(
        folder=draft.new_path(stage.kind),
        start=kept[-1].end if kept else 0,
        end=end,
        respelled=is_respelled(stage),
    )
    noted = implementation(stage.part_writer)(_Job(draft, snapshot, record, vectors, part))
    draft.put_stage(record.model_copy(update={"parts": (*kept, part.model_copy(update=noted))}))


@dataclass(frozen=True)
class _Job:
    """What a kind's `part_writer` is given. It may return more fields for the part's record."""

    draft: Workbench
    snapshot: Snapshot
    record: StageRecord
    vectors: VectorFile | None
    part: Part

    @property
    def folder(self) -> Path:
        return self.draft.store / self.part.folder

    def slots(self) -> Ints:
        assert self.vectors is not None
        keys = input_keys(self.snapshot.tables, self.record.settings, self.part.start)
        return self.vectors.slots(keys)


def lucene_part(job: _Job) -> dict[str, int]:
    stage, draft = job.record.settings_of(LuceneStage), job.draft
    rows = range(job.part.start, job.part.end)
    write_lexical_part(
        job.folder, stage, Analyser.of(stage), draft.catalogue, draft.generation, rows
    )
    major, minor = lucene_version()
    return {"lucene_version": major, "lucene_minor": minor, "has_postings": True}


def faiss_part(job: _Job) -> None:
    snapshot, record = job.snapshot, job.record
    projection = snapshot.projection(record.projection) if record.projection else None
    write_vector_part(job.folder, job.slots(), snapshot.records(record), projection)


def sparse_part(job: _Job) -> None:
    stage, records = job.record.settings_of(AttentionStage), job.snapshot.records(job.record)
    write_sparse_part(job.folder, job.slots(), records, job.snapshot.tables, stage, job.part.start)


def is_respelled(stage: Stage) -> bool:
    return isinstance(stage, LuceneStage | AttentionStage) and Analyser.of(stage).respells


def _is_outdated(part: Part, stage: Stage) -> bool:
    lacks_postings = part.lucene_version is not None and not part.has_postings
    return lacks_postings or part.respelled != is_respelled(stage)


def _parts_to_keep(record: StageRecord, end: int) -> list[Part]:
    """The new part absorbs each last part that is not over twice its size.

    So n rows need at most log n parts, and a small add leaves the large parts alone.
    """
    kept = list(takewhile(lambda part: not part.lucene_version or is_readable(part), record.parts))
    while kept and kept[-1].end - kept[-1].start <= 2 * (end - kept[-1].end):
        kept.pop()
    return kept
