"""A long run: from a query file to a run file, with its settings recorded beside it."""

import logging
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from eventa_search.archive import queries as query_files
from eventa_search.archive.files import PathLike
from eventa_search.archive.queries import Query
from eventa_search.errors import InputError, ModelError
from eventa_search.evaluation.runs.answers import Outcome, Run
from eventa_search.evaluation.runs.files import check_output, is_trec, write_run
from eventa_search.evaluation.runs.journal import Journal
from eventa_search.evaluation.runs.provenance import (
    Provenance,
    fingerprint,
    record_path,
    write_record,
)
from eventa_search.evaluation.runs.task_runner import RunOptions, TaskRunner
from eventa_search.evaluation.runs.tasks import Task
from eventa_search.indexing.finishing import finish
from eventa_search.progress import progress
from eventa_search.recipes.loading import RecipeName, load_recipe
from eventa_search.search.searcher import Searcher
from eventa_search.search.unfinished.awaited import Question

# A chunk is saved when it is done, so this bounds what an interruption loses.
_SECONDS_A_CHUNK = 3
_MOST_A_CHUNK, _MOST_GROWTH = 256, 4
# So many queries that all fail in one way show a fault of the run.
_ENOUGH_FAILURES = 16
_MOST_REPORTED = 10
_QUESTIONS: dict[str, Question] = {"articles": "articles", "track2": "images", "track1": "source"}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Batch:
    """Queries that have been read, and an output that has been checked."""

    task: Task
    queries: Sequence[Query]
    source: PathLike
    output: Path
    options: RunOptions
    archive_photos: PathLike | None = None

    def run(
        self,
        index: PathLike,
        *,
        recipe: RecipeName | None = None,
        settings: Mapping[str, Any] | None = None,
        device: str | None = None,
        strict: bool = True,
    ) -> dict[str, str]:
        """Write the run, and return why each failed query failed."""
        options: dict[str, Any] = {"recipe": recipe, "settings": settings, "device": device}
        self._finish_stages(index, options)
        origin = Provenance(index, recipe, settings, device, self.options.captioner)
        caption, queries = origin.recipe.caption, fingerprint(self.source)
        is_remote = self.task.captions and (self.options.captioner or caption.captioner) == "server"
        with Searcher(index, images=self.archive_photos, strict=strict, **options) as searcher:
            record = {"task": self.task.name, "options": asdict(self.options), "strict": strict}
            decisive = [record, origin.shown, origin.unshown, self.archive_photos]
            journal = Journal(Path(f"{self.output}.partial"), decisive)
            runner = TaskRunner(searcher, self.task, self.options)
            rows = self._answer(runner, journal, caption.concurrency if is_remote else 1)
        return self._finish(rows, record | {"queries": queries} | origin.as_run(), journal)

    def _finish_stages(self, index: PathLike, options: dict[str, Any]) -> None:
        """Late encoding would make the run worse, and unlike the next."""
        question = "any" if self.task.captions else _QUESTIONS[self.task.name]
        with Searcher(index, **options) as searcher:
            names = [stage.name for stage in searcher.unfinished(question)]
        if names:
            _log.warning("Finishing the index's stages first: %s.", ", ".join(names))
            own = load_recipe(options["recipe"]).own_encoders() if options["recipe"] else ()
            finish(index, stages=names, own_encoders=own, device=options["device"])

    def _answer(self, runner: TaskRunner, journal: Journal, fewest: int) -> dict[str, Outcome]:
        rows = journal.finished(self.queries)
        journal.announce(len(rows))
        pending = [query for query in self.queries if query.id not in rows and not query.fault]
        for chunk in self._chunks(runner, pending, fewest):
            journal.keep(chunk)
            rows |= {query.id: outcome for query, outcome in chunk}
            if len(rows) >= min(_ENOUGH_FAILURES, len(pending)):
                _stop_if_nothing_works(rows.values())
        return {query.id: rows.get(query.id, Outcome(fault=query.fault)) for query in self.queries}

    def _chunks(
        self, runner: TaskRunner, pending: list[Query], fewest: int
    ) -> Iterator[list[tuple[Query, Outcome]]]:
        """Each is as large as the last one's pace allows."""
        start, size = 0, fewest
        with progress(label=self.task.name, unit="queries", total=len(pending)) as bar:
            while chunk := pending[start : start + size]:
                began = time.monotonic()
                outcomes = runner.ask(chunk)
                growth = _SECONDS_A_CHUNK / max(time.monotonic() - began, 1e-3)
                yield list(zip(chunk, outcomes, strict=True))
                bar.update(len(chunk))
                start += size
                size = max(fewest, min(int(size * min(growth, _MOST_GROWTH)), _MOST_A_CHUNK))

    def _finish(
        self, rows: dict[str, Outcome], record: dict[str, Any], journal: Journal
    ) -> dict[str, str]:
        faults = {query: row.fault for query, row in rows.items() if row.fault}
        if len(faults) == len(rows):
            raise InputError(f"every query failed. The first: {faults[self.queries[0].id]}")
        warnings = Counter(chain.from_iterable(dict.fromkeys(r.warnings) for r in rows.values()))
        answers = {query: row.answer for query, row in rows.items()}
        write_run(self.output, Run(answers, self.task.ranks, self.task.captions))
        unverified = [query for query, row in rows.items() if row.is_unverified]
        results = {"failed": faults, "unverified": unverified, "warnings": warnings}
        write_record(self.output, record | results)
        if not faults:
            journal.discard()
        self._report(faults, unverified, warnings)
        if broken := [row.fault for row in rows.values() if row.is_our_fault]:
            raise ModelError(
                f"{self.output} lacks answers to {len(broken):,} sound queries: {broken[0]}"
            )
        return faults

    def _report(
        self, faults: dict[str, str], unverified: list[str], warnings: Counter[str]
    ) -> None:
        for warning, count in warnings.most_common(_MOST_REPORTED):
            _log.warning("%s (%d of %d queries)", warning, count, len(self.queries))
        for query, fault in list(faults.items())[:_MOST_REPORTED]:
            _log.warning("query %s failed: %s", query, fault)
        if unverified:
            _log.warning(
                "%d of %d sources are not verified; %s lists them.",
                *(len(unverified), len(self.queries), record_path(self.output)),
            )
        if faults:
            _log.warning(
                "%d of %d queries failed; %s lists them. Run the command again to retry them.",
                *(len(faults), len(self.queries), record_path(self.output)),
            )


