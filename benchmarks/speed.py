"""Time eventa-search beside Pyserini, bm25s, sentence-transformers and exact FAISS.

    python -m benchmarks.speed build WORK ARTICLES
    python -m benchmarks.speed queries WORK INDEX QUERIES
    python -m benchmarks.speed shell WORK INDEX QUERIES

WORK keeps the indexes that `build` makes, and every result in results.jsonl. INDEX is one of ours
for the same articles. Linux only. docs/results.md has the figures.
"""

import json
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import click
import numpy as np

from benchmarks.support import speed_peers
from benchmarks.support.speed_meter import Row, disk_megabytes, report, run_command
from benchmarks.support.speed_systems import (
    BM25_ALONE,
    GROUPS,
    Answer,
    Contestant,
    Places,
    query_vectors,
)
from eventa_search.archive.articles import read_articles
from eventa_search.archive.queries import LabelledQuery, read_labelled_queries

EXISTING = click.Path(exists=True, path_type=Path)
OURS = (sys.executable, "-m", "eventa_search")
PEERS = (sys.executable, speed_peers.__file__)
BUILDS = ("pyserini", "pyserini-stored", "bm25s", "ours", "ours-raw")
# Pyserini gives each file to one thread.
COLLECTION_FILES = 8
QUERIES_A_TURN = 10


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("work", type=click.Path(path_type=Path))
@click.argument("articles", type=EXISTING)
@click.option("--only", multiple=True, type=click.Choice(BUILDS), help="Repeat for several.")
def build(work: Path, articles: Path, only: tuple[str, ...]) -> None:
    """Build each BM25 index in turn, as a whole command, into WORK/NAME."""
    collection = work / "collection"
    if not collection.exists():
        write_collection(collection, articles)
    for name in only or BUILDS:
        folder = work / name
        shutil.rmtree(folder, ignore_errors=True)
        pyserini = (*PEERS, "pyserini-index", collection, folder)
        ours = (*OURS, "index", "build", folder, articles)
        command = {
            "pyserini": pyserini,
            "pyserini-stored": (*pyserini, "-storePositions", "-storeDocvectors", "-storeRaw"),
            "bm25s": (*PEERS, "bm25s-index", collection, folder),
            "ours": (*ours, "--stages", "bm25"),
            "ours-raw": (*ours, "--recipe", "pyserini"),
        }[name]
        row = {"work": "build", "system": name, **run_command(command)}
        report(work, row | {"disk MB": disk_megabytes(folder)})


@main.command()
@click.argument("work", type=EXISTING)
@click.argument("index", type=EXISTING)
@click.argument("queries", type=EXISTING)
@click.option("--group", "groups", multiple=True, type=click.Choice(list(GROUPS)))
@click.option("--skip", multiple=True, help="A system to leave out. Repeat for several.")
@click.option("--count", default=300, show_default=True, help="Queries to time.")
@click.option("--warm-up", default=50, show_default=True, help="Other queries to ask first.")
def queries(
    work: Path,
    index: Path,
    queries: Path,
    groups: tuple[str, ...],
    skip: tuple[str, ...],
    count: int,
    warm_up: int,
) -> None:
    """Ask labelled QUERIES one at a time. The systems take turns, ten queries each."""
    places, labelled = Places(work, index), read_labelled_queries(queries)[: count + warm_up]
    texts = [query.text for query in labelled]
    for group in groups or GROUPS:
        asked = query_vectors(places, texts) if group == "dense" else texts
        systems = {n: Contestant(group, n, places) for n in GROUPS[group] if n not in skip}
        answers: dict[str, list[Answer]] = {name: [] for name in systems}
        for start in range(0, len(asked), QUERIES_A_TURN):
            for name, system in systems.items():
                answers[name] += system.ask(asked[start : start + QUERIES_A_TURN])
        for name, system in systems.items():
            row = {"work": group, "system": name, **timings(answers[name][warm_up:])}
            if group == "dense":
                row["recall@10"] = overlap(answers[name], next(iter(answers.values())))
            else:
                row["MRR@10"] = reciprocal_rank(answers[name], labelled)
            if name == "ours" and "ours-unpruned" in answers:
                row["top 10 as unpruned"] = overlap(answers[name], answers["ours-unpruned"])
            report(work, row | {"memory MB": system.finish()})


@main.command()
@click.argument("work", type=EXISTING)
@click.argument("index", type=EXISTING)
@click.argument("queries", type=EXISTING)
@click.option("--count", default=3, show_default=True)
def shell(work: Path, index: Path, queries: Path, count: int) -> None:
    """Time a BM25 search as a whole command, from start to exit."""
    alone = [word for key, value in BM25_ALONE.items() for word in ("--set", f"{key}={value}")]
    commands = {
        "pyserini": (*PEERS, "pyserini-search", work / "pyserini"),
        "ours": (*OURS, "search", "--articles", *alone, index),
    }
    runs: dict[str, list[Row]] = {name: [] for name in commands}
    for query in read_labelled_queries(queries)[:count]:
        for name, command in commands.items():
            runs[name].append(run_command((*command, query.text)))
    for name, rows in runs.items():
        medians = {key: median(row[key] for row in rows) for key in rows[0]}
        report(work, {"work": "shell", "system": name, **medians})


def timings(answers: list[Answer]) -> Row:
    times = np.array([answer.seconds for answer in answers]) * 1000
    processor = np.array([answer.processor_seconds for answer in answers]) * 1000
    values = {
        "median ms": np.median(times),
        "p95 ms": np.percentile(times, 95),
        "a second": 1000 / times.mean(),
        "median CPU ms": np.median(processor),
        "p95 CPU ms": np.percentile(processor, 95),
    }
    return {name: round(float(value), 1) for name, value in values.items()}


def overlap(answers: list[Answer], exact: list[Answer]) -> float:
    pairs = [(set(a.found[:10]), set(b.found[:10])) for a, b in zip(answers, exact, strict=True)]
    return round(sum(len(a & b) for a, b in pairs) / sum(len(b) for _, b in pairs), 4)


def reciprocal_rank(answers: list[Answer], labelled: list[LabelledQuery]) -> float:
    pairs = zip((list(answer.found[:10]) for answer in answers), labelled, strict=True)
    ranks = [top.index(query.article_id) + 1 for top, query in pairs if query.article_id in top]
    return round(sum(1 / rank for rank in ranks) / len(labelled), 4)


def write_collection(folder: Path, articles: Path) -> None:
    """The peers' input, which is not timed: title and text in Pyserini's JSON format."""
    draft = folder.with_suffix(".draft")
    draft.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        paths = [draft / f"{number}.jsonl" for number in range(COLLECTION_FILES)]
        files = [stack.enter_context(path.open("w", encoding="utf-8")) for path in paths]
        for number, article in enumerate(read_articles(articles)):
            record = {"id": article.id, "contents": f"{article.title}\n{article.content}"}
            files[number % COLLECTION_FILES].write(json.dumps(record) + "\n")
    draft.rename(folder)


if __name__ == "__main__":
    main()
