"""`tune`: signal weights fitted to labelled queries, kept only if they help on held-out ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eventa_search.archive.files import PathLike
from eventa_search.arrays import Mask
from eventa_search.errors import InputError
from eventa_search.evaluation.significance import Comparison, compare
from eventa_search.index.snapshot import Snapshot
from eventa_search.indexing.amending import amending
from eventa_search.models.pool import ModelPool
from eventa_search.ranking.adapter import FOLDS
from eventa_search.ranking.weight_fitting import fit_weights
from eventa_search.recipes.ranking import FUSION
from eventa_search.search.context import SearchContext
from eventa_search.tuning.examples import Candidates, Example, Weights, collect, read_judged
from eventa_search.tuning.folds import fold, with_held_out_adapter

FEWEST_QUERIES = 20
# Two-sided, so chance alone passes as a gain one time in ten.
_HIGHEST_P = 0.2


@dataclass(frozen=True)
class Tuning:
    """Held-out MRR@10 of `unit`s, before and after. `settings` are fitted on all the queries."""

    unit: str
    queries: int
    before: float
    after: float
    gain: Comparison
    settings: dict[str, Any]
    saved: bool


def tune(
    index: PathLike,
    truth: PathLike,
    *,
    queries: PathLike | None = None,
    encoding: str | None = None,
    device: str | None = None,
) -> Tuning:
    """Compare fitted weights with the index's untuned ones, and publish them if they are better."""
    with amending(index) as session:
        draft = session.draft
        untuned = draft.manifest.model_copy(update={"tuned": {}})
        snapshot = Snapshot(draft.catalogue, draft.generation, untuned)
        context = SearchContext(snapshot, ModelPool(device))
        if not context.recipe.is_a_sum:
            raise InputError(
                "tune fits the weights of a weighted sum, and this index's recipe has variants or "
                "another photos.join. Compare its settings with `eventa-search compare`."
            )
        judged = read_judged(truth, queries, snapshot.tables, encoding=encoding)
        of_photos = [
            q for q in judged if any(snapshot.tables.photo_row(id) is not None for id in q.photos)
        ]
        of_articles = [
            q
            for q in judged
            if any(snapshot.tables.article_row(id) is not None for id in q.articles)
        ]
        photos = len(of_photos) >= FEWEST_QUERIES and bool(context.recipe.photos.weights)
        if not photos and len(of_articles) < FEWEST_QUERIES:
            raise InputError(
                f"{truth} has {len(of_articles)} queries whose answer is in the index, and tuning "
                f"needs at least {FEWEST_QUERIES}."
            )
        examples = collect(context, of_photos if photos else of_articles, photos=photos)
        start = context.recipe.articles.weights, context.recipe.photos.weights
        result = cross_validate(with_held_out_adapter(snapshot, examples), *start)
        if result.saved:
            draft.update(tuned=result.settings)
            session.publish()
        return result


def forget_tuning(index: PathLike) -> None:
    with amending(index) as session:
        session.draft.update(tuned={})
        session.publish()


def cross_validate(examples: Sequence[Example], articles: Weights, photos: Weights) -> Tuning:
    # With no weighted signal, the search keeps the fusion's order.
    as_searched = {**articles, FUSION: 1.0}
    before = np.array([example.metrics(as_searched, photos)["mrr"] for example in examples])
    after = np.zeros(len(examples))
    folds = np.array([fold(example) for example in examples])
    for number in range(FOLDS):
        fitted = fit(
            [e for e, f in zip(examples, folds, strict=True) if f != number], articles, photos
        )
        for place in np.flatnonzero(folds == number).tolist():
            after[place] = examples[place].metrics(*fitted)["mrr"]
    gain, is_photos = compare(after, before), examples[0].photos is not None
    articles, photos = fit(examples, articles, photos)
    settings = {"articles": {"weights": articles}} | (
        {"photos": {"weights": photos}} if is_photos else {}
    )
    return Tuning(
        unit="photo" if is_photos else "article",
        queries=len(examples),
        before=float(before.mean()),
        after=float(after.mean()),
        gain=gain,
        settings=settings,
        saved=gain.difference > 0 and gain.p < _HIGHEST_P,
    )


def fit(examples: Sequence[Example], articles: Weights, photos: Weights) -> tuple[Weights, Weights]:
    """Fit the articles' weights, and then the photos' on top of them."""
    articles = _fitted(
        [(e.articles, e.articles.right(e.query.articles)) for e in examples], articles
    )
    under = [(e.photos_under(articles), e.query.photos) for e in examples if e.photos]
    return articles, _fitted([(found, found.right(grades)) for found, grades in under], photos)


def _fitted(cases: Sequence[tuple[Candidates, Mask]], start: Weights) -> Weights:
    """A signal that no query has keeps its weight, for the day that its stage is added."""
    names = sorted({name for candidates, _ in cases for name in candidates.signals} - {FUSION})
    weights = fit_weights(
        [candidates.matrix(names) for candidates, _ in cases],
        [right for _, right in cases],
        np.array([start.get(name, 0.0) for name in names]),
    )
    return {**start, **dict(zip(names, weights.round(3).tolist(), strict=True))}
