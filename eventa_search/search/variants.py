"""RRF over whole configurations: a recipe's own hits, and those of each of its variants."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from eventa_search.hits import Hits, Signal
from eventa_search.ranking.fusion import best_first, reciprocal_ranks
from eventa_search.recipes.ranking import RECIPE
from eventa_search.search.context import SearchContext
from eventa_search.search.matches import Match


def fused_search(
    context: SearchContext, search: Callable[[SearchContext, int], list[Hits[Match]]], k: int
) -> list[Hits[Match]]:
    """`search` answers the queries under one configuration, to a given depth."""
    recipe = context.recipe
    variants = {name: v.weight for name, v in recipe.variants.items() if v.weight}
    if not variants:
        return search(context, k)
    recipes, weights = {RECIPE: recipe, **recipe.with_variants()}, {RECIPE: 1.0, **variants}
    contexts = SearchContext.sharing([context.under(recipes[name]) for name in weights])
    found = [search(each, max(k, recipe.articles.depth)) for each in contexts]
    return [
        _fused(dict(zip(weights, answers, strict=True)), weights, context, k)
        for answers in zip(*found, strict=True)
    ]


def _fused(
    answers: Mapping[str, Hits[Match]], weights: Mapping[str, float], context: SearchContext, k: int
) -> Hits[Match]:
    rrf_k = context.recipe.variants_k
    # A hit is described by the first configuration that found it.
    described = {hit.id: hit for hits in reversed([*answers.values()]) for hit in hits}
    signals: dict[str, dict[str, Signal]] = {
        id: {name: replace(signal, contribution=0.0) for name, signal in hit.signals.items()}
        for id, hit in described.items()
    }
    for name, hits in answers.items():
        shares = reciprocal_ranks(-np.arange(len(hits)), rrf_k, weights[name]).tolist()
        for rank, (hit, share) in enumerate(zip(hits, shares, strict=True), 1):
            signals[hit.id][name] = Signal(rank, hit.score, share)
    scores = best_first({id: sum(s.contribution for s in signals[id].values()) for id in signals})
    fused = [replace(described[id], score=s, signals=signals[id]) for id, s in scores.items()]
    warnings = (warning for hits in answers.values() for warning in hits.warnings)
    return Hits(_spread(fused, context.recipe.photos.per_article)[:k], warnings)


def _spread(hits: list[Match], per_article: int) -> list[Match]:
    """Put an article's photos past its first `per_article` below all the other hits."""
    shown: Counter[str] = Counter()
    kept, surplus = [], []
    for hit in hits:
        shown[hit.article.id] += 1
        if 0 < per_article < shown[hit.article.id]:
            surplus.append(replace(hit, score=hit.score - hits[0].score))
        else:
            kept.append(hit)
    return kept + surplus
