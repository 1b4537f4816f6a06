"""Signals over one query's candidates, put on a common scale so that they can be summed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from eventa_search.arrays import Floats, Ints
from eventa_search.hits import Signal

_SMALLEST_SPREAD = 1e-6


@dataclass(frozen=True)
class Column:
    """One signal for each candidate, in its own units and as it enters the sum.

    A candidate that the signal says nothing about has NaN in `raw` and 0 in `scaled`.
    """

    raw: Floats
    scaled: Floats

    @classmethod
    def standardised(cls, raw: Floats) -> "Column":
        known = raw[~np.isnan(raw)]
        if not len(known) or known.std() < _SMALLEST_SPREAD:
            return cls(raw, np.zeros(len(raw)))
        return cls(raw, np.nan_to_num((raw - known.mean()) / known.std()))

    @classmethod
    def half_standardised(cls, raw: Floats) -> "Column":
        """Divided by the root of its spread, so a query with much of this evidence uses more."""
        return cls(raw, cls.standardised(raw).scaled * np.sqrt(raw.std()))

    @classmethod
    def for_the_best(cls, best: Ints, scores: Floats, size: int) -> "Column":
        """A costly signal for the leading candidates, which reorders them and keeps them ahead."""
        raw = np.full(size, np.nan)
        raw[best] = scores
        scaled = cls.standardised(raw).scaled
        scaled[best] -= scaled[best].min()
        return cls(raw, scaled)

    @classmethod
    def as_is(cls, raw: Floats) -> "Column":
        return cls(raw, np.nan_to_num(raw))


def weighted_sum(columns: Mapping[str, Column], weights: Mapping[str, float], size: int) -> Floats:
    return sum((weights.get(n, 0) * column.scaled for n, column in columns.items()), np.zeros(size))


def standardised_mean(scores: Sequence[Floats], size: int) -> Floats:
    """The mean of several scores on one scale.

    A score that some candidates lack only reorders the others: it is given the level and spread
    that the complete scores have among them, and where it is NaN, those stand in for it.
    """
    scaled = [Column.standardised(raw).scaled for raw in scores if not np.isnan(raw).any()]
    complete = np.mean(scaled, axis=0) if scaled else None
    for raw in scores:
        known, own = ~np.isnan(raw), Column.standardised(raw).scaled
        if known.all() or not known.any():
            continue
        if complete is not None:
            own = np.where(known, complete[known].mean() + complete[known].std() * own, complete)
        scaled.append(own)
    return np.mean(scaled, axis=0) if scaled else np.zeros(size)


def signals_of(
    columns: Mapping[str, Column], weights: Mapping[str, float], candidate: int
) -> dict[str, Signal]:
    return {
        name: Signal(
            rank=1 + int(np.count_nonzero(column.raw > column.raw[candidate])),
            score=float(column.raw[candidate]),
            contribution=float(weights.get(name, 0) * column.scaled[candidate]),
        )
        for name, column in columns.items()
        if not np.isnan(column.raw[candidate])
    }
