"""Joining whole runs, from any system."""

import logging
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, islice

from eventa_search.errors import InputError
from eventa_search.evaluation.runs.answers import Answer, Run
from eventa_search.evaluation.runs.tasks import Unit
from eventa_search.evaluation.runs.trec import with_spaces_restored
from eventa_search.ranking.fusion import Normalisation, reciprocal_rank_fusion, score_sum

_log = logging.getLogger(__name__)


def fuse_runs(
    runs: Sequence[Run],
    *,
    normalisation: Normalisation | None = None,
    weights: Sequence[float] | None = None,
    rrf_k: float = 60,
    depth: int | None = None,
) -> Run:
    """Fuse by RRF or, given a `normalisation`, by score sums. Every run's queries are kept."""
    _check(runs, needs_scores=normalisation is not None)
    known = {key for run in runs for q, answer in run.answers.items() for key in (q, *answer.ids)}
    runs = [with_spaces_restored(run, known) for run in runs]
    _check_ids_meet(runs)

    def fuse(answers: list[Answer]) -> Mapping[str, float]:
        if normalisation:
            scores = [answer.ranking() for answer in answers]
            return score_sum(scores, weights=weights, normalisation=normalisation)
        # Ranks rather than scores, so that each run's own way with ties stands.
        ranks = [Answer(answer.ids).ranking() for answer in answers]
        return reciprocal_rank_fusion(ranks, weights=weights, k=rrf_k)

    queries = dict.fromkeys(chain.from_iterable(run.answers for run in runs))
    answers = {query: _fused(query, runs, fuse, depth) for query in queries}
    captioned = {q for run in runs for q, answer in run.answers.items() if answer.caption}
    if lost := sum(not answers[query].caption for query in captioned):
        _log.warning(
            "%d rows have no caption, since none was written from their first article.", lost
        )
    units = {run.unit for run in runs}
    # The challenge's site heads Track 2's ranks article_id_N, so image_id_N is the surer sign.
    unit: Unit = "image" if "image" in units else "article"
    return Run(answers, unit, has_captions=any(run.has_captions for run in runs))


def _fused(
    query: str,
    runs: Sequence[Run],
    fuse: Callable[[list[Answer]], Mapping[str, float]],
    depth: int | None,
) -> Answer:
    answers = [run.answers.get(query, Answer()) for run in runs]
    ranking = dict(islice(fuse(answers).items(), depth))
    ids = tuple(ranking)
    # A caption tells the story of its own run's first article.
    caption = next((a.caption for a in answers if a.caption and a.ids[:1] == ids[:1]), "")
    return Answer(ids, tuple(ranking.values()), caption)


def _check_ids_meet(runs: Sequence[Run]) -> None:
    """Photos' ids beside articles', or ids spelt another way, would only be interleaved."""
    ids = [{key for answer in run.answers.values() for key in answer.ranking()} for run in runs]
    for number, own in enumerate(ids):
        others = set().union(*ids[:number], *ids[number + 1 :])
        if own and others and own.isdisjoint(others):
            raise InputError(
                f"run {number + 1} shares no document id with the others. Its ids look like "
                f"{min(own)!r}, and theirs like {min(others)!r}. Do they rank the same things?"
            )


def _check(runs: Sequence[Run], *, needs_scores: bool) -> None:
    for number, run in enumerate(runs, 1):
        if not any(answer.ids for answer in run.answers.values()):
            raise InputError(f"run {number} ranks nothing, so it cannot be fused.")
        if run.answers.keys().isdisjoint(runs[0].answers):
            _log.warning("run %d has no query in common with the first.", number)
        if needs_scores and not any(answer.scores for answer in run.answers.values()):
            _log.warning("run %d is a submission, with no scores: its ranks stand in.", number)
