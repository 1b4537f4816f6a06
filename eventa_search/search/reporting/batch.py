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
from eventa_search.hits import Picture, SourceHits
from eventa_search.imaging.decode import open_query
from eventa_search.progress import progress
from eventa_search.search.checking.pipeline import checked_claim
from eventa_search.search.checking.verdicts import Finding
from eventa_search.search.reporting.document import report_html
from eventa_search.search.reporting.finding import (
    SourceFinding,
    find_sources,
    heading_of,
    origin_of,
)
from eventa_search.search.tracing.answering.earliest import is_older_than

if TYPE_CHECKING:
    from eventa_search.search.searcher import Searcher

_PHOTOS_A_STEP = 16
_ANSWERS = {True: "yes", False: "no", None: "unknown"}
_YES_BUT_DIFFERS, _PARTLY = "yes, but differs", "partly"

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
    source_file: str = ""
    source_caption: str = ""
    source_credit: str = ""
    changes: str = ""
    other_pictures: str = ""
    verdict: str = ""
    findings: str = ""
    report_file: str = ""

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


@dataclass(frozen=True)
class BatchOptions:
    """`proofs` and `reports` are folders. `date_order` says how to read a claimed 03/04/2021."""

    proofs: Path | None = None
    reports: Path | None = None
    date_order: str | None = None


def claim_column(batch: PhotoBatch) -> str | None:
    return next((name for name in batch.columns if plain_name(name) == "claim"), None)


def check_batch(searcher: "Searcher", batch: PhotoBatch, options: BatchOptions) -> SourceReport:
    """A photo that cannot be read has a row that says so, and the rest go on."""
    outcomes, warnings = [], dict[str, None]()
    claims = [_claim(row, claim_column(batch)) for row in batch.rows]
    findings = _findings(searcher, batch, [c if isinstance(c, str) else None for c in claims])
    bar = progress(findings, label="Tracing", unit="photos", total=len(batch.rows))
    for number, (row, claim, finding) in enumerate(zip(batch.rows, claims, bar, strict=True), 1):
        if isinstance(finding, InputError):
            outcomes.append(Outcome(note=str(finding), verdict="unknown" if claim else ""))
            warnings[f"Row {number} was not checked: {finding}"] = None
            continue
        outcome = _outcome(finding)
        if isinstance(claim, InputError):
            outcome.verdict, outcome.findings = "unknown", f"Not checked: {claim}"
        if row.claimed_date and finding.hits.found:
            _judge_date(outcome, row.claimed_date, finding.hits, options.date_order)
        try:
            _save_files(outcome, finding, batch.file(row), _stem(number, row), options)
        except (InputError, OSError) as error:
            outcome.add_note(error)
        outcomes.append(outcome)
        warnings.update(dict.fromkeys(finding.warnings))
        if finding.hits.found and outcome.note:
            warnings[f"Row {number}: {outcome.note}"] = None
    for warning in warnings:
        _log.warning("%s", warning)
    return SourceReport(batch, outcomes)


def _claim(row: BatchRow, column: str | None) -> str | InputError | None:
    try:
        return checked_claim(row.cells[column]) if column and row.cells[column] else None
    except InputError as error:
        return error


def _findings(
    searcher: "Searcher", batch: PhotoBatch, claims: Sequence[str | None]
) -> Iterator[SourceFinding | InputError]:
    for start in range(0, len(batch.rows), _PHOTOS_A_STEP):
        step = slice(start, start + _PHOTOS_A_STEP)
        opened = _opened(batch, batch.rows[step])
        pairs = zip(opened, claims[step], strict=True)
        readable = [(photo, claim) for photo, claim in pairs if isinstance(photo, Image.Image)]
        found = iter(find_sources(searcher, [p for p, _ in readable], [c for _, c in readable]))
        yield from (photo if isinstance(photo, InputError) else next(found) for photo in opened)


