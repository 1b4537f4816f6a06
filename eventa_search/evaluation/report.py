"""Scores as a table or a plain object, alone or against baselines."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from eventa_search.evaluation.scoring import Scores
from eventa_search.evaluation.significance import Comparison, compare, holm

_MISSING = "missing"


def report(scores: Scores, baselines: Mapping[str, Scores]) -> dict[str, Any]:
    """Each metric's mean, and how it differs from each baseline's.

    One baseline's comparisons are under "against". Several go under "baselines", by run.
    """
    summary: dict[str, Any] = scores.summary()
    compared = {
        (run, metric): comparison
        for run, baseline in baselines.items()
        for metric, comparison in _comparisons(scores, baseline).items()
    }
    corrected = holm([comparison.p for comparison in compared.values()]) if compared else []
    cells = {
        key: asdict(replace(compared[key], p=p)) for key, p in zip(compared, corrected, strict=True)
    }
    each = {
        run: {
            metric: {"baseline": mean, **cells[run, metric]} if (run, metric) in cells else None
            for metric, mean in baseline.summary().items()
        }
        for run, baseline in baselines.items()
    }
    if len(each) == 1:
        [summary["against"]] = each.values()
    elif each:
        summary["baselines"] = each
    return summary


def format_report(figures: dict[str, Any]) -> str:
    means = {name: v for name, v in figures.items() if name not in ("against", "baselines")}
    if each := figures.get("baselines"):
        return "\n\n".join(f"Against {run}\n{_table(means, each[run])}" for run in each)
    return _table(means, figures.get("against"))


def _table(means: dict[str, float | None], against: dict[str, Any] | None) -> str:
    rows = [["", "run", "against", "difference", "95% interval", "p (Holm)"]] if against else []
    for name, value in means.items():
        mean = _MISSING if value is None else f"{value:.4f}"
        rows.append([name, mean, *_comparison_cells(against[name] if against else None)])
    widths = (11, 9, 9, 12, 22, 0)
    return "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _comparisons(scores: Scores, baseline: Scores) -> dict[str, Comparison]:
    compared = {
        name: compare(ours, theirs)
        for name, ours in scores.values.items()
        if ours is not None and (theirs := baseline.values[name]) is not None
    }
    our_parts, their_parts = scores.overall_parts(), baseline.overall_parts()
    if our_parts is not None and their_parts is not None:
        compared["overall"] = compare(our_parts, their_parts, scores.overall_of)
    return compared


def _comparison_cells(compared: dict[str, float] | None) -> list[str]:
    if not compared:
        return []
    cells = ("{baseline:.4f}", "{difference:+.4f}", "{low:+.4f} to {high:+.4f}", "{p:.4f}")
    return [cell.format_map(compared) for cell in cells]
