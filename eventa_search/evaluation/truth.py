"""Right answers: a challenge CSV, TREC qrels, or BEIR's qrels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from eventa_search.archive.files import PathLike
from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.formats.tables import Table, table_in
from eventa_search.archive.queries import (
    ARTICLE_COLUMNS,
    IMAGE_COLUMNS,
    QUERY_COLUMNS,
    optional_photos,
)
from eventa_search.errors import InputError
from eventa_search.evaluation.runs import trec
from eventa_search.evaluation.runs.tasks import Unit

_ANSWER_COLUMNS: dict[Unit, tuple[str, ...]] = {"article": ARTICLE_COLUMNS, "image": IMAGE_COLUMNS}
_CAPTION_COLUMNS = ("caption", "reference_caption", "query_text")
_JUDGED_COLUMNS = ("corpus_id", "doc_id")
_GRADE_COLUMNS = ("score", "relevance")


@dataclass(frozen=True)
class Truth:
    """Graded answers for each unit that the file covers, and its reference captions."""

    path: Path
    queries: tuple[str, ...]
    qrels: Mapping[Unit, trec.Qrels]
    captions: Mapping[str, str] = field(default_factory=dict)
    table: Table | None = None

    def relevant(self, unit: Unit) -> trec.Qrels:
        if not self.qrels.get(unit):
            instead = " To score articles, use `articles`." if self.qrels.get("article") else ""
            raise InputError(f"{self.path} has no {_ANSWER_COLUMNS[unit][0]} values.{instead}")
        return self.qrels[unit]

    def photos(self, images: PathLike) -> dict[str, Path]:
        """Each query's photo in the folder, where it has one."""
        if self.table is None:
            raise InputError(f"{self.path} holds qrels. CLIPScore needs a challenge CSV.")
        return optional_photos(self.table, images)


def read_truth(path: PathLike, *, encoding: str | None = None, needs_ids: bool = True) -> Truth:
    """Without `needs_ids`, the rows of a table that has no query ids are numbered."""
    file = InputFile(path, encoding, is_held=True)
    if file.suffix == ".qrels" or trec.looks_like(file, trec.QRELS_FIELDS):
        return _from_qrels(file.path, trec.parse_qrels(file))
    table = table_in(file, QUERY_COLUMNS + ARTICLE_COLUMNS + IMAGE_COLUMNS)
    if judged := table.column(_JUDGED_COLUMNS):
        query, grade = map(table.required_column, (QUERY_COLUMNS, _GRADE_COLUMNS))
        return _from_qrels(file.path, trec.grouped(table.rows, query, judged, grade))
    if needs_ids:
        table.required_column(QUERY_COLUMNS)
    return _from_table(table)


def _from_qrels(path: Path, qrels: trec.Qrels) -> Truth:
    return Truth(path, tuple(qrels), dict.fromkeys(_ANSWER_COLUMNS, qrels))


def _from_table(table: Table) -> Truth:
    rows = table.by_id_or_number(QUERY_COLUMNS)
    qrels: dict[Unit, trec.Qrels] = {}
    for unit, names in _ANSWER_COLUMNS.items():
        column = table.column(names)
        qrels[unit] = {query: {key: 1} for query, row in rows.items() if (key := row.id_in(column))}
    caption = table.column(_CAPTION_COLUMNS)
    captions = {query: row.cells[caption] for query, row in rows.items()} if caption else {}
    filled = {query: text for query, text in captions.items() if text}
    return Truth(table.path, tuple(rows), qrels, filled, table)
