"""A run against the truth, query by query. What cannot be computed is None, with a warning."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from eventa_search.archive.files import PathLike
from eventa_search.arrays import Floats
from eventa_search.errors import InputError, ModelError, PhotoError
from eventa_search.evaluation.cider import cider_scores
from eventa_search.evaluation.clipscore import CHALLENGE_CLIP, ClipScore
from eventa_search.evaluation.metrics import overall, ranking_values
from eventa_search.evaluation.runs.answers import Answer, Run
from eventa_search.evaluation.runs.files import read_run
from eventa_search.evaluation.runs.provenance import with_its_record
from eventa_search.evaluation.runs.tasks import TASKS, Task
from eventa_search.evaluation.runs.trec import with_spaces_restored
from eventa_search.evaluation.truth import Truth

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scores:
    """Each metric's value for each judged query, and which of those queries were answered."""

    task: Task
    values: Mapping[str, Floats | None]
    answered: Floats

    def summary(self) -> dict[str, float | None]:
        means = {name: None if v is None else float(v.mean()) for name, v in self.values.items()}
        if not self.task.weights:
            return means
        parts = self.overall_parts()
        whole = None if parts is None else float(self.overall_of(parts.mean(axis=0)))
        return {**means, "overall": whole}

    def overall_parts(self) -> Floats | None:
        """A row for each query, with all that the overall score is made from."""
        parts = [part for name in self.task.weights if (part := self.values[name]) is not None]
        complete = parts and len(parts) == len(self.task.weights)
        return np.column_stack([*parts, self.answered]) if complete else None

    def overall_of(self, means: Floats) -> Floats:
        """The overall score from the means of `overall_parts`, which lie on the last axis."""
        *parts, answered = np.moveaxis(means, -1, 0)
        return overall(
            dict(zip(self.task.weights, parts, strict=True)), self.task.weights, answered
        )


class Scorer:
    """Scores runs of one task on the queries that the truth has an answer for."""

    def __init__(
        self,
        task: Task,
        truth: Truth,
        *,
        images: PathLike | None = None,
        clip_model: str | None = None,
        clip_revision: str | None = None,
        run_encoding: str | None = None,
    ) -> None:
        self._task, self._truth, self._images = task, truth, images
        self._run_encoding = run_encoding
        self._clip: ClipScore | None = ClipScore(clip_model or CHALLENGE_CLIP, clip_revision)
        self._qrels = truth.relevant(task.ranks) if task.ranks else {}
        self._queries = list(self._qrels or truth.captions)
        if not self._queries:
            raise InputError(f"{truth.path} has no reference captions in a column named caption.")
        if unjudged := len(truth.queries) - len(self._queries):
            _log.warning("%s: rows with no right answer are left out: %d.", truth.path, unjudged)

    def score(self, path: PathLike) -> Scores:
        run = self.read(path)
        answers = self._answers(run)
        values: dict[str, Floats | None] = {}
        if self._task.ranks:
            rankings = {query: answer.ids for query, answer in run.answers.items()}
            values |= ranking_values(rankings, self._qrels, depth=self._task.depth)
        if self._task.captions:
            values |= self._caption_values(answers, run, path)
        return Scores(self._task, values, np.array(self._answered(answers), dtype=float))

    def read(self, path: PathLike) -> Run:
        run = read_run(path, encoding=self._run_encoding, option="--run-encoding")
        # A TREC run does not say what it ranks, but its record does.
        made_for = TASKS.get((with_its_record(path)["record"] or {}).get("task", ""))
        if made_for and {made_for.ranks, self._task.ranks} == {"article", "image"}:
            raise InputError(f"{path} was made for `{made_for.name}`, not for `{self._task.name}`.")
        known = chain(self._queries, *self._qrels.values())
        return self.checked(with_spaces_restored(run, known), path)

    def checked(self, run: Run, name: PathLike) -> Run:
        """Refuse a run for another task or other queries, and warn of one with gaps."""
        self._check(run, name)
        answers = self._answers(run)
        if self._task.ranks:
            self._warn_of_foreign_ids(answers, name)
        if missing := self._answered(answers).count(False):
            _log.warning("%s has no answer to %d of %d queries.", name, missing, len(answers))
        return run

    def _answers(self, run: Run) -> list[Answer]:
        return [run.answers.get(query, Answer()) for query in self._queries]

    def _answered(self, answers: Iterable[Answer]) -> list[bool]:
        return [bool(answer.ids if self._task.ranks else answer.caption) for answer in answers]

    def _check(self, run: Run, path: PathLike) -> None:
        if run.answers.keys().isdisjoint(self._queries):
            raise InputError(
                f"{path} and {self._truth.path} have no query in common: their first ids are "
                f"{next(iter(run.answers))!r} and {self._queries[0]!r}. Check both file names."
            )
        if self._task.ranks == "article" and run.unit == "image":
            raise InputError(f"{path} ranks photos. Evaluate it as `track2`.")
        if self._task.ranks and run.has_captions and not run.unit:
            raise InputError(f"{path} holds only captions. Evaluate it as `captions`.")
        if not self._task.ranks and not run.has_captions:
            raise InputError(f"{path} has no generated_caption column.")

    def _warn_of_foreign_ids(self, answers: Iterable[Answer], path: PathLike) -> None:
        """Ids spelled another way, such as 12.0 or a.jpg, would otherwise just score 0."""
        ranked = [key for answer in answers for key in answer.ranking()]
        judged = list(chain(*self._qrels.values()))
        if ranked and set(judged).isdisjoint(ranked):
            message = (
                "%s ranks no id that the truth has. Its ids look like %r, the truth's like %r."
            )
            _log.warning(message, path, ranked[0], judged[0])

    def _caption_values(
        self, answers: Iterable[Answer], run: Run, path: PathLike
    ) -> dict[str, Floats | None]:
        if not run.has_captions:
            _log.warning("CLIPScore and CIDEr are missing: %s has no captions.", path)
            return {"clipscore": None, "cider": None}
        captions = [answer.caption for answer in answers]
        return {"clipscore": self._clipscore(captions), "cider": self._cider(captions)}

    def _cider(self, captions: list[str]) -> Floats | None:
        references = self._truth.captions
        if lacking := sum(query not in references for query in self._queries):
            _log.warning("CIDEr is missing: %d queries have no reference caption.", lacking)
        elif len(captions) == 1:
            _log.warning("CIDEr is missing: it needs at least two reference captions.")
        else:
            return np.array(cider_scores(captions, [references[q] for q in self._queries]))
        return None

    def _clipscore(self, captions: list[str]) -> Floats | None:
        if self._clip is None or self._photos is None:
            return None
        try:
            return self._clip.scores(captions, self._photos)
        except (ModelError, PhotoError) as error:
            _log.warning("CLIPScore is missing: %s", error)
            self._clip = None
            return None

    @cached_property
    def _photos(self) -> list[Path] | None:
        if self._images is None:
            _log.warning("CLIPScore is missing: it needs --images, the folder of query photos.")
            return None
        photos = self._truth.photos(self._images)
        if any(query not in photos for query in self._queries):
            _log.warning("CLIPScore is missing: it needs a photo for every query.")
            return None
        return [photos[query] for query in self._queries]
