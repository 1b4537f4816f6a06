"""Joining rankings. A ranking maps each key to a score, and a higher score is better."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from operator import itemgetter
from typing import Any, Literal, Protocol, TypeVar

import numpy as np

from eventa_search.arrays import Floats, Ints
from eventa_search.errors import InputError


class _Sortable(Protocol):
    def __lt__(self, other: Any, /) -> bool: ...


Key = TypeVar("Key", bound=_Sortable)
Normalisation = Literal["min-max", "z-score"]

_SMALLEST_SPREAD = 1e-9


def best_first(ranking: Mapping[Key, float]) -> dict[Key, float]:
    """The same ranking in order of falling score, with ties by key."""
    by_key = sorted(ranking.items(), key=itemgetter(0))
    return dict(sorted(by_key, key=itemgetter(1), reverse=True))


def reciprocal_rank_fusion(
    rankings: Sequence[Mapping[Key, float]],
    *,
    weights: Sequence[float] | None = None,
    k: float = 60,
) -> dict[Key, float]:
    """Sum weight / (k + rank), with ranks from 1 (Cormack, Clarke and Büttcher, 2009)."""
    if not 0 <= k < math.inf:
        raise InputError(f"RRF's k must be 0 or more, not {k}.")
    fused: dict[Key, float] = {}
    for ranking, weight in zip(rankings, _checked(weights, len(rankings)), strict=True):
        shares = reciprocal_ranks(-np.arange(len(ranking)), k, weight)
        for key, share in zip(best_first(ranking), shares.tolist(), strict=True):
            fused[key] = fused.get(key, 0.0) + share
    return best_first(fused)


def reciprocal_ranks(scores: Floats | Ints, k: float, weight: float = 1.0) -> Floats:
    """What RRF adds for each score. Equal scores share a rank, and NaN gets nothing."""
    ranks = 1 + np.searchsorted(np.sort(-scores), -scores)
    return np.where(np.isnan(scores), 0.0, weight / (k + ranks))


def score_sum(
    rankings: Sequence[Mapping[Key, float]],
    *,
    weights: Sequence[float] | None = None,
    normalisation: Normalisation,
) -> dict[Key, float]:
    """Sum weighted, normalised scores. A ranking adds 0 to a key that it lacks."""
    fused: dict[Key, float] = {}
    for ranking, weight in zip(rankings, _checked(weights, len(rankings)), strict=True):
        for key, score in normalised(ranking, normalisation).items():
            fused[key] = fused.get(key, 0.0) + weight * score
    return best_first(fused)


def normalised(ranking: Mapping[Key, float], normalisation: Normalisation) -> dict[Key, float]:
    """Scores on a common scale. Where all are equal, all become 0."""
    if not ranking:
        return {}
    origin, spread = _SCALES[normalisation](ranking.values())
    spread = max(spread, _SMALLEST_SPREAD)
    return {key: (score - origin) / spread for key, score in ranking.items()}


def _minimum_and_range(scores: Collection[float]) -> tuple[float, float]:
    lowest = min(scores)
    return lowest, max(scores) - lowest


def _mean_and_deviation(scores: Collection[float]) -> tuple[float, float]:
    mean = math.fsum(scores) / len(scores)
    return mean, math.hypot(*(score - mean for score in scores)) / math.sqrt(len(scores))


_SCALES: dict[str, Callable[[Collection[float]], tuple[float, float]]] = {
    "min-max": _minimum_and_range,
    "z-score": _mean_and_deviation,
}


def _checked(weights: Sequence[float] | None, count: int) -> Sequence[float]:
    if weights is None:
        return [1.0] * count
    if len(weights) != count or not all(0 <= weight < math.inf for weight in weights):
        raise InputError(f"give one weight of 0 or more for each of the {count} rankings.")
    return weights
