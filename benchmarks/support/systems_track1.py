"""The Track 1 `-small` recipes beside `default`, on the same queries.

DATA holds newsphotos/. Photos are traced in a part of it: the sources of its first queries, and
its first other articles. Time is the processor's, summed over threads, so that other work on the
machine does not count. `benchmarks.captions --twins` scores the same recipes' captions.
"""

import re
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np

from eventa_search import Article, IndexWriter, Searcher
from eventa_search.archive.articles import read_articles
from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.archive.queries import read_caption_queries
from eventa_search.values import photos_of

RECIPES = ("default", "cerebro-small", "sodabread-small", "rezero-small", "zsecap-small")
PHOTOS = 200
_DEPTH = 10
# What the twins' rerankers and further encoders start from.
_ONE_VECTOR = ("DINOv2-small alone", "sodabread-small", {"source.rerankers.patches.depth": 0})


def track1_table(data: Path, work: Path, *, queries: int, photos: int = PHOTOS) -> Iterator[str]:
    """Lines of Markdown. Indexes are kept in `work`, and a second run encodes nothing."""
    return _tracing_table(data / "newsphotos", work, queries, photos)


def _tracing_table(data: Path, work: Path, count: int, photos: int) -> Iterator[str]:
    queries = read_caption_queries(data / "truth.csv", data / "queries")[:count]
    sources = [query.article_id for query in queries]
    everything = sorted(read_articles(data / "database.json.gz"), key=lambda a: a.id not in sources)
    articles = everything[: max(photos, count)]
    index = _photo_index(articles, data / "images", work / f"newsphotos-{len(articles)}-{count}")
    yield f"\nnewsphotos: {len(queries)} queries, {len(articles)} photos\n"
    yield "| Recipe | R@1 | R@10 | MRR | CPU seconds a query | Ran without |"
    yield "|---" * 6 + "|"
    for label, recipe, settings in [*((f"`{name}`", name, None) for name in RECIPES), _ONE_VECTOR]:
        with Searcher(index, recipe=recipe, settings=settings) as searcher:
            files = [query.photo for query in queries if query.photo]
            # Loads the encoders, which is not timed.
            searcher.search_by_image(next((index.parent / "photos").iterdir()))
            start = time.process_time()
            found = [searcher.search_by_image(file, _DEPTH) for file in files]
            seconds = (time.process_time() - start) / len(files)
        listed = ([hit.article_id for hit in hits] for hits in found)
        ranks = np.array([_rank(*pair) for pair in zip(sources, listed, strict=True)])
        quality = (np.mean(ranks == 1), np.mean(ranks <= _DEPTH), np.mean(1 / ranks))
        lacking = re.findall(r"without stage ([\w-]+)", " ".join(found[0].warnings))
        yield _row(label, *(f"{x:.3f}" for x in quality), f"{seconds:.2f}", ", ".join(lacking))


def _photo_index(articles: Sequence[Article], images: Path, folder: Path) -> Path:
    """One index for all the recipes. The photos are copied, since a folder is indexed whole."""
    archive, copies = PhotoFolder(images), folder / "photos"
    copies.mkdir(parents=True, exist_ok=True)
    for photo in (photo for article in articles for photo in photos_of(article)):
        shutil.copyfile(file := archive.root / archive.locate(photo), copies / file.name)
    with IndexWriter(folder / "index", stages=["bm25", "photos"]) as writer:
        writer.add(articles, images=copies)
    for recipe in RECIPES[1:]:
        IndexWriter(folder / "index", recipe=recipe).close()
    return folder / "index"


def _rank(wanted: str | None, listed: list[str | None]) -> float:
    return listed.index(wanted) + 1 if wanted in listed else np.inf


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--queries", default=20, type=click.IntRange(min=1), help="Photos to trace.")
@click.option("--photos", default=PHOTOS, help="The size of the archive.")
def main(data: Path, work: Path, queries: int, photos: int) -> None:
    for line in track1_table(data, work, queries=queries, photos=photos):
        print(line, flush=True)


if __name__ == "__main__":
    main()
