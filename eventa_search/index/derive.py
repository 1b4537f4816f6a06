"""Bring a stage's Lucene or FAISS files up to date. This needs no model."""

from itertools import takewhile

from eventa_search.index.draft import Draft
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
from eventa_search.recipes.stages import AttentionStage, LuceneStage, Stage


def derive(
    draft: Draft, snapshot: Snapshot, record: StageRecord, vectors: VectorFile | None
) -> None:
    """Give the stage a part for the rows that it does not cover yet."""
    stage, tables = record.settings, snapshot.tables
    end = row_count(tables, stage.unit)
    if any(part.respelled != is_respelled(stage) for part in record.parts):
        record = record.model_copy(update={"parts": ()})
    if end == record.rows:
        return
    kept = _parts_to_keep(record, end)
    start = kept[-1].end if kept else 0
    folder = draft.new_path(stage.kind)
    major, minor = None, 0
    if isinstance(stage, LuceneStage):
        rows = range(start, end)
        write_lexical_part(
            draft.store / folder, stage, Analyser.of(stage), draft.catalogue, draft.generation, rows
        )
        major, minor = lucene_version()
    else:
        assert vectors is not None
        slots = vectors.slots(input_keys(tables, stage, start))
        records = snapshot.records(record)
        if isinstance(stage, AttentionStage):
            write_sparse_part(draft.store / folder, slots, records, tables, stage, start)
        else:
            projection = snapshot.projection(record.projection) if record.projection else None
            write_vector_part(draft.store / folder, slots, records, projection)
    part = Part(
        folder=folder,
        start=start,
        end=end,
        lucene_version=major,
        lucene_minor=minor,
        respelled=is_respelled(stage),
    )
    draft.put_stage(record.model_copy(update={"parts": (*kept, part)}))


def is_respelled(stage: Stage) -> bool:
    return isinstance(stage, LuceneStage | AttentionStage) and Analyser.of(stage).respells


def _parts_to_keep(record: StageRecord, end: int) -> list[Part]:
    """The new part absorbs each last part that is not over twice its size.

    So n rows need at most log n parts, and a small add leaves the large parts alone.
    """
    kept = list(record.parts)
    if isinstance(record.settings, LuceneStage):
        kept = list(takewhile(is_readable, kept))
    while kept and kept[-1].end - kept[-1].start <= 2 * (end - kept[-1].end):
        kept.pop()
    return kept
