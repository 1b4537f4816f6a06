"""The finished rows of a run, kept beside its output so that it can resume."""

import hashlib
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, astuple
from pathlib import Path

from eventa_search.archive.queries import Query
from eventa_search.errors import InputError
from eventa_search.evaluation.runs.answers import Answer, Outcome
from eventa_search.evaluation.runs.provenance import stamp

_log = logging.getLogger(__name__)


class Journal:
    """A row is used again only for the same query, photo file included, in the same `context`."""

    def __init__(self, path: Path, context: object) -> None:
        self._path, self._context = path, _digest(context)

    def finished(self, queries: Sequence[Query]) -> dict[str, Outcome]:
        return self.finished_in_each([self], queries)[0]

    @staticmethod
    def finished_in_each(
        journals: Sequence["Journal"], queries: Sequence[Query]
    ) -> list[dict[str, Outcome]]:
        """For journals that share one file, which is read once."""
        kept = dict(journals[0]._rows()) if journals[0]._path.exists() else {}
        return [
            {q.id: kept[key] for q in (queries if kept else ()) if (key := each._key(q)) in kept}
            for each in journals
        ]

    def announce(self, finished: int) -> None:
        if finished:
            _log.warning("Resuming: %d rows were already finished.", finished)
        elif self._path.exists():
            _log.warning(
                "Starting again: the queries, settings, code, models or index have changed."
            )

    def keep(self, rows: Iterable[tuple[Query, Outcome]]) -> None:
        # A row starts its own line, so one that was cut short cannot spoil the next.
        text = "".join(
            "\n"
            + json.dumps([self._key(query), *astuple(row.answer), row.warnings, row.is_unverified])
            for query, row in rows
            if not row.fault
        )
        if not text:
            return
        try:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise InputError(f"{self._path} cannot be written: {error.strerror}.") from error

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def _rows(self) -> Iterator[tuple[str, Outcome]]:
        for line in self._path.read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                key, ids, scores, caption, warnings, is_unverified = json.loads(line)
                answer = Answer(tuple(ids), tuple(scores), caption)
                yield key, Outcome(answer, warnings=tuple(warnings), is_unverified=is_unverified)

    def _key(self, query: Query) -> str:
        return _digest([self._context, asdict(query), query.photo and stamp(query.photo)])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
