"""Putting a task's queries to a Searcher, so that a failure costs only its own row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from eventa_search.archive.queries import Query
from eventa_search.errors import EventaError, InputError, ModelLoadError, RecipeError, StorageError
from eventa_search.evaluation.runs.answers import Answer, Outcome
from eventa_search.evaluation.runs.tasks import SUBMISSION_DEPTH, Task
from eventa_search.hits import SourceHit
from eventa_search.search.searcher import Searcher


@dataclass(frozen=True)
class RunOptions:
    k: int = SUBMISSION_DEPTH
    captioner: str | None = None
    style: str | None = None
    words: int | None = None


_Ask = Callable[[Sequence[Query]], list[Outcome]]


class TaskRunner:
    def __init__(self, searcher: Searcher, task: Task, options: RunOptions) -> None:
        self._searcher, self._task, self._k = searcher, task, options.k
        self._writing: dict[str, Any] = {
            "captioner": options.captioner,
            "style": options.style,
            "words": options.words,
        }

    def ask(self, queries: Sequence[Query]) -> list[Outcome]:
        if self._task.name == "track1":
            return self._traced_and_captioned(queries)
        steps = {
            "track2": self._images,
            "articles": self._articles,
            "captions": self._captions,
        }
        return _isolated(steps[self._task.name], queries)

    def _articles(self, queries: Sequence[Query]) -> list[Outcome]:
        results = self._searcher.batch_search_articles([q.text for q in queries], k=self._k)
        return [ranked(hits, "article_id") for hits in results]

    def _images(self, queries: Sequence[Query]) -> list[Outcome]:
        results = self._searcher.batch_search_images([q.text for q in queries], k=self._k)
        return [ranked(hits, "image_id") for hits in results]

    def _sources(self, sources: dict[str, SourceHit], queries: Sequence[Query]) -> list[Outcome]:
        """Also fills `sources` with the hit behind each query's first article."""
        photos = [query.photo for query in queries if query.photo]
        results = self._searcher.batch_search_by_image(photos, k=self._k)
        outcomes = []
        for query, hits in zip(queries, results, strict=True):
            if source := next((hit for hit in hits if hit.article_id), None):
                sources[query.id] = source
            is_unverified = not (source and source.verified)
            outcomes.append(replace(ranked(hits, "article_id"), is_unverified=is_unverified))
        return outcomes

    def _captions(self, queries: Sequence[Query]) -> list[Outcome]:
        articles = [query.article_id for query in queries if query.article_id]
        photos = [query.photo for query in queries]
        captions = self._searcher.batch_caption_article(
            articles, photos, trust=True, **self._writing
        )
        return [_captioned(caption) for caption in captions]

    def _captions_from(
        self, sources: dict[str, SourceHit], queries: Sequence[Query]
    ) -> list[Outcome]:
        photos = [query.photo for query in queries if query.photo]
        known = [sources[query.id] for query in queries]
        captions = self._searcher.batch_caption(photos, sources=known, **self._writing)
        return [_captioned(caption) for caption in captions]

    def _traced_and_captioned(self, queries: Sequence[Query]) -> list[Outcome]:
        sources: dict[str, SourceHit] = {}
        traced = _isolated(partial(self._sources, sources), queries)
        if not self._task.captions:
            return traced
        jobs = [query for query, found in zip(queries, traced, strict=True) if found.answer.ids]
        written = iter(_isolated(partial(self._captions_from, sources), jobs))
        return [_joined(found, next(written)) if found.answer.ids else found for found in traced]


def _isolated(ask: _Ask, queries: Sequence[Query]) -> list[Outcome]:
    """Ask all at once or, if that fails, one by one. A fault of the whole run is raised."""
    try:
        return ask(queries) if queries else []
    except (ModelLoadError, RecipeError, StorageError):
        raise
    # A user's own captioner may raise anything.
    except Exception as error:
        if len(queries) == 1:
            fault = str(error) if isinstance(error, EventaError) else repr(error)
            return [Outcome(fault=fault, is_our_fault=not isinstance(error, InputError))]
    return [outcome for query in queries for outcome in _isolated(ask, [query])]


def ranked(hits: Any, id_field: str) -> Outcome:
    # A photo that no article uses has no article to rank.
    scores = {key: float(hit.score) for hit in hits if (key := getattr(hit, id_field))}
    return Outcome(Answer(tuple(scores), tuple(scores.values())), warnings=tuple(hits.warnings))


def _captioned(caption: Any) -> Outcome:
    is_unverified = not caption.evidence.verified
    return Outcome(Answer(caption=caption.text), None, tuple(caption.warnings), is_unverified)


def _joined(found: Outcome, written: Outcome) -> Outcome:
    answer = Answer(found.answer.ids, found.answer.scores, written.answer.caption)
    return replace(
        written,
        answer=answer,
        warnings=found.warnings + written.warnings,
        is_unverified=found.is_unverified,
    )