def prepare(
    task: Task,
    queries: PathLike,
    output: PathLike,
    options: RunOptions,
    images: PathLike | None,
    *,
    encoding: str | None = None,
) -> Batch:
    """Find every mistake that needs no index or model to be found.

    `images` holds the photos that a table of queries names, or else is the archive's photo folder.
    """
    output = Path(output)
    if is_trec(output) and not task.ranks:
        raise InputError(f"{output}: a TREC run cannot hold captions. Use .csv or .zip.")
    if not is_trec(output) and task.depth and options.k > task.depth:
        raise InputError(f"a submission holds {task.depth} ranks. For more, write a .trec file.")
    read = _read(task, queries, images, encoding)
    if all(query.fault for query in read):
        raise InputError(f"{queries}: no query can be asked ({read[0].fault}).")
    check_output(output, queries)
    holds_queries = task.captions and not Path(queries).is_dir()
    task = replace(task, captions=False) if is_trec(output) else task
    return Batch(task, read, queries, output, options, None if holds_queries else images)


def _read(
    task: Task, queries: PathLike, images: PathLike | None, encoding: str | None
) -> list[Query]:
    if task.name == "track1":
        return query_files.read_photo_queries(queries, images, encoding=encoding)
    if task.name == "captions":
        return query_files.read_caption_queries(queries, images, encoding=encoding)
    return query_files.read_text_queries(queries, encoding=encoding)


def _stop_if_nothing_works(outcomes: Collection[Outcome]) -> None:
    """When all fail in one way, the cause is in the run, such as a missing model."""
    fault = next(iter(outcomes)).fault
    if fault and all(outcome.fault == fault for outcome in outcomes):
        raise InputError(fault)
