"""Checking a batch of photos: one row each, after the user's own columns."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from eventa_search.archive.date_spellings import as_iso
from eventa_search.archive.formats.column_names import plain_name
from eventa_search.archive.photos.batches import BatchRow, PhotoBatch
from eventa_search.errors import InputError
from eventa_search.hits import SourceHits
from eventa_search.imaging.decode import open_query
from eventa_search.progress import progress
from eventa_search.search.tracing.answering.earliest import is_older_than
from eventa_search.search.tracing.reporting.finding import SourceFinding, find_sources

if TYPE_CHECKING:
    from eventa_search.search.searcher import Searcher

_PHOTOS_A_STEP = 16
_ANSWERS = {True: "yes", False: "no", None: "unknown"}

_log = logging.getLogger(__name__)


@dataclass
class Outcome:
    """The report's own columns."""

    copy_found: str = "unknown"
    earliest_date: str = ""
    source_title: str = ""
    source_url: str = ""
    source_article_id: str = ""
    uses: int = 0
    older_than_claimed: str = ""
    proof_file: str = ""
    note: str = ""
    earliest_is_sure: str = ""
    photo_date: str = ""

    def add_note(self, note: object) -> None:
        self.note = f"{self.note} {note}".strip()


@dataclass(frozen=True)
class SourceReport:
    batch: PhotoBatch
    outcomes: list[Outcome]

    @property
    def columns(self) -> list[str]:
        """Where the user has a column of the same name, theirs keeps it."""
        columns = list(self.batch.columns)
        for field in fields(Outcome):
            name = field.name
            while name in map(plain_name, columns):
                name = f"new_{name}"
            columns.append(name)
        return columns

    @property
    def rows(self) -> list[list[object]]:
        pairs = zip(self.batch.rows, self.outcomes, strict=True)
        return [[*row.cells.values(), *astuple(outcome)] for row, outcome in pairs]


def check_batch(searcher: "Searcher", batch: PhotoBatch, proofs: Path | None) -> SourceReport:
    """A photo that cannot be read has a row that says so, and the rest go on."""
    outcomes, warnings = [], dict[str, None]()
    findings = _findings(searcher, batch)
    bar = progress(findings, label="Tracing", unit="photos", total=len(batch.rows))
    for number, (row, finding) in enumerate(zip(batch.rows, bar, strict=True), 1):
        if isinstance(finding, InputError):
            outcomes.append(Outcome(note=str(finding)))
            warnings[f"Row {number} was not checked: {finding}"] = None
            continue
        outcomes.append(_outcome(finding, row, proofs and proofs / _proof_name(number, row)))
        warnings.update(dict.fromkeys(finding.hits.warnings))
        if finding.hits.found and outcomes[-1].note:
            warnings[f"Row {number}: {outcomes[-1].note}"] = None
    for warning in warnings:
        _log.warning("%s", warning)
    return SourceReport(batch, outcomes)


def _findings(searcher: "Searcher", batch: PhotoBatch) -> Iterator[SourceFinding | InputError]:
    for start in range(0, len(batch.rows), _PHOTOS_A_STEP):
        opened = _opened(batch, batch.rows[start : start + _PHOTOS_A_STEP])
        found = iter(find_sources(searcher, [p for p in opened if isinstance(p, Image.Image)], 10))
        yield from (photo if isinstance(photo, InputError) else next(found) for photo in opened)


def _opened(batch: PhotoBatch, rows: Sequence[BatchRow]) -> list[Image.Image | InputError]:
    photos: list[Image.Image | InputError] = []
    for row in rows:
        try:
            photos.append(open_query(batch.file(row)))
        except InputError as error:
            photos.append(error)
    return photos


def _outcome(finding: SourceFinding, row: BatchRow, proof: Path | None) -> Outcome:
    hits = finding.hits
    outcome = Outcome(_ANSWERS[hits.found], uses=len(hits.copies))
    if hits.earliest is None:
        outcome.add_note(" ".join(hits.warnings))
        return outcome
    use = hits.earliest.hit
    outcome.earliest_date, outcome.source_title = use.date or "", use.title
    outcome.source_url, outcome.source_article_id = use.url or "", use.article_id or ""
    outcome.earliest_is_sure = _ANSWERS[hits.earliest.sure]
    outcome.photo_date = hits.earliest.photo_date or ""
    outcome.add_note(" ".join(hits.earliest.notes))
    if row.claimed_date:
        _judge_claim(outcome, row.claimed_date, hits)
    if proof:
        try:
            finding.save_proof(proof)
            outcome.proof_file = str(proof)
        except InputError as error:
            outcome.add_note(error)
    return outcome


def _judge_claim(outcome: Outcome, claimed: str, hits: SourceHits) -> None:
    outcome.older_than_claimed = _ANSWERS[None]
    try:
        claim = as_iso(claimed)
    except InputError as error:
        outcome.add_note(f"The claimed {error}")
        return
    outcome.older_than_claimed = _ANSWERS[is_older_than(claim, hits.copies, hits.unchecked)]


def _proof_name(number: int, row: BatchRow) -> str:
    stem = re.sub(r"[^\w-]+", "_", Path(row.name.replace("\\", "/")).stem)[:50]
    return f"{number:04}-{stem}.png"
