"""The Track 1 `-small` recipes beside `default`, on the same queries.

DATA holds newsphotos/ and openevents/. Photos are traced in a part of newsphotos: the sources of
its first queries, and its first other articles. It has no reference captions, so captions are
written for the organisers' first gold rows, each from its photo and its known article. Time
is the processor's, summed over threads, so that other work on the machine does not count.
A caption's time includes loading its models.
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
from eventa_search.archive.queries import read_caption_queries, read_labelled_queries
from eventa_search.evaluation.cider import CiderD
from eventa_search.text.ngrams import count_words
from eventa_search.values import photos_of

RECIPES = ("default", "cerebro-small", "sodabread-small", "rezero-small", "zsecap-small")
PHOTOS, CAPTIONS = 200, 1
_DEPTH = 10
# What the twins' rerankers and further encoders start from.
_ONE_VECTOR = ("DINOv2-small alone", "sodabread-small", {"source.rerankers.patches.depth": 0})


def track1_table(
    data: Path, work: Path, *, queries: int, photos: int = PHOTOS, captions: int = CAPTIONS
) -> Iterator[str]:
    """Lines of Markdown. Indexes are kept in `work`, and a second run encodes nothing."""
    if queries:
        yield from _tracing_table(data / "newsphotos", work, queries, photos)
    if captions:
        yield from _caption_table(data / "openevents", work, captions)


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


def _caption_table(data: Path, work: Path, count: int) -> Iterator[str]:
    truth, index = data / "sample/gt.csv", work / "gold"
    references = {row.id: row.text for row in read_labelled_queries(truth)}
    gold = read_caption_queries(truth, data / "sample/images")
    wanted = {query.article_id for query in gold}
    articles = {a.id: a for a in read_articles(data / "database.json.gz") if a.id in wanted}
    with IndexWriter(index, stages=["bm25"]) as writer:
        writer.add(articles.values())
    rows = [query for query in gold if query.article_id in articles][:count]
    cider, places = CiderD(list(references.values())), list(references)
    yield f"\nThe organisers' gold rows: the first {len(rows)}\n"
    yield "| Recipe | CIDEr-D | Words | Unsupported a caption | CPU seconds a caption |"
    yield "|---" * 5 + "|"
    for recipe in RECIPES:
        with Searcher(index, recipe=recipe, settings={"caption.unsupported": "flag"}) as searcher:
            start = time.process_time()
            captions = [
                searcher.caption_article(str(row.article_id), row.photo, trust=True) for row in rows
            ]
            seconds = (time.process_time() - start) / len(rows)
        texts = [caption.text for caption in captions]
        (work / f"{recipe}-captions.txt").write_text("\n".join(texts) + "\n", encoding="utf-8")
        scores = [cider.score(t, places.index(row.id)) for t, row in zip(texts, rows, strict=True)]
        unsupported = sum(len(s.unsupported) for caption in captions for s in caption.sentences)
        yield _row(
            f"`{recipe}`",
            f"{np.mean(scores):.3f}",
            f"{np.mean([count_words(text) for text in texts]):.0f}",
            f"{unsupported / len(rows):.1f}",
            f"{seconds:.1f}",
        )


def _rank(wanted: str | None, listed: list[str | None]) -> float:
    return listed.index(wanted) + 1 if wanted in listed else np.inf


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--queries", default=20, type=click.IntRange(min=0), help="Photos to trace.")
@click.option("--photos", default=PHOTOS, help="The size of the archive.")
@click.option("--captions", default=CAPTIONS, type=click.IntRange(min=0), help="Rows to caption.")
def main(data: Path, work: Path, queries: int, photos: int, captions: int) -> None:
    for line in track1_table(data, work, queries=queries, photos=photos, captions=captions):
        print(line, flush=True)


if __name__ == "__main__":
    main()
