"""A picture desk's filters, facets and spelling.

    python -m benchmarks.desk filters WORK INDEX QUERIES
    python -m benchmarks.desk spelling WORK INDEX

`filters` wants the synthetic archive, whose field `desk` keeps set shares of the articles.
"""

import random
import re
import string
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import click
import numpy as np

from benchmarks.support.speed_meter import report
from eventa_search import Searcher
from eventa_search.archive.queries import read_labelled_queries
from eventa_search.arrays import Floats, Mask
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.mapped_vectors import blocks
from eventa_search.index.vectors.nearest import NARROW, VectorIndex
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.stages import ClipStage, TextStage
from eventa_search.search.context import SearchContext
from eventa_search.search.filters.selection import Selection
from eventa_search.search.photos.pixels import PHOTOS_FETCHED

EXISTING = click.Path(exists=True, path_type=Path)
FILTERS = {"0.01%": "desk=rare", "1%": "desk=few", "50%": "desk=half"}
# A capitalised word in the midst of a sentence.
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{4,}\b")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("work", type=EXISTING)
@click.argument("index", type=EXISTING)
@click.argument("queries", type=EXISTING)
@click.option("--count", default=40, show_default=True)
def filters(work: Path, index: Path, queries: Path, count: int) -> None:
    """Time each filter beside none, and hold each approximate ranker to an exact search."""
    texts = [query.text for query in read_labelled_queries(queries)[: count + 1]]
    with Searcher(index) as searcher:
        searches: list[Callable[..., object]] = [searcher.search_images, searcher.search_articles]
        for kind, search in zip(("photos", "articles"), searches, strict=True):
            asks: dict[str, Callable[[str], object]] = {"no filter": search}
            asks |= {share: partial(search, where=[each]) for share, each in FILTERS.items()}
            asks["must"] = partial(search, must=["prime minister"])
            asks["facet"] = partial(searcher.facets, "desk", articles=kind == "articles")
            # Whichever is asked first warms the caches for the others, so the order is shuffled.
            orders = (random.Random(text).sample(list(asks), len(asks)) for text in texts)
            laps = [
                {name: seconds(asks[name], text) for name in order}
                for text, order in zip(texts, orders, strict=True)
            ]
            medians = {name: median(lap[name] for lap in laps[1:]) for name in asks}
            ratios = {name: round(each / medians["no filter"], 2) for name, each in medians.items()}
            first = {
                "ms": round(1000 * medians["no filter"]),
                "slowest first s": round(max(laps[0].values()), 1),
            }
            report(work, {"work": f"filtered {kind}", **ratios, **first})
    context = SearchContext(Snapshot.newest(IndexFolder(index)), ModelPool())
    for share, condition in FILTERS.items():
        report(work, {"work": f"recall@10 at {share}", **recalls(context, texts, condition)})


def seconds(ask: Callable[[str], object], text: str) -> float:
    started = time.perf_counter()
    ask(text)
    return time.perf_counter() - started


def recalls(context: SearchContext, texts: list[str], condition: str) -> dict[str, float]:
    """Each stage is asked as deep as a search asks it."""
    selection, tables, found = Selection.of(where=[condition]), context.tables, {}
    photos = np.zeros(len(tables.usable_photos), bool)
    photos[tables.links.photo[selection.of_links(context)]] = True
    passages = selection.of_articles(context)[tables.articles.passage_article]
    for record, stage in context.snapshot.manifest.vector_stages():
        index = context.snapshot.vectors(record)
        if isinstance(stage, TextStage):
            vectors = context.models.encoder(stage).encode_queries(texts)
            found[record.name] = recall(index, vectors, passages, 400, NARROW)
        elif isinstance(stage, ClipStage):
            vectors = context.models.encoder(stage).encode_texts(texts)
            found[record.name] = recall(index, vectors, photos, PHOTOS_FETCHED, None)
    return found


def recall(
    index: VectorIndex, queries: Floats, allowed: Mask, k: int, breadth: float | None
) -> float:
    rows = np.flatnonzero(allowed)
    cosines = np.vstack([index.vectors(block) @ queries.T for block in blocks(rows)])
    exact = rows[np.argsort(-cosines, axis=0)[:10].T]
    found = index.search(queries, k, allowed, breadth=breadth)
    shares = [np.isin(best, near[:10]).mean() for best, (near, _) in zip(exact, found, strict=True)]
    return round(float(np.mean(shares)), 3)


@main.command()
@click.argument("work", type=EXISTING)
@click.argument("index", type=EXISTING)
@click.option("--count", default=400, show_default=True)
@click.option("--seed", default=0, show_default=True)
def spelling(work: Path, index: Path, count: int, seed: int) -> None:
    """Ask for a name from each of some articles, alone, with one letter changed, added or lost."""
    chance, tables = random.Random(seed), Snapshot.newest(IndexFolder(index)).tables
    rows = chance.sample(np.flatnonzero(tables.articles.searchable).tolist(), count)
    articles = [article for article in tables.stored_articles(rows) if NAME.search(article.text)]
    names = [chance.choice(NAME.findall(article.text)) for article in articles]
    with Searcher(
        index, settings={"articles.rankers.passages": 0, "articles.rescore": 0}
    ) as searcher:
        typed = searcher.batch_search_articles([misspelt(name, chance) for name in names], 1)
        sound = searcher.batch_search_articles([*names, *(a.title for a in articles if a.title)], 1)
    right = [
        (hits.suggestion or "").lower() == n.lower() for hits, n in zip(typed, names, strict=True)
    ]
    row = {
        "names": len(names),
        "right": round(float(np.mean(right)), 3),
        "still in the archive": round(float(np.mean([not hits.absent for hits in typed])), 3),
        "sound queries": len(sound),
        "of those with a suggestion": sum(hits.suggestion is not None for hits in sound),
    }
    report(work, {"work": "spelling", **row})


def misspelt(name: str, chance: random.Random) -> str:
    place = chance.randrange(1, len(name))
    letter = chance.choice(string.ascii_lowercase.replace(name[place], ""))
    return name[:place] + chance.choice([letter, letter + name[place], ""]) + name[place + 1 :]


if __name__ == "__main__":
    main()
