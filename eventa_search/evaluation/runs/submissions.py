"""The challenge's submission files."""

import io
import re
import zipfile
from typing import cast

from eventa_search.archive.formats.column_names import plain_name
from eventa_search.archive.formats.input_file import SUBMISSION_MEMBER, InputFile
from eventa_search.archive.formats.tables import Row, Table, table_in
from eventa_search.archive.queries import QUERY_COLUMNS
from eventa_search.errors import InputError
from eventa_search.evaluation.runs.answers import EMPTY_RANK, Answer, Run
from eventa_search.evaluation.runs.tasks import SUBMISSION_DEPTH, Unit

_CAPTION_COLUMNS = ("generated_caption", "caption")
_RANK_COLUMN = re.compile(r"(article|image)_?id_?(\d{1,6})")
_LONGEST_CAPTION = 8000


def parse_submission(file: InputFile) -> Run:
    table = table_in(file, QUERY_COLUMNS + _CAPTION_COLUMNS)
    unit, ranks = _rank_columns(table)
    caption = table.column(_CAPTION_COLUMNS)
    if not ranks and not caption:
        raise InputError(
            f"{file.path} is not a run: it has no column named article_id_1, image_id_1 or "
            "generated_caption."
        )
    rows = table.by_id(table.required_column(QUERY_COLUMNS))
    answers = {query: _answer(row, ranks, caption) for query, row in rows.items()}
    return Run(answers, unit, has_captions=caption is not None)


def format_submission(run: Run) -> str:
    longest = max((len(answer.ids) for answer in run.answers.values()), default=0)
    depth = max(longest, SUBMISSION_DEPTH) if run.unit else 0
    header = ["query_id", *(f"{run.unit}_id_{rank}" for rank in range(1, depth + 1))]
    lines = [header + ["generated_caption"] * run.has_captions]
    for query, answer in run.answers.items():
        ids = (*answer.ids, *[EMPTY_RANK] * depth)[:depth]
        cells = [_quoted(key) if re.search(r'[",\r\n]', key) else key for key in (query, *ids)]
        caption = " ".join(answer.caption.split())[:_LONGEST_CAPTION]
        lines.append(cells + [_quoted(caption)] * run.has_captions)
    return "".join(",".join(cells) + "\n" for cells in lines)


def zipped(submission: bytes) -> bytes:
    packed = io.BytesIO()
    # A ZipInfo of our own has a fixed date, so that equal runs give equal files.
    member = zipfile.ZipInfo(SUBMISSION_MEMBER)
    member.external_attr = 0o644 << 16
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(member, submission, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _rank_columns(table: Table) -> tuple[Unit | None, list[str]]:
    """What the ids are called, and the column for each rank from 1."""
    matches = {name: _RANK_COLUMN.fullmatch(plain_name(name)) for name in table.columns}
    by_rank = {int(match[2]): name for name, match in matches.items() if match}
    units = {cast(Unit, match[1]) for match in matches.values() if match}
    if len(units) > 1 or sorted(by_rank) != list(range(1, len(by_rank) + 1)):
        raise InputError(
            f"{table.path}: the ranks must be article_id_1, article_id_2, … or image_id_1, "
            f"image_id_2, …, with none left out. Its columns are {', '.join(table.columns)}."
        )
    return next(iter(units), None), [by_rank[rank] for rank in sorted(by_rank)]


def _answer(row: Row, ranks: list[str], caption: str | None) -> Answer:
    ids = [row.id_in(column) or EMPTY_RANK for column in ranks]
    while ids and ids[-1] == EMPTY_RANK:
        ids.pop()
    return Answer(tuple(ids), caption=row.cells[caption] if caption else "")


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
