"""Track 2's part of systems.py: the recipes share one index of a seeded sample of the archive."""

import random
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from eventa_search import IndexWriter
from eventa_search.archive.articles import read_articles
from eventa_search.evaluation.metrics import overall, ranking_values
from eventa_search.evaluation.runs.tasks import TASKS
from eventa_search.evaluation.significance import confidence_interval
from eventa_search.evaluation.truth import read_truth
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from eventa_search.models.pool import ModelPool
from eventa_search.search.context import SearchContext
from eventa_search.search.filters.selection import Selection
from eventa_search.search.photos.pipeline import PhotoPipeline
from eventa_search.tuning.examples import DEPTH, Judged, read_judged
from eventa_search.values import photos_of

SMALL = ("noresources-small", "trinitrotoluen-small", "lastsong-small", "sharingan-small")

_WEIGHTS = TASKS["track2"].weights
# The edit projection serves only Track 1, and would take most of the build.
_DEFAULT = 'extends = "default"\nstages.photos.edited_copies = 0\n'


def track2_table(data: Path, work: Path, articles: int, queries: int) -> Iterator[str]:
    work.mkdir(parents=True, exist_ok=True)
    (work / "default.toml").write_text(_DEFAULT)
    recipes = {"default": str(work / "default.toml"), **{name: name for name in SMALL}}
    index = _build(data, work / f"{articles}-articles", articles, list(recipes.values()))
    snapshot, models = Snapshot.newest(IndexFolder(index)), ModelPool()
    judged = read_judged(data / "test.csv", None, snapshot.tables)
    held = [q for q in judged if any(snapshot.tables.photo_row(id) is not None for id in q.photos)]
    asked = random.Random(0).sample(held, min(queries, len(held)))

    def row(label: str, recipe: str, settings: Mapping[str, Any]) -> str:
        return _row(label, SearchContext(snapshot, models, recipe=recipe, settings=settings), asked)

    photos = int(snapshot.tables.usable_photos.sum())
    yield f"{len(asked)} queries, on {articles} articles with {photos} photos.\n"
    yield "| Recipe | Overall (95% interval) | R@1 | R@10 | Right article first | CPU ms a query |"
    yield "|---|---|---|---|---|---|"
    yield from (row(name, recipe, {}) for name, recipe in recipes.items())
    yield row("default, without clip", recipes["default"], {"photos.weights.clip": 0})
    yield from (f"\nStage {s.name} was left out: {s.reason}" for s in snapshot.manifest.left_out)


def _build(data: Path, folder: Path, count: int, recipes: Sequence[str]) -> Path:
    """Each recipe adds the stages that the ones before it did not."""
    index, photos, finished = folder / "index", folder / "photos", folder / "sampled"
    if not finished.exists():
        named = {
            id
            for grades in read_truth(data / "test.csv").qrels["article"].values()
            for id in grades
        }
        wanted = set(random.Random(0).sample(sorted(named), min(count, len(named))))
        [archive] = data.glob("database.json*")
        sample = [article for article in read_articles(archive) if article.id in wanted]
        # A folder's other photos would be indexed too, as loose ones.
        ids = {photo.id for article in sample for photo in photos_of(article)}
        photos.mkdir(parents=True, exist_ok=True)
        for file in (data / "images").iterdir():
            if file.stem in ids:
                shutil.copyfile(file, photos / file.name)
        with IndexWriter(index, recipe=recipes[0], overwrite=True) as writer:
            writer.add(sample, images=photos)
        finished.touch()
    for recipe in recipes[1:]:
        IndexWriter(index, recipe=recipe).close()
    return index


def _row(label: str, context: SearchContext, queries: Sequence[Judged]) -> str:
    pipeline = PhotoPipeline(context)
    # The first search loads the models.
    pipeline.search([queries[0].text], DEPTH, Selection().of_links(context))
    started = time.process_time()
    found = pipeline.search([query.text for query in queries], DEPTH, Selection().of_links(context))
    seconds = (time.process_time() - started) / len(queries)
    answers = list(zip(queries, found, strict=True))
    metrics = ranking_values(
        {query.id: [hit.id for hit in hits] for query, hits in answers},
        {query.id: query.photos for query in queries},
        depth=DEPTH,
    )
    values = np.column_stack([metrics[name] for name in _WEIGHTS])

    def figure(means: Any) -> Any:
        return overall({name: means[..., place] for place, name in enumerate(_WEIGHTS)}, _WEIGHTS)

    low, high = confidence_interval(values, figure)
    first = np.mean([bool(hits) and hits[0].article.id in q.articles for q, hits in answers])
    # A missing stage is told under the table. Any other loss belongs to the row.
    lost = {w.partition(":")[0] for hits in found for w in hits.warnings if "stage" not in w}
    cells = [
        "; ".join([label, *sorted(lost)]),
        f"{float(figure(values.mean(axis=0))):.3f} ({low:.3f}–{high:.3f})",
        *(f"{value:.3f}" for value in (metrics["r@1"].mean(), metrics["r@10"].mean(), first)),
        f"{1000 * seconds:,.0f}",
    ]
    return f"| {' | '.join(cells)} |"
