"""How soon a deferred index answers, and how well, beside the finished index of the same archive.

    python -m benchmarks.deferred WORK ARTICLES PHOTOS FINISHED_INDEX TRUTH

TRUTH's queries are shuffled. The first hundred are each asked with an empty cache. They are then
asked again with the cache kept, and the second hundred follow. Convert the models beforehand.
"""

import random
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import click

from benchmarks.support.speed_meter import Row, report, run_command
from eventa_search import Searcher
from eventa_search.archive.queries import LabelledQuery, read_labelled_queries
from eventa_search.evaluation.metrics import overall, ranking_values
from eventa_search.evaluation.runs.tasks import TASKS
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.growing import LATE
from eventa_search.models.pool import ModelPool
from eventa_search.search.context import SearchContext
from eventa_search.search.desk.asking import find_photos
from eventa_search.search.filters.selection import Selection

EXISTING = click.Path(exists=True, path_type=Path)
OURS = (sys.executable, "-m", "eventa_search")


@click.command(help=__doc__)
@click.argument("work", type=EXISTING)
@click.argument("articles", type=EXISTING)
@click.argument("photos", type=EXISTING)
@click.argument("finished", type=EXISTING)
@click.argument("truth", type=EXISTING)
@click.option("--recipe", default="default", show_default=True)
@click.option("--count", default=100, show_default=True)
def main(
    work: Path, articles: Path, photos: Path, finished: Path, truth: Path, recipe: str, count: int
) -> None:
    queries, index = list(read_labelled_queries(truth)), work / "deferred"
    random.Random(0).shuffle(queries)
    first, second = queries[:count], queries[count : 2 * count]
    shutil.rmtree(index, ignore_errors=True)
    building = "index", "build", index, articles, "--images", photos, "--recipe", recipe, "--defer"
    steps = {"build": building, "first search": ("search", index, first[0].text)}
    seconds = {name: run_command((*OURS, *words))["seconds"] for name, words in steps.items()}
    report(work, {"work": "seconds to the first photo hit", **seconds})

    models = ModelPool()
    ask(index, models, second[:1], keep=False)
    report(
        work, {"work": "empty cache"} | beside(finished, first, ask(index, models, first, False))
    )
    ask(index, models, first, keep=True)
    report(
        work, {"work": "cache kept"} | beside(finished, second, ask(index, models, second, True))
    )


def ask(
    index: Path, models: ModelPool, queries: Sequence[LabelledQuery], keep: bool
) -> list[tuple[list[str], float]]:
    """Each query's photos and its seconds. The index is opened anew, and the models stay loaded."""
    answers = []
    for query in queries:
        snapshot = Snapshot.newest(IndexFolder(index))
        started = time.perf_counter()
        if not keep:
            shutil.rmtree(snapshot.store / LATE, ignore_errors=True)
        [hits] = find_photos(
            SearchContext(snapshot, models), [query.text], 10, Selection(), group=False
        )
        answers.append(([hit.image_id for hit in hits], time.perf_counter() - started))
    if not keep:
        shutil.rmtree(snapshot.store / LATE)
    return answers


def beside(
    finished: Path, queries: Sequence[LabelledQuery], answers: list[tuple[list[str], float]]
) -> Row:
    with Searcher(finished) as searcher:
        whole = searcher.batch_search_images([query.text for query in queries])
    late = score(queries, [ids for ids, _ in answers])
    best = score(queries, [[hit.image_id for hit in hits] for hits in whole])
    return {
        "overall": round(late, 3),
        "finished": round(best, 3),
        "share": round(late / best, 3),
        "median seconds": round(median(seconds for _, seconds in answers), 2),
    }


def score(queries: Sequence[LabelledQuery], rankings: Sequence[Sequence[str]]) -> float:
    qrels = {str(n): {str(query.image_id): 1.0} for n, query in enumerate(queries)}
    values = ranking_values(dict(zip(qrels, rankings, strict=True)), qrels)
    means = {name: each.mean() for name, each in values.items()}
    return float(overall(means, TASKS["track2"].weights))


if __name__ == "__main__":
    main()