def _opened(batch: PhotoBatch, rows: Sequence[BatchRow]) -> list[Image.Image | InputError]:
    photos: list[Image.Image | InputError] = []
    for row in rows:
        try:
            photos.append(open_query(batch.file(row)))
        except InputError as error:
            photos.append(error)
    return photos


def _outcome(finding: SourceFinding) -> Outcome:
    hits, outcome = finding.hits, Outcome(_copy_found(finding.hits))
    if check := finding.check:
        outcome.verdict = check.verdict
        outcome.findings = " ".join([*map(_in_words, check.findings), *check.notes])
    if hits.earliest is None:
        outcome.add_note(" ".join(hits.warnings))
        return outcome
    main, *others = hits.pictures
    use = hits.earliest.hit
    outcome.uses = len(main.copies)
    outcome.earliest_date, outcome.source_title = use.date or "", use.title
    outcome.source_url, outcome.source_article_id = use.url or "", use.article_id or ""
    outcome.earliest_is_sure = _ANSWERS[hits.earliest.sure]
    outcome.photo_date = hits.earliest.photo_date or ""
    outcome.source_file = use.path or use.image_id
    outcome.source_caption, outcome.source_credit = use.caption or "", use.credit or ""
    outcome.changes = " ".join(main.notes)
    outcome.other_pictures = " ".join(map(_other_picture, others))
    if any(not picture.pasted for picture in others):
        outcome.add_note(f"{hits.summary} This row is of {main.label.lower()}.")
    outcome.add_note(" ".join(hits.earliest.notes))
    return outcome


def _copy_found(hits: SourceHits) -> str:
    if hits.differs:
        return _YES_BUT_DIFFERS
    return _ANSWERS[hits.found] if all(p.copies for p in hits.pictures) else _PARTLY


def _other_picture(picture: Picture) -> str:
    if picture.earliest is None:
        return f"{picture.label}: not found."
    use = picture.earliest.hit
    date = use.date or use.photo_date
    facts = [heading_of(use), date and date[:10], "differs" if picture.differs else None]
    return f"{picture.label}: {', '.join(filter(None, facts))}."


def _in_words(finding: Finding) -> str:
    subject = "" if finding.aspect == "what" else f" ({finding.claim})"
    quoted = f" “{finding.quote}”, from {origin_of(finding)}." if finding.quote else ""
    return f"{finding.aspect.capitalize()}{subject}: {finding.verdict}.{quoted}"


def _judge_date(outcome: Outcome, claimed: str, hits: SourceHits, order: str | None) -> None:
    """One old picture is enough to make a collage older than claimed."""
    outcome.older_than_claimed = _ANSWERS[None]
    try:
        claim = as_iso(claimed, order, has_order_option=True)
    except InputError as error:
        outcome.add_note(f"The claimed {error}")
        return
    whole = [picture for picture in hits.pictures if not picture.pasted]
    answers = [is_older_than(claim, picture.copies, hits.unchecked) for picture in whole]
    if older := [picture for picture, answer in zip(whole, answers, strict=True) if answer]:
        outcome.older_than_claimed = _YES_BUT_DIFFERS if all(p.differs for p in older) else "yes"
    elif None not in answers and not hits.differs:
        outcome.older_than_claimed = "no"


def _save_files(
    outcome: Outcome, finding: SourceFinding, query: Path, stem: str, options: BatchOptions
) -> None:
    if options.reports:
        report = options.reports / f"{stem}.html"
        finding.save(report, report_html(finding, query.name, query.read_bytes()))
        outcome.report_file = str(report)
    if options.proofs and finding.hits.found:
        finding.save_proof(proof := options.proofs / f"{stem}.png")
        outcome.proof_file = str(proof)


def _stem(number: int, row: BatchRow) -> str:
    stem = re.sub(r"[^\w-]+", "_", Path(row.name.replace("\\", "/")).stem)[:50]
    return f"{number:04}-{stem}"
