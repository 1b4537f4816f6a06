"""Every system's answers, a few queries at a time, so that they share each query's encoding."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eventa_search.archive.queries import Query
from eventa_search.comparing.systems import System
from eventa_search.errors import RecipeError
from eventa_search.evaluation.runs.answers import Outcome, Run
from eventa_search.evaluation.runs.journal import Journal
from eventa_search.evaluation.runs.provenance import Provenance
from eventa_search.evaluation.runs.task_runner import ranked
from eventa_search.index.folder import IndexFolder, storage_errors
from eventa_search.index.snapshot import Snapshot
from eventa_search.indexing.finishing import finish
from eventa_search.models.pool import ModelPool
from eventa_search.progress import progress
from eventa_search.search.context import SearchContext
from eventa_search.search.desk.asking import find_articles, find_photos
from eventa_search.search.filters.selection import Selection
from eventa_search.search.unfinished.awaited import awaited_stages

_QUERIES_A_CHUNK = 16

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Searched:
    run: Run
    record: Mapping[str, Any]


class Bench:
    """An index, and what to ask of it."""

    def __init__(
        self, index: Path, *, photos: bool, k: int, device: str | None = None, strict: bool = True
    ) -> None:
        self._index, self._device, self._models = index, device, ModelPool(device)
        self.photos, self.k, self._strict = photos, k, strict
        self.snapshot = self._newest()

    def context(self, system: System) -> SearchContext:
        try:
            return SearchContext(
                self.snapshot,
                self._models,
                recipe=system.recipe,
                settings=system.settings,
                strict=self._strict,
            )
        except RecipeError as error:
            raise RecipeError(f"{system.name}: {error}") from error

    def search(
        self, systems: Sequence[System], queries: Sequence[Query], journal: Path
    ) -> list[Searched]:
        """Answers are kept in `journal`, and used again while nothing that decides them changes."""
        self._finish_stages(systems)
        contexts = [self.context(system) for system in systems]
        origins = [Provenance(self._index, s.recipe, s.settings, self._device) for s in systems]
        task = "track2" if self.photos else "articles"
        asked = {"task": task, "options": {"k": self.k}, "strict": self._strict}
        journals = [Journal(journal, [asked, each.shown, each.unshown]) for each in origins]
        found = Journal.finished_in_each(journals, queries)
        with progress(label="Searching", unit="queries", total=len(queries)) as bar:
            for start in range(0, len(queries), _QUERIES_A_CHUNK):
                chunk = queries[start : start + _QUERIES_A_CHUNK]
                sharing = SearchContext.sharing(contexts)
                for context, kept, rows in zip(sharing, journals, found, strict=True):
                    if pending := [query for query in chunk if query.id not in rows]:
                        answered = list(zip(pending, self._ask(context, pending), strict=True))
                        kept.keep(answered)
                        rows.update((query.id, outcome) for query, outcome in answered)
                bar.update(len(chunk))
        for system, rows in zip(systems, found, strict=True):
            for warning in dict.fromkeys(w for row in rows.values() for w in row.warnings):
                _log.warning("%s: %s", system.name, warning)
        return [
            Searched(Run({q.id: rows[q.id].answer for q in queries}), asked | origin.as_run())
            for rows, origin in zip(found, origins, strict=True)
        ]

    def close(self) -> None:
        self.snapshot.close()

    def _ask(self, context: SearchContext, queries: Iterable[Query]) -> list[Outcome]:
        texts = [query.text for query in queries]
        if self.photos:
            photos = find_photos(context, texts, self.k, Selection(), group=False)
            return [ranked(hits, "image_id") for hits in photos]
        articles = find_articles(context, texts, self.k, Selection())
        return [ranked(hits, "article_id") for hits in articles]

    def _finish_stages(self, systems: Sequence[System]) -> None:
        """Late encoding would favour the systems that come last."""
        contexts = [self.context(system) for system in systems]
        names = {
            record.name
            for context in contexts
            for record in awaited_stages(context, "images" if self.photos else "articles").values()
        }
        if names:
            _log.warning("Finishing the index's stages first: %s.", ", ".join(sorted(names)))
            own = [stage for context in contexts for stage in context.callers_encoders()]
            finish(self._index, stages=names, own_encoders=own, device=self._device)
            self.close()
            self.snapshot = self._newest()

    def _newest(self) -> Snapshot:
        with storage_errors(self._index):
            return Snapshot.newest(IndexFolder(self._index))
