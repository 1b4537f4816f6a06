"""From the signals of candidate photos to their scores, as `photos.join` says."""

from collections.abc import Mapping

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.ranking.fusion import reciprocal_ranks
from eventa_search.ranking.joining import FORMULAS
from eventa_search.ranking.signals import Column, weighted_sum
from eventa_search.recipes.recipe import Recipe
from eventa_search.recipes.stages import ClipStage
from eventa_search.search.photos.candidates import PhotoCandidates
from eventa_search.search.photos.signals import ADAPTER, TRAINED


def photo_weights(recipe: Recipe) -> dict[str, float]:
    """The signals that count. A formula takes only those that compare the query with the photo."""
    weights = {name: weight for name, weight in recipe.photos.weights.items() if weight}
    if recipe.photos.join not in FORMULAS:
        return weights
    similarities = {*recipe.stages_of(ClipStage), *recipe.photo_scorers, ADAPTER, TRAINED}
    return {name: weight for name, weight in weights.items() if name in similarities}


def joined(
    candidates: PhotoCandidates, columns: Mapping[str, Column], weights: Mapping[str, float]
) -> Floats:
    """With no signal to go by, photos keep the order of their articles, and then of the page."""
    settings, articles = candidates.context.recipe.photos, candidates.articles
    ranks = np.argsort(articles.order)[candidates.owner] + 1
    known = {n: columns[n].raw for n in weights if n in columns and _is_known(columns[n])}
    if not known:
        return -np.argsort(np.argsort(ranks, kind="stable")).astype(np.float64)
    if settings.join == "sum":
        return weighted_sum(columns, weights, len(ranks))
    if settings.join == "rrf":
        shares = [reciprocal_ranks(raw, settings.rrf_k, weights[n]) for n, raw in known.items()]
        return np.sum(shares, axis=0)
    similarity = np.average(
        [_or_lowest(raw) for raw in known.values()], axis=0, weights=[weights[n] for n in known]
    )
    chosen = articles.columns.get(settings.article_signal)
    scores = _or_lowest(chosen.raw) if chosen and _is_known(chosen) else articles.scores
    return FORMULAS[settings.join](similarity, scores[candidates.owner], ranks)


def _is_known(column: Column) -> bool:
    return not np.isnan(column.raw).all()


def _or_lowest(raw: Floats) -> Floats:
    return np.where(np.isnan(raw), np.nanmin(raw), raw)
