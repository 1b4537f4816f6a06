"""How sure a mean over queries is, and whether two systems differ. Every result is seeded.

Values hold one entry a query. For a figure made from several means, such as the overall score,
give one row a query and a `statistic` that maps means (on the last axis) to the figure.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from eventa_search.arrays import Floats, Ints

Statistic = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Comparison:
    """A system minus its baseline, with a 95% interval and an uncorrected two-sided p-value."""

    difference: float
    low: float
    high: float
    p: float


def _mean(means: Floats) -> Floats:
    return means[..., 0]


def confidence_interval(values: ArrayLike, statistic: Statistic = _mean) -> tuple[float, float]:
    """The 95% percentile bootstrap interval, resampling queries."""
    rows = _rows(values)
    return _interval(lambda drawn: statistic(rows[drawn].mean(axis=-2)), len(rows))


def compare(values: ArrayLike, baseline: ArrayLike, statistic: Statistic = _mean) -> Comparison:
    """A paired bootstrap interval, and Fisher's paired randomisation test."""
    ours, theirs = _rows(values), _rows(baseline)
    if ours.shape != theirs.shape:
        raise ValueError("a paired comparison needs the same queries on both sides")
    both, count = np.concatenate([ours, theirs]), len(ours)

    def gain(first: Ints, second: Ints) -> Floats:
        return statistic(both[first].mean(axis=-2)) - statistic(both[second].mean(axis=-2))

    sides = np.arange(count), np.arange(count) + count
    difference = float(gain(*sides))
    if count < 2:
        return Comparison(difference, difference, difference, 1.0)
    test = stats.permutation_test(
        sides,
        lambda first, second, axis: np.abs(gain(first.astype(np.intp), second.astype(np.intp))),
        permutation_type="samples",
        alternative="greater",
        **_resampling(),
    )
    interval = _interval(lambda drawn: gain(drawn, drawn + count), count)
    return Comparison(difference, *interval, float(test.pvalue))


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values corrected for their number by Holm's method, in the order given."""
    corrected, floor = [1.0] * len(p_values), 0.0
    for done, position in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = max(floor, (len(p_values) - done) * p_values[position])
        corrected[position] = min(floor, 1.0)
    return corrected


def _rows(values: ArrayLike) -> Floats:
    array = np.asarray(values, dtype=np.float64)
    return array.reshape(len(array), -1)


def _interval(figure: Callable[[Ints], Floats], count: int) -> tuple[float, float]:
    """scipy draws the queries' numbers, so that a query's several values stay together."""
    queries = np.arange(count)
    if count < 2:
        return float(figure(queries)), float(figure(queries))
    low, high = stats.bootstrap(
        (queries,),
        lambda drawn, axis: figure(drawn.astype(np.intp)),
        method="percentile",
        **_resampling(),
    ).confidence_interval
    return float(low), float(high)


def _resampling() -> dict[str, Any]:
    return {"n_resamples": 10_000, "batch": 250, "vectorized": True, "rng": 0}
