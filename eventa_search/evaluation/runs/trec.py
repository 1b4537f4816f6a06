"""TREC run files and relevance judgements (qrels)."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from urllib.parse import quote

import numpy as np

from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.formats.records import format_of
from eventa_search.archive.formats.tables import Row
from eventa_search.errors import InputError
from eventa_search.evaluation.runs.answers import Answer, Run

RUN_FIELDS = ("query", "Q0", "document", "rank", "score", "tag")
QRELS_FIELDS = ("query", "iteration", "document", "relevance")
Qrels = dict[str, dict[str, float]]

_TAG = "eventa-search"
_SMALLEST_STEP = np.float32(1e-9)


def looks_like(file: InputFile, fields: tuple[str, ...]) -> bool:
    """Whether the first lines have these fields, a number fourth."""
    if format_of(file) != "table":
        return False
    lines = [line.split() for _, line in islice(_filled_lines(file), 3)]
    return bool(lines) and all(
        len(cells) == len(fields) and cells[3].lstrip("-").isdecimal() for cells in lines
    )


def parse_run(file: InputFile) -> Run:
    """Order each query's documents as trec_eval does: by score, then by falling id."""
    answers = {}
    for query, scores in grouped(_rows(file, RUN_FIELDS), "query", "document", "score").items():
        ranked = sorted(((score, key) for key, score in scores.items()), reverse=True)
        answers[query] = Answer(tuple(key for _, key in ranked), tuple(s for s, _ in ranked))
    if not answers:
        raise InputError(f"{file.path} is empty.")
    return Run(answers)


def parse_qrels(file: InputFile) -> Qrels:
    qrels = grouped(_rows(file, QRELS_FIELDS), "query", "document", "relevance")
    if not qrels:
        raise InputError(f"{file.path} is empty.")
    return qrels


def grouped(rows: Iterable[Row], query: str, document: str, value: str) -> Qrels:
    """The numbers in the column `value`, by query and document."""
    groups: Qrels = {}
    for row in rows:
        group = groups.setdefault(row.required_id_in(query), {})
        if (key := row.required_id_in(document)) in group:
            raise InputError(
                f"{row.place}: duplicate {key!r} for query {row.cells[query]!r}. Keep one line."
            )
        group[key] = _number(row, value)
    return groups


def format_run(run: Run) -> str:
    lines = []
    for query, answer in run.answers.items():
        ranking = answer.ranking()
        scored = zip(ranking, strictly_falling(ranking.values()), strict=True)
        lines += [
            f"{_spelled(query)} Q0 {_spelled(key)} {rank} {score!s} {_TAG}\n"
            for rank, (key, score) in enumerate(scored, 1)
        ]
    return "".join(lines)


def with_spaces_restored(run: Run, known_ids: Iterable[str]) -> Run:
    """Undo the `%20` that a TREC file needs for a space, in those ids known to have one."""
    original = {spelled: key for key in known_ids if (spelled := _spelled(key)) != key}
    if not original:
        return run
    answers = {
        original.get(query, query): replace(
            answer, ids=tuple(original.get(k, k) for k in answer.ids)
        )
        for query, answer in run.answers.items()
    }
    return replace(run, answers=answers)


def _spelled(key: str) -> str:
    return re.sub(r"\s", lambda space: quote(space[0]), key)


def strictly_falling(scores: Iterable[float]) -> Iterator[np.float32]:
    """trec_eval ignores ranks and may hold scores in 32 bits, so a tie would lose our order."""
    ceiling = np.float32(np.inf)
    for score in scores:
        value = min(np.float32(score), ceiling)
        yield value
        ceiling = value - max(abs(np.spacing(value)), _SMALLEST_STEP)


def _filled_lines(file: InputFile) -> Iterator[tuple[int, str]]:
    numbered = enumerate(file.lines(), 1)
    return (
        (number, line)
        for number, line in numbered
        if line.strip() and not line.startswith(("# ", "```"))
    )


def _rows(file: InputFile, fields: tuple[str, ...]) -> Iterator[Row]:
    for number, line in _filled_lines(file):
        place, cells = f"{file.path}, line {number}", line.split()
        if len(cells) != len(fields):
            raise InputError(
                f"{place}: {len(cells)} fields, where each line needs `{' '.join(fields)}`."
            )
        yield Row(place, dict(zip(fields, cells, strict=True)))


def _number(row: Row, column: str) -> float:
    try:
        value = float(row.cells[column])
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(
            f"{row.place}: {column} {row.cells[column]!r} is not a number. Write it like 1 or 0.25."
        )
    return value
