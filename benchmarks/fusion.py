"""Compare rankers, fusion settings and signals on any index and truth file.

Writes fusion.md and fusion.png to OUT. Each row has a 95% bootstrap interval, and a paired test
against the recipe, corrected for the number of rows by Holm's method.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.support.fusion_systems import System, Systems
from eventa_search.arrays import Floats
from eventa_search.cli import options
from eventa_search.errors import EventaError, InputError
from eventa_search.evaluation.metrics import overall, ranking_values
from eventa_search.evaluation.runs.files import read_run
from eventa_search.evaluation.runs.tasks import TASKS
from eventa_search.evaluation.significance import Comparison, compare, confidence_interval, holm
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from eventa_search.tuning.examples import DEPTH, Judged, read_judged

_OVERALL = TASKS["track2"].weights
_LABELS = {"mrr": "MRR@10", "ndcg@10": "nDCG@10", "overall": "Overall"}


@dataclass(frozen=True)
class Row:
    system: System
    score: float
    interval: tuple[float, float]
    first: float
    against: Comparison


@click.command(help=__doc__)
@options.index_argument
@click.argument("truth", type=options.PATH)
@click.option("-o", "--out", type=options.PATH, required=True, help="For results and the cache.")
@click.option("--queries", type=options.PATH, help="The queries' texts, if TRUTH holds qrels.")
@click.option("--photos", is_flag=True, help="Rank photos, not articles.")
@click.option(
    "--metric", type=click.Choice(list(_LABELS)), help="[default: overall for photos, mrr]"
)
@click.option("--run", "runs", type=options.PATH, multiple=True, help="A run from any system.")
@click.option("--try", "trials", multiple=True, metavar="KEY=VALUE", help="Also search with this.")
@click.option("--limit", type=click.IntRange(min=2), help="Use only the first N queries.")
@click.option("--recipe", metavar="NAME|FILE")
@options.settings_option
def main(
    index: Path,
    truth: Path,
    out: Path,
    queries: Path | None,
    photos: bool,
    metric: str | None,
    runs: Sequence[Path],
    trials: Sequence[str],
    limit: int | None,
    **search: Any,
) -> None:
    metric = metric or ("overall" if photos else "mrr")
    try:
        snapshot = Snapshot.newest(IndexFolder(index))
        judged = [q for q in read_judged(truth, queries, snapshot.tables) if _right(q, photos)][
            :limit
        ]
        if not judged:
            raise InputError(f"{truth} names no right {'photo' if photos else 'article'}.")
        outside = [_outside(path, judged) for path in runs]
        ours = Systems(snapshot, judged, out / "cache", photos=photos, **search)
        systems = [*ours.all([options.parse_settings([trial]) for trial in trials]), *outside]
    except EventaError as error:
        raise click.ClickException(str(error)) from error
    rows = _rows(systems, judged, photos, metric)
    misses = _misses(systems[0], judged, snapshot.tables, photos)
    text = "\n".join([*_table(rows, metric), "", misses, ""])
    out.mkdir(parents=True, exist_ok=True)
    (out / "fusion.md").write_text(text, encoding="utf-8")
    _plot(rows, f"{_LABELS[metric]} on {len(judged):,} queries of {truth.name}", out / "fusion.png")
    click.echo(text)


def _right(query: Judged, photos: bool) -> Mapping[str, float]:
    return query.photos if photos else query.articles


def _outside(path: Path, judged: Sequence[Judged]) -> System:
    answers = read_run(path).answers
    return System(
        "outside", path.name, [answers[q.id].ids if q.id in answers else () for q in judged]
    )


def _rows(
    systems: Sequence[System], judged: Sequence[Judged], photos: bool, metric: str
) -> list[Row]:
    qrels = {query.id: _right(query, photos) for query in judged}
    parts = list(_OVERALL) if metric == "overall" else [metric]

    def figure(means: Floats) -> Floats:
        named = {name: means[..., place] for place, name in enumerate(parts)}
        return overall(named, _OVERALL) if metric == "overall" else named[metric]

    measured = [
        ranking_values(dict(zip(qrels, s.rankings, strict=True)), qrels, depth=DEPTH)
        for s in systems
    ]
    values = [np.column_stack([metrics[name] for name in parts]) for metrics in measured]
    return [
        Row(
            system,
            float(figure(own.mean(axis=0))),
            confidence_interval(own, figure),
            float(metrics["r@1"].mean()),
            compare(own, values[0], figure),
        )
        for system, metrics, own in zip(systems, measured, values, strict=True)
    ]


def _table(rows: Sequence[Row], metric: str) -> Iterator[str]:
    yield f"| System | {_LABELS[metric]} (95% interval) | R@1 | Against the recipe | p | ms |"
    yield "|---|---|---|---|---|---|"
    for row, p in zip(rows, [None, *holm([row.against.p for row in rows[1:]])], strict=True):
        cells = [
            row.system.name,
            f"{row.score:.3f} ({row.interval[0]:.3f}–{row.interval[1]:.3f})",
            f"{row.first:.3f}",
            "" if p is None else f"{row.against.difference:+.3f}",
            "" if p is None else f"{p:.3f}",
            "" if row.system.seconds is None else f"{1000 * row.system.seconds:.0f}",
        ]
        yield f"| {' | '.join(cells)} |"


def _misses(system: System, judged: Sequence[Judged], tables: Tables, photos: bool) -> str:
    pairs = zip(judged, system.rankings, strict=True)
    missed = [
        (q, ids[:1]) for q, ids in pairs if not any(_right(q, photos).get(id) for id in ids[:1])
    ]
    cause = _photo_cause if photos else _article_cause
    causes = Counter(cause(query, first, tables) for query, first in missed)
    shares = "; ".join(f"{name}, {count / len(missed):.0%}" for name, count in causes.most_common())
    return (
        f"The recipe's first answer is wrong for {len(missed)} of {len(judged)} queries. {shares}"
    )


def _article_cause(query: Judged, _: Sequence[str], tables: Tables) -> str:
    is_held = any(tables.article_row(id) is not None for id in query.articles)
    return "wrong article" if is_held else "the archive lacks the right article"


def _photo_cause(query: Judged, first: Sequence[str], tables: Tables) -> str:
    def users(ids: Any) -> set[int]:
        rows = [row for id in ids if (row := tables.photo_row(id)) is not None]
        return set(tables.links.article[tables.links.of_photos(np.array(rows, dtype=np.int64))])

    if not users(query.photos):
        return "the archive lacks the right photo"
    return (
        "wrong photo of the right article"
        if users(first) & users(query.photos)
        else "wrong article"
    )


def _plot(rows: Sequence[Row], title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 1 + 0.21 * len(rows)), layout="constrained")
    axes = figure.subplots()
    groups = list(dict.fromkeys(row.system.group for row in rows))
    for place, row in enumerate(rows):
        colour = f"C{groups.index(row.system.group)}"
        axes.plot(row.interval, [place, place], color=colour, alpha=0.5)
        axes.plot(row.score, place, "o", color=colour, markersize=4)
    axes.axvline(rows[0].score, color="grey", linewidth=0.6)
    axes.set_yticks(
        range(len(rows)), [row.system.name for row in rows], fontsize=8, parse_math=False
    )
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlabel(f"{title}, with 95% intervals", fontsize=9, parse_math=False)
    axes.grid(axis="x", alpha=0.25)
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    main()
