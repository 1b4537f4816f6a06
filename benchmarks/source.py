"""Photo to source: recall by edit and by step, the gate's saving, false proofs and growth.

DATA holds queries/ and truth.csv, whose column `edits` names each query's edits. Records are kept
in WORK, so delete that folder after any change to the code or the index.
"""

import csv
import random
from collections.abc import Iterable
from pathlib import Path
from statistics import mean, median
from typing import TypeVar

import click

from benchmarks.support.source_arms import Arms, Case, Record, measured
from benchmarks.support.tables import print_table
from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.models.pool import ModelPool

ItemT = TypeVar("ItemT")
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_BASELINES = ("DINOv2 class token + FAISS", "+ mean and central patches", "+ edit projection")


@click.command(help=__doc__)
@click.argument("data", type=_FOLDER)
@click.argument("index", type=_FOLDER)
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--outside", type=_FOLDER, help="Photos that the archive does not hold.")
@click.option("--larger", type=_FOLDER, help="An index of the same archive with more photos.")
@click.option("--deepest", default=50, show_default=True, help="Queries timed with no gate.")
@click.option(
    "--absent", default=200, show_default=True, help="Queries of each kind with no source."
)
@click.option("--grown", default=400, show_default=True, help="Queries put to the larger index.")
def main(
    data: Path,
    index: Path,
    work: Path,
    outside: Path | None,
    larger: Path | None,
    deepest: int,
    absent: int,
    grown: int,
) -> None:
    (work / "false-hits").mkdir(parents=True, exist_ok=True)
    cases, models = _read_cases(data), ModelPool()
    arms = Arms(index, models, work / "false-hits")
    default = measured(work / "default.jsonl", cases, arms.default)
    baseline = measured(work / "baseline.jsonl", cases, arms.baseline)
    _by_edit(cases, baseline, default)
    _by_step(baseline, default)
    _gate(work, arms, cases, default, deepest)
    sourceless = {
        "Source left out": measured(work / "left-out.jsonl", _sample(cases, absent), arms.left_out)
    }
    if outside:
        strangers = _sample([Case(outside / file) for file in PhotoFolder(outside).files], absent)
        sourceless["Outside photos"] = measured(work / "outside.jsonl", strangers, arms.default)
    _false_proofs({"Source present": default, **sourceless})
    if larger:
        indexes = {"": arms, "larger-": Arms(larger, models, work / "false-hits")}
        _growth(work, indexes, _sample(cases, grown))


def _read_cases(data: Path) -> list[Case]:
    with (data / "truth.csv").open(newline="", encoding="utf-8-sig") as file:
        return [
            Case(
                data / "queries" / f"{row['image_index']}.jpg",
                row["retrieved_article_id"],
                row["retrieved_image_id"],
                tuple(row["edits"].split()),
            )
            for row in csv.DictReader(file)
        ]


def _by_edit(cases: list[Case], baseline: list[Record], default: list[Record]) -> None:
    rows = []
    for edit in ["all", *sorted({edit for case in cases for edit in case.edits})]:
        chosen = [n for n, case in enumerate(cases) if edit in ("all", *case.edits)]
        rows.append(
            [
                edit,
                len(chosen),
                *_quality([baseline[n] for n in chosen], [default[n] for n in chosen]),
            ]
        )
    print_table(["Edit", "Queries", "Baseline R@1", "R@1", "R@10", "Verified"], rows)


def _by_step(baseline: list[Record], default: list[Record]) -> None:
    """Each row adds to the one above. A step's time is spread over all the queries."""
    rows: list[list[object]] = []
    for place, name in enumerate(_BASELINES):
        spent = "" if place else round(1000 * mean(record["seconds"] for record in baseline))
        rows.append([name, *_recall(record["ranks"][place] for record in baseline), "", spent])
    for steps in zip(*(record["steps"] for record in default), strict=True):
        settled = mean(float(step["settled"]) for step in steps)
        spent = round(1000 * mean(step["seconds"] for step in steps))
        rows.append([steps[0]["name"], *_recall(step["rank"] for step in steps), settled, spent])
    print_table(["Step", "R@1", "R@10", "Settled", "Mean ms"], rows)


def _gate(work: Path, arms: Arms, cases: list[Case], default: list[Record], count: int) -> None:
    """Only a query that the gated search got wrong can gain from going deeper, so all are run."""
    timed = measured(work / "deepest.jsonl", _sample(cases, count), arms.deepest)
    wrong = [case for case, record in zip(cases, default, strict=True) if record["rank"] > 1]
    retried = measured(work / "deepest.jsonl", wrong, arms.deepest)
    gated, deep = (mean(record[key] for record in timed) for key in ("gated_seconds", "seconds"))
    lost = sum(record["rank"] == 1 for record in retried) / len(cases)
    columns = ["Timed", "Gated s", "Deepest s", "Speed-up", "Most R@1 lost to the gate"]
    print_table(columns, [[len(timed), gated, deep, deep / gated, lost]])


def _false_proofs(arms: dict[str, list[Record]]) -> None:
    rows = []
    for name, records in arms.items():
        seconds = [record["seconds"] for record in records]
        false = sum(bool(record["false"]) for record in records)
        rows.append([name, len(records), false, median(seconds), mean(seconds)])
    print_table(["Queries", "Count", "Another photo verified", "Median s", "Mean s"], rows)


def _growth(work: Path, indexes: dict[str, Arms], cases: list[Case]) -> None:
    rows = []
    for prefix, arms in indexes.items():
        baseline = measured(work / f"{prefix}baseline.jsonl", cases, arms.baseline)
        default = measured(work / f"{prefix}default.jsonl", cases, arms.default)
        rows.append([arms.size, *_quality(baseline, default)])
    print_table(["Photos", "Baseline R@1", "R@1", "R@10", "Verified"], rows)


def _quality(baseline: list[Record], default: list[Record]) -> list[float]:
    plain = _recall(record["ranks"][0] for record in baseline)[0]
    verified = mean(float(record["verified"]) for record in default)
    return [plain, *_recall(record["rank"] for record in default), verified]


def _recall(ranks: Iterable[int]) -> list[float]:
    found = list(ranks)
    return [sum(rank <= depth for rank in found) / len(found) for depth in (1, 10)]


def _sample(items: list[ItemT], count: int) -> list[ItemT]:
    """A larger sample begins with the smaller one, whose records it can reuse."""
    return random.Random(0).sample(items, len(items))[:count]


if __name__ == "__main__":
    main()
