"""Time what an open searcher pays to move to a generation that adds ten articles.

    python benchmarks/follow.py --articles 20000

It builds a BM25 index of short invented articles with two photo ids each. The times are the
process's CPU time, Java's threads included.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator

import click

from eventa_search import Article, IndexWriter, Searcher

WORDS = [f"word{number}" for number in range(5000)]
ADDED = 10


@click.command(help=__doc__)
@click.option("--articles", default=20_000, show_default=True)
@click.option("--rounds", default=9, show_default=True)
def main(articles: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as index:
        add(index, range(articles))
        with Searcher(index) as searcher:

            def search() -> None:
                searcher.search_images("word1 word2 word3")

            for _ in range(20):
                search()
            times = []
            for start in range(articles, articles + rounds * ADDED, ADDED):
                add(index, range(start, start + ADDED))
                times.append([timed(step) for step in (searcher.refresh, search, search)])
    moving, first, second = map(statistics.median, zip(*times, strict=True))
    click.echo(f"refresh {moving:.0f} ms, first search {first:.0f} ms, second {second:.0f} ms")


def add(index: str, numbers: range) -> None:
    with IndexWriter(index, stages=["bm25"]) as writer:
        writer.add(invented(numbers))


def invented(numbers: range) -> Iterator[Article]:
    for number in numbers:
        title, *body = random.Random(number).choices(WORDS, k=20)
        photos = [f"{number}-{side}" for side in "ab"]
        yield Article(str(number), title, " ".join(body), "2020-01-01", images=photos)


def timed(step: Callable[[], None]) -> float:
    started = time.process_time()
    step()
    return 1000 * (time.process_time() - started)


if __name__ == "__main__":
    main()
