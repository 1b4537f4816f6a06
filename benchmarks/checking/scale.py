"""Tracing among 400,000 photos, most of which are vectors derived from real ones.

    python -m benchmarks.checking.scale build LARGE_INDEX INDEX OTHER_INDEX...
    python -m benchmarks.checking.scale trace DATA LARGE_INDEX
    python -m benchmarks.checking.scale strangers LARGE_INDEX STRANGERS
    python -m benchmarks.checking.scale time INDEX STRANGERS CHECKOUT ITS_INDEX

INDEX holds the sources of DATA's queries. Each made-up vector is a real one, moved by a difference
between two others, so every source has about 90 near relations. Its file is a photo from another
index, so that ruling it out costs what it would in a real archive.
"""

import csv
import random
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, cycle
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from unittest.mock import ANY, patch

import click
import numpy as np

from benchmarks.beside_release import HERE, time_queries
from benchmarks.support.source_arms import Case
from benchmarks.support.tables import print_table
from eventa_search import Article, IndexWriter, Searcher
from eventa_search.arrays import Floats
from eventa_search.index.catalogue.records import StoredPhoto, digest
from eventa_search.indexing.amending import amending
from eventa_search.recipes.stages import VisionStage
from tools.synthetic_vectors import add_stage, opened, photo_vectors

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path, resolve_path=True)
PHOTOS_AN_ARTICLE = 10
# A stand-in's file is not the one that its made-up hash names.
_ANY_FILE = patch("eventa_search.search.tracing.candidate.digest", lambda _: ANY)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("large", type=click.Path(path_type=Path))
@click.argument("index", type=FOLDER)
@click.argument("others", type=FOLDER, nargs=-1, required=True)
@click.option("--photos", default=400_000, show_default=True)
def build(large: Path, index: Path, others: tuple[Path, ...], photos: int) -> None:
    sources = dict(_real_photos(index))
    strangers = dict(chain(*map(_real_photos, others)))
    real = sources | strangers
    made_up = [
        replace(stand_in, id=f"made-up-{n}", digest=digest(str(n).encode()))
        for n, stand_in in zip(range(photos - len(real)), cycle(strangers))
    ]
    ids = [photo.id for photo in made_up]
    groups = [[photo.id] for photo in real]
    groups += [ids[n : n + PHOTOS_AN_ARTICLE] for n in range(0, len(ids), PHOTOS_AN_ARTICLE)]
    with IndexWriter(large, stages=["bm25"], overwrite=True) as writer:
        writer.add(Article(group[0], "Photo", images=group) for group in groups)
    with amending(large) as session:
        session.draft.put_photos([*real, *made_up])
        known = ((photo.digest, vector) for photo, vector in real.items() if photo.digest)
        vectors = chain(known, photo_vectors(made_up, np.stack([*real.values()])))
        add_stage(session.draft, *opened(index, VisionStage), vectors)
        session.publish()


@main.command()
@click.argument("data", type=FOLDER)
@click.argument("large", type=FOLDER)
@click.option("--second-half", is_flag=True, help="Only rows 2, 4, 6 and so on.")
def trace(data: Path, large: Path, second_half: bool) -> None:
    with (data / "truth.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))[slice(1, None, 2) if second_half else slice(None)]
    queries = [data / "queries" / f"{row['image_index']}.jpg" for row in rows]
    with _ANY_FILE, Searcher(large, recipe="default") as searcher:
        traces = searcher.batch_search_by_image(queries)
        size = searcher.holdings().photos
    measures: dict[str, list[bool]] = {}
    for row, hits in zip(rows, traces, strict=True):
        source, verified = row["retrieved_image_id"], {hit.image_id for hit in hits.copies}
        found = {
            "R@1": hits[0].image_id == source,
            "R@10": any(hit.image_id == source for hit in hits),
            "Source verified": source in verified,
            "Another photo verified": bool(verified - {source}),
        }
        if source in verified:
            kind = "With" if "overlay" in row["edits"] else "Without"
            found[f"{kind} text or stickers: said to differ"] = hits.differs
        for name, value in found.items():
            measures.setdefault(name, []).append(value)
    table = [[name, len(values), float(mean(values))] for name, values in measures.items()]
    print_table([f"{size:,} photos", "Queries", "Share"], table)


@main.command("strangers")
@click.argument("index", type=FOLDER)
@click.argument("strangers", type=FOLDER)
@click.option("--count", default=60, show_default=True)
def trace_strangers(index: Path, strangers: Path, count: int) -> None:
    """Trace edited photos that the index lacks, one by one. None should verify."""
    files, seconds, verified = random.Random(0).sample(sorted(strangers.iterdir()), count), [], 0
    with _ANY_FILE, Searcher(index, recipe="default") as searcher:
        for image in (Case(file).image() for file in files):
            started = time.perf_counter()
            verified += bool(searcher.search_by_image(image).found)
            seconds.append(time.perf_counter() - started)
    print_table(["Queries", "Verified", "Median s"], [[count, verified, median(seconds)]])


@main.command("time")
@click.argument("index", type=FOLDER)
@click.argument("strangers", type=FOLDER)
@click.argument("checkout", type=FOLDER)
@click.argument("its_index", type=FOLDER)
@click.option("--count", default=20, show_default=True)
def time_strangers(
    index: Path, strangers: Path, checkout: Path, its_index: Path, count: int
) -> None:
    """Time edited photos that have no source, one by one, in turns with another checkout."""
    files = random.Random(0).sample(sorted(strangers.iterdir()), count + 1)
    with TemporaryDirectory() as folder:
        queries = [f"{folder}/{number}.png" for number in range(len(files))]
        for file, query in zip(files, queries, strict=True):
            Case(file).image().save(query)
        systems = {"other": (checkout, its_index), "ours": (HERE, index)}
        times = time_queries(systems, queries, "search_by_image")
    # The first query loads the models.
    table = [[name, median(each[1:]), mean(each[1:])] for name, each in times.items()]
    print_table(["Checkout", "Median s", "Mean s"], table)


def _real_photos(index: Path) -> Iterator[tuple[StoredPhoto, Floats]]:
    snapshot, record = opened(index, VisionStage)
    vectors = snapshot.vectors(record)
    rows = np.flatnonzero(vectors.present & snapshot.tables.usable_photos)
    for photo, vector in zip(snapshot.tables.stored_photos(rows), vectors.raw(rows), strict=True):
        yield replace(photo, loose=False), vector


if __name__ == "__main__":
    main()
