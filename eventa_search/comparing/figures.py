"""Each system's figures, with intervals, and paired tests against the baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.evaluation.metrics import overall, ranking_values
from eventa_search.evaluation.runs.answers import Run
from eventa_search.evaluation.runs.tasks import TASKS
from eventa_search.evaluation.runs.trec import Qrels
from eventa_search.evaluation.significance import (
    Comparison,
    Statistic,
    compare,
    confidence_interval,
    holm,
)

OVERALL = "overall"
_OVERALL_WEIGHTS = TASKS["track2"].weights
_ANSWERED = "answered"


@dataclass(frozen=True)
class Figure:
    """A mean with its 95% interval. The baseline's has no `against` and no `corrected_p`."""

    mean: float
    low: float
    high: float
    against: Comparison | None
    corrected_p: float | None


@dataclass(frozen=True)
class Results:
    """`figures` and `values`, which has one for each query, are by system and then by metric."""

    metrics: Sequence[str]
    baseline: str
    depth: int
    queries: Sequence[str]
    values: Mapping[str, Mapping[str, Floats]]
    figures: Mapping[str, Mapping[str, Figure]]

    def label(self, metric: str) -> str:
        cut = {"map": f"MAP@{self.depth}", "mrr": f"MRR@{self.depth}"}
        return {**cut, "ndcg@10": "nDCG@10", OVERALL: "Overall"}.get(metric, metric.upper())


def ranks_needed(metric: str) -> int:
    return int(metric.partition("@")[2] or 1)


def measured(
    runs: Mapping[str, Run], qrels: Qrels, metrics: Sequence[str], baseline: str, depth: int
) -> Results:
    """Holm's correction is over every system and metric."""
    values = {name: _values(run, qrels, depth) for name, run in runs.items()}
    tests = {
        (name, metric): compare(
            _parts(values[name], metric), _parts(values[baseline], metric), _statistic(metric)
        )
        for name in runs
        for metric in metrics
        if name != baseline
    }
    corrected = dict(zip(tests, holm([test.p for test in tests.values()]), strict=True))

    def figure(name: str, metric: str) -> Figure:
        parts, statistic = _parts(values[name], metric), _statistic(metric)
        return Figure(
            float(statistic(parts.mean(axis=0))),
            *confidence_interval(parts, statistic),
            tests.get((name, metric)),
            corrected.get((name, metric)),
        )

    figures = {name: {metric: figure(name, metric) for metric in metrics} for name in runs}
    return Results(metrics, baseline, depth, list(qrels), values, figures)


def _values(run: Run, qrels: Qrels, depth: int) -> dict[str, Floats]:
    rankings = {query: answer.ids for query, answer in run.answers.items()}
    answered = np.array([bool(rankings.get(query)) for query in qrels], float)
    return ranking_values(rankings, qrels, depth=depth) | {_ANSWERED: answered}


def _parts(values: Mapping[str, Floats], metric: str) -> Floats:
    names = [*_OVERALL_WEIGHTS, _ANSWERED] if metric == OVERALL else [metric]
    return np.column_stack([values[name] for name in names])


def _statistic(metric: str) -> Statistic:
    def of_means(means: Floats) -> Floats:
        *parts, last = np.moveaxis(means, -1, 0)
        if metric != OVERALL:
            return last
        return overall(dict(zip(_OVERALL_WEIGHTS, parts, strict=True)), _OVERALL_WEIGHTS, last)

    return of_means
